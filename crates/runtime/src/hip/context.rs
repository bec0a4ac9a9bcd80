//! Contexts, which in HIP are only another name for the device.

use super::{Status, call, check_device, device};
use crate::foreign::Out;
use crate::model::{Code, Result};

/// The handle of the one context.
pub const CONTEXT: usize = 0x100;

fn check_context(context: usize) -> Result {
    Code::InvalidContext.unless(context == CONTEXT)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxCreate(context: Out<usize>, _flags: u32, device: i32) -> Status {
    call(|_| check_device(device).and_then(|()| context.set(CONTEXT)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxDestroy(context: usize) -> Status {
    call(|_| check_context(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetCurrent(context: Out<usize>) -> Status {
    call(|_| context.set(CONTEXT))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxSetCurrent(context: usize) -> Status {
    call(|_| if context == 0 { Ok(()) } else { check_context(context) })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxPushCurrent(context: usize) -> Status {
    call(|_| check_context(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxPopCurrent(context: Out<usize>) -> Status {
    call(|_| {
        context.offer(CONTEXT);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetDevice(device: Out<i32>) -> Status {
    call(|_| device.set(0))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxSynchronize() -> Status {
    call(|runtime| runtime.synchronize())
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxRetain(context: Out<usize>, device: i32) -> Status {
    call(|_| check_device(device).and_then(|()| context.set(CONTEXT)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxRelease(device: i32) -> Status {
    call(|_| check_device(device))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxGetState(
    device: i32,
    flags: Out<u32>,
    is_active: Out<i32>,
) -> Status {
    call(|runtime| {
        check_device(device)?;
        flags.offer(runtime.settings().flags);
        is_active.offer(1);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxReset(device: i32) -> Status {
    call(|runtime| check_device(device).and_then(|()| runtime.reset()))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetFlags(flags: Out<u32>) -> Status {
    device::hipGetDeviceFlags(flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxSetCacheConfig(preference: u32) -> Status {
    device::hipDeviceSetCacheConfig(preference)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetCacheConfig(preference: Out<u32>) -> Status {
    device::hipDeviceGetCacheConfig(preference)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxSetSharedMemConfig(bank_size: u32) -> Status {
    device::hipDeviceSetSharedMemConfig(bank_size)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetSharedMemConfig(bank_size: Out<u32>) -> Status {
    device::hipDeviceGetSharedMemConfig(bank_size)
}
