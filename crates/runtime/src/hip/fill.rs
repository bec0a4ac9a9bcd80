//! Setting memory.

use super::copy::Extent;
use super::{Status, call};
use crate::model::operation::Operation;
use crate::model::stream::StreamHandle;
use crate::model::transfer::{Pitched, Place};
use crate::model::{Code, Handle, Result, Runtime};

/// Checks a fill of `count` elements that lie together.
pub fn linear<T: Into<u64>>(
    runtime: &Runtime,
    to: u64,
    value: T,
    count: usize,
) -> Result<Operation> {
    let bytes = count.checked_mul(size_of::<T>()).ok_or(Code::InvalidValue)?;
    let fill = runtime.fill(Place::rows(to, bytes, 1), [bytes, 1, 1], value.into(), size_of::<T>());
    fill.map(Operation::Fill)
}

/// Checks a fill of a box of bytes.
fn boxed(
    runtime: &Runtime,
    array: Pitched,
    value: i32,
    Extent(extent): Extent,
) -> Result<Operation> {
    let to = Place { position: [0; 3], array };
    runtime.fill(to, extent, (value as u8).into(), 1).map(Operation::Fill)
}

/// Checks a fill of rows of bytes.
fn rows(
    runtime: &Runtime,
    address: u64,
    pitch: usize,
    value: i32,
    [width, height]: [usize; 2],
) -> Result<Operation> {
    boxed(runtime, Pitched { address, pitch, width, height }, value, Extent([width, height, 1]))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemset(to: u64, value: i32, bytes: usize) -> Status {
    call(|runtime| runtime.perform(Handle::NULL, linear(runtime, to, value as u8, bytes)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetAsync(
    to: u64,
    value: i32,
    bytes: usize,
    stream: StreamHandle,
) -> Status {
    call(|runtime| runtime.enqueue(stream, linear(runtime, to, value as u8, bytes)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD8(to: u64, value: u8, count: usize) -> Status {
    call(|runtime| runtime.perform(Handle::NULL, linear(runtime, to, value, count)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD8Async(
    to: u64,
    value: u8,
    count: usize,
    stream: StreamHandle,
) -> Status {
    call(|runtime| runtime.enqueue(stream, linear(runtime, to, value, count)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD16(to: u64, value: u16, count: usize) -> Status {
    call(|runtime| runtime.perform(Handle::NULL, linear(runtime, to, value, count)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD16Async(
    to: u64,
    value: u16,
    count: usize,
    stream: StreamHandle,
) -> Status {
    call(|runtime| runtime.enqueue(stream, linear(runtime, to, value, count)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD32(to: u64, value: u32, count: usize) -> Status {
    call(|runtime| runtime.perform(Handle::NULL, linear(runtime, to, value, count)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD32Async(
    to: u64,
    value: u32,
    count: usize,
    stream: StreamHandle,
) -> Status {
    call(|runtime| runtime.enqueue(stream, linear(runtime, to, value, count)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemset2D(
    to: u64,
    pitch: usize,
    value: i32,
    width: usize,
    height: usize,
) -> Status {
    call(|runtime| runtime.perform(Handle::NULL, rows(runtime, to, pitch, value, [width, height])?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemset2DAsync(
    to: u64,
    pitch: usize,
    value: i32,
    width: usize,
    height: usize,
    stream: StreamHandle,
) -> Status {
    call(|runtime| runtime.enqueue(stream, rows(runtime, to, pitch, value, [width, height])?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemset3D(to: Pitched, value: i32, extent: Extent) -> Status {
    call(|runtime| runtime.perform(Handle::NULL, boxed(runtime, to, value, extent)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipMemset3DAsync(
    to: Pitched,
    value: i32,
    extent: Extent,
    stream: StreamHandle,
) -> Status {
    call(|runtime| runtime.enqueue(stream, boxed(runtime, to, value, extent)?))
}
