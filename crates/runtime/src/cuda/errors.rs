//! Errors. Unlike in HIP 5, a call that succeeds leaves the last error as it is.

use std::cell::Cell;
use std::ffi::{CStr, c_char};

use crate::hip::{Status, call};
use crate::model::Code;

thread_local! {
    static LAST_ERROR: Cell<Status> = const { Cell::new(Status::SUCCESS) };
}

pub fn remember(status: Status) {
    if status != Status::SUCCESS && status != Code::NotReady.into() {
        LAST_ERROR.set(status);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetLastError() -> Status {
    let status = cudaPeekAtLastError();
    LAST_ERROR.set(Status::SUCCESS);
    status
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaPeekAtLastError() -> Status {
    match LAST_ERROR.get() {
        Status::SUCCESS => call(|runtime| runtime.health()),
        status => status,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetErrorName(status: Status) -> *const c_char {
    texts(status)[0].as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetErrorString(status: Status) -> *const c_char {
    texts(status)[1].as_ptr()
}

/// The name and the description.
fn texts(status: Status) -> [&'static CStr; 2] {
    match ERRORS.iter().find(|(code, ..)| status == (*code).into()) {
        Some(&(_, name, description)) => [name, description],
        None if status == Status::SUCCESS => [c"cudaSuccess", c"no error"],
        None => [c"unrecognized error code"; 2],
    }
}

#[rustfmt::skip]
const ERRORS: &[(Code, &CStr, &CStr)] = &[
    (Code::InvalidValue, c"cudaErrorInvalidValue", c"invalid argument"),
    (Code::OutOfMemory, c"cudaErrorMemoryAllocation", c"out of memory"),
    (Code::NotInitialized, c"cudaErrorInitializationError", c"the device cannot be used"),
    (Code::InvalidConfiguration, c"cudaErrorInvalidConfiguration", c"invalid grid or block"),
    (Code::InvalidPitch, c"cudaErrorInvalidPitchValue", c"invalid pitch"),
    (Code::InvalidSymbol, c"cudaErrorInvalidSymbol", c"invalid device symbol"),
    (Code::InvalidCopyDirection, c"cudaErrorInvalidMemcpyDirection", c"invalid direction of a copy"),
    (Code::MissingConfiguration, c"cudaErrorMissingConfiguration", c"a launch has no grid"),
    (Code::InvalidFunction, c"cudaErrorInvalidDeviceFunction", c"invalid kernel"),
    (Code::InvalidDevice, c"cudaErrorInvalidDevice", c"no such device"),
    (Code::InvalidImage, c"cudaErrorInvalidKernelImage", c"invalid device code"),
    (Code::NoCodeForDevice, c"cudaErrorNoKernelImageForDevice", c"no code for this device"),
    (Code::UnsupportedLimit, c"cudaErrorUnsupportedLimit", c"no such limit"),
    (Code::InvalidHandle, c"cudaErrorInvalidResourceHandle", c"invalid handle"),
    (Code::IllegalState, c"cudaErrorIllegalState", c"the call is not allowed now"),
    (Code::NotFound, c"cudaErrorSymbolNotFound", c"no such symbol"),
    (Code::NotReady, c"cudaErrorNotReady", c"the work is not over"),
    (Code::IllegalAddress, c"cudaErrorIllegalAddress", c"a kernel used a wild address"),
    (Code::Assert, c"cudaErrorAssert", c"a kernel failed an assertion"),
    (Code::AlreadyRegistered, c"cudaErrorHostMemoryAlreadyRegistered", c"already registered"),
    (Code::NotRegistered, c"cudaErrorHostMemoryNotRegistered", c"the memory is not registered"),
    (Code::LaunchFailure, c"cudaErrorLaunchFailure", c"a kernel was stopped"),
    (Code::CooperativeLaunchTooLarge, c"cudaErrorCooperativeLaunchTooLarge", c"too many blocks"),
    (Code::NotSupported, c"cudaErrorNotSupported", c"not supported"),
    (Code::CaptureUnsupported, c"cudaErrorStreamCaptureUnsupported", c"not allowed in a capture"),
    (Code::CaptureInvalidated, c"cudaErrorStreamCaptureInvalidated", c"an error spoilt the capture"),
    (Code::CaptureMerge, c"cudaErrorStreamCaptureMerge", c"two captures would merge"),
    (Code::CaptureUnmatched, c"cudaErrorStreamCaptureUnmatched", c"another stream began the capture"),
    (Code::CaptureUnjoined, c"cudaErrorStreamCaptureUnjoined", c"a stream did not join the capture"),
    (Code::CaptureIsolation, c"cudaErrorStreamCaptureIsolation", c"a wait crosses the capture"),
    (Code::CaptureImplicit, c"cudaErrorStreamCaptureImplicit", c"the default stream meets a capture"),
    (Code::CapturedEvent, c"cudaErrorCapturedEvent", c"the event was recorded in a capture"),
    (Code::CaptureWrongThread, c"cudaErrorStreamCaptureWrongThread", c"another thread's capture"),
    (Code::GraphUpdateFailure, c"cudaErrorGraphExecUpdateFailure", c"the graphs differ in shape"),
    (Code::Unknown, c"cudaErrorUnknown", c"unknown error"),
];

crate::header::header_test! {
    Cuda:
    for ERRORS.iter().map(|&(code, name, _)| (name.to_str().unwrap(), code as i64))
}
