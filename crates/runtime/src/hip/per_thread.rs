//! The forms that `-fgpu-default-stream=per-thread` selects, for which null is the thread's stream.

use super::copy::{self, Copy3D, Extent};
use super::launch::{self, Dimensions, Pointers};
use super::{Status, call, fill, stream as streams};
use crate::foreign::{In, Out};
use crate::model::stream::{PER_THREAD, StreamHandle};
use crate::model::transfer::Pitched;
use crate::model::{EventHandle, FunctionHandle, Handle};

fn own(stream: StreamHandle) -> StreamHandle {
    if stream == Handle::NULL { PER_THREAD } else { stream }
}

#[unsafe(no_mangle)]
pub extern "C" fn hipLaunchKernel_spt(
    function: FunctionHandle,
    grid: Dimensions,
    block: Dimensions,
    arguments: Pointers,
    shared_bytes: usize,
    stream: StreamHandle,
) -> Status {
    launch::hipLaunchKernel(function, grid, block, arguments, shared_bytes, own(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipLaunchCooperativeKernel_spt(
    function: FunctionHandle,
    grid: Dimensions,
    block: Dimensions,
    arguments: Pointers,
    shared_bytes: u32,
    stream: StreamHandle,
) -> Status {
    launch::hipLaunchCooperativeKernel(function, grid, block, arguments, shared_bytes, own(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy_spt(to: u64, from: u64, bytes: usize, direction: i32) -> Status {
    call(|runtime| runtime.perform(PER_THREAD, copy::linear(runtime, to, from, bytes, direction)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyAsync_spt(
    to: u64,
    from: u64,
    bytes: usize,
    direction: i32,
    stream: StreamHandle,
) -> Status {
    copy::hipMemcpyAsync(to, from, bytes, direction, own(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyToSymbol_spt(
    symbol: usize,
    from: u64,
    bytes: usize,
    offset: usize,
    direction: i32,
) -> Status {
    call(|runtime| {
        runtime
            .perform(PER_THREAD, copy::to_symbol(runtime, symbol, from, bytes, offset, direction)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyFromSymbol_spt(
    to: u64,
    symbol: usize,
    bytes: usize,
    offset: usize,
    direction: i32,
) -> Status {
    call(|runtime| {
        runtime
            .perform(PER_THREAD, copy::from_symbol(runtime, to, symbol, bytes, offset, direction)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2D_spt(
    to: u64,
    to_pitch: usize,
    from: u64,
    from_pitch: usize,
    width: usize,
    height: usize,
    direction: i32,
) -> Status {
    let sides = [(to, to_pitch), (from, from_pitch)];
    call(|runtime| {
        runtime.perform(PER_THREAD, copy::rows(runtime, sides, [width, height], direction)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy3D_spt(copy: In<Copy3D>) -> Status {
    call(|runtime| runtime.perform(PER_THREAD, copy.get()?.operation(runtime)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemset_spt(to: u64, value: i32, bytes: usize) -> Status {
    call(|runtime| runtime.perform(PER_THREAD, fill::linear(runtime, to, value as u8, bytes)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemset2D_spt(
    to: u64,
    pitch: usize,
    value: i32,
    width: usize,
    height: usize,
) -> Status {
    call(|runtime| {
        runtime.perform(PER_THREAD, fill::rows(runtime, to, pitch, value, [width, height])?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemset3D_spt(to: Pitched, value: i32, extent: Extent) -> Status {
    call(|runtime| runtime.perform(PER_THREAD, fill::boxed(runtime, to, value, extent)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamQuery_spt(stream: StreamHandle) -> Status {
    streams::hipStreamQuery(own(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamSynchronize_spt(stream: StreamHandle) -> Status {
    streams::hipStreamSynchronize(own(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetFlags_spt(stream: StreamHandle, flags: Out<u32>) -> Status {
    streams::hipStreamGetFlags(own(stream), flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetPriority_spt(stream: StreamHandle, priority: Out<i32>) -> Status {
    streams::hipStreamGetPriority(own(stream), priority)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamWaitEvent_spt(
    stream: StreamHandle,
    event: EventHandle,
    flags: u32,
) -> Status {
    streams::hipStreamWaitEvent(own(stream), event, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipEventRecord_spt(event: EventHandle, stream: StreamHandle) -> Status {
    super::event::hipEventRecord(event, own(stream))
}
