//! Registration, which the compiler's own code does as a program starts and ends.

use std::ffi::c_char;

use wavelift_device::{Error as DeviceError, Program, raw};

use super::call;
use crate::foreign::{In, Out};
use crate::model::{Code, FunctionHandle, Handle, ModuleHandle, has_lost_threads};

const WRAPPER_MAGIC: u32 = 0x4849_5046;

/// What the compiler puts around a binary.
#[repr(C)]
pub struct Wrapper {
    magic: u32,
    version: u32,
    pub binary: In<u8>,
}

/// The bundle or code object that starts at `image`, as far as its headers say that it goes.
pub fn image_bytes(image: In<u8>) -> Result<&'static [u8], DeviceError> {
    let prefix = |count| image.bytes(count).unwrap_or_default();
    raw::image_length(prefix).map(prefix)
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterFatBinary(wrapper: In<Wrapper>) -> ModuleHandle {
    let mut handle = Handle::NULL;
    call(|runtime| {
        let Wrapper { magic: WRAPPER_MAGIC, version: 1, binary } = wrapper.get()? else {
            return Err(Code::InvalidImage.because("the program's GPU code has an unknown wrapper"));
        };
        handle = runtime.register_binary(move |_| Program::from_bytes(image_bytes(binary)?));
        Ok(())
    });
    handle
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipUnregisterFatBinary(binary: ModuleHandle) {
    // A child that never calls HIP itself still comes here as it exits.
    if !has_lost_threads() {
        // At exit the code stays, for the static destructors that are yet to run.
        call(|runtime| if runtime.is_exiting() { Ok(()) } else { runtime.unload(binary) });
    }
}

/// The arguments after these mean nothing in HIP.
#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterFunction(
    binary: ModuleHandle,
    stub: FunctionHandle,
    _: usize,
    name: In<c_char>,
) {
    call(|runtime| name.string().map(|name| runtime.register_function(binary, stub, name)));
}

/// The size, which is among the arguments after these, is taken from the binary.
#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterVar(binary: ModuleHandle, symbol: usize, name: In<c_char>) {
    call(|runtime| name.string().map(|name| runtime.register_variable(binary, symbol, name)));
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterManagedVar(
    binary: ModuleHandle,
    pointer: Out<u64>,
    initial: In<u8>,
    name: In<c_char>,
    bytes: usize,
    alignment: u32,
) {
    call(|runtime| {
        let (name, initial) = (name.string()?, initial.bytes(bytes)?);
        pointer.set(runtime.register_managed_variable(binary, name, initial, alignment as usize)?.0)
    });
}

/// A program may have textures that it never uses. Binding one is what is not supported.
#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterTexture() {}

/// The same goes for surfaces.
#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterSurface() {}
