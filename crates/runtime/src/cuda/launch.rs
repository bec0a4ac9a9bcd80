//! Launches, and kernels' attributes.

use super::registration::architecture_of;
use crate::foreign::{In, Out};
use crate::hip::launch::{self, Dimensions, Pointers, Request};
use crate::hip::{Status, call};
use crate::model::properties::{MOST_SHARED_BYTES, MOST_THREADS};
use crate::model::stream::StreamHandle;
use crate::model::{Code, Error, FunctionHandle};

/// The limits that NVIDIA's GPUs have. A launch that they would refuse must not pass here.
pub const LARGEST_BLOCK: [u32; 3] = [MOST_THREADS, MOST_THREADS, 64];
pub const LARGEST_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];

#[repr(C)]
struct Attributes {
    shared_bytes: usize,
    constant_bytes: usize,
    private_bytes: usize,
    most_threads: i32,
    registers: i32,
    ptx_version: i32,
    binary_version: i32,
    cache_mode: i32,
    most_added_shared_bytes: i32,
    shared_carveout: i32,
}

fn get_attributes(attributes: Out<Attributes>, function: FunctionHandle) -> Status {
    /// LLVM IR has no registers, and programs divide by their number.
    const REGISTERS: i32 = 32;
    call(|runtime| {
        let kernel = runtime.kernel(function)?;
        // CUB picks its tiles by this, and they must be those that the kernels were built with.
        let (info, architecture) = (kernel.info(), architecture_of(runtime.binary_of(function)?)?);
        attributes.set(Attributes {
            shared_bytes: info.shared_bytes as usize,
            constant_bytes: 0,
            private_bytes: info.private_bytes as usize,
            most_threads: info.most_threads as i32,
            registers: REGISTERS,
            ptx_version: architecture,
            binary_version: architecture,
            cache_mode: 0,
            most_added_shared_bytes: MOST_SHARED_BYTES.saturating_sub(info.shared_bytes) as i32,
            shared_carveout: -1,
        })
    })
}

fn launch<const IS_COOPERATIVE: bool>(
    function: FunctionHandle,
    grid: Dimensions,
    block: Dimensions,
    arguments: Pointers,
    shared_bytes: usize,
    stream: StreamHandle,
) -> Status {
    call(|runtime| {
        for (part, Dimensions(size), most) in
            [("grid", grid, LARGEST_GRID), ("block", block, LARGEST_BLOCK)]
        {
            if (0..3).any(|axis| !(1..=most[axis]).contains(&size[axis])) {
                let name = runtime.kernel(function)?.info().demangled_name();
                return Err(Code::InvalidConfiguration.because(format!(
                    "cannot launch {name}: the {part} is {size:?}, and must be from 1 to {most:?}"
                )));
            }
        }
        let request = Request { function, grid, block, shared_bytes, arguments, extra: In::NULL };
        let operation =
            request.operation(runtime, IS_COOPERATIVE).map_err(|error| match error.code {
                // To a CUDA program, this code means that the device is lost.
                Code::LaunchFailure => Error { code: Code::InvalidValue, ..error },
                _ => error,
            })?;
        runtime.enqueue(stream, operation)
    })
}

super::entry_points! {
    cudaFuncGetAttributes(attributes: Out<Attributes>, function: FunctionHandle) => get_attributes;
    cudaLaunchKernel[_ptsz](function: FunctionHandle, grid: Dimensions, block: Dimensions,
        arguments: Pointers, shared_bytes: usize, stream: StreamHandle) => launch::<false>;
    cudaLaunchCooperativeKernel[_ptsz](function: FunctionHandle, grid: Dimensions,
        block: Dimensions, arguments: Pointers, shared_bytes: usize, stream: StreamHandle)
        => launch::<true>;
    __cudaPushCallConfiguration(grid: Dimensions, block: Dimensions, shared_bytes: usize,
        stream: StreamHandle) => launch::__hipPushCallConfiguration;
    __cudaPopCallConfiguration(grid: Out<Dimensions>, block: Out<Dimensions>,
        shared_bytes: Out<usize>, stream: Out<StreamHandle>) => launch::__hipPopCallConfiguration;
}

crate::header::header_test! {
    Cuda:
    struct Attributes = cudaFuncAttributes {
        shared_bytes = sharedSizeBytes, constant_bytes = constSizeBytes,
        private_bytes = localSizeBytes, most_threads = maxThreadsPerBlock, registers = numRegs,
        ptx_version = ptxVersion, binary_version = binaryVersion, cache_mode = cacheModeCA,
        most_added_shared_bytes = maxDynamicSharedSizeBytes,
        shared_carveout = preferredShmemCarveout,
    }
}
