//! Stream capture.

use std::ptr;

use super::{Status, call, check_flags};
use crate::foreign::{In, Out};
use crate::model::exchange_capture_mode;
use crate::model::graph::{GraphHandle, NodeHandle};
use crate::model::stream::StreamHandle;

/// `hipStreamCaptureStatus`.
#[repr(i32)]
pub enum CaptureStatus {
    None,
    Active,
    Invalidated,
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamBeginCapture(stream: StreamHandle, mode: i32) -> Status {
    call(|runtime| runtime.begin_capture(stream, mode.try_into()?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamEndCapture(stream: StreamHandle, graph: Out<GraphHandle>) -> Status {
    call(|runtime| graph.create(|| runtime.end_capture(stream)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamIsCapturing(stream: StreamHandle, status: Out<CaptureStatus>) -> Status {
    hipStreamGetCaptureInfo(stream, status, Out::NULL)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetCaptureInfo(
    stream: StreamHandle,
    status: Out<CaptureStatus>,
    id: Out<usize>,
) -> Status {
    hipStreamGetCaptureInfo_v2(stream, status, id, Out::NULL, Out::NULL, Out::NULL)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetCaptureInfo_v2(
    stream: StreamHandle,
    status: Out<CaptureStatus>,
    id: Out<usize>,
    graph: Out<GraphHandle>,
    dependencies: Out<*const NodeHandle>,
    count: Out<usize>,
) -> Status {
    call(|runtime| {
        let stream = runtime.resolve(stream)?;
        let graphs = runtime.graphs();
        let Some(info) = graphs.capture_info(stream) else {
            return status.set(CaptureStatus::None);
        };
        id.offer(info.graph.number());
        graph.offer(info.graph);
        dependencies.offer(info.after.first().map_or(ptr::null(), |_| info.after.as_ptr()));
        count.offer(info.after.len());
        status.set(if info.is_invalid { CaptureStatus::Invalidated } else { CaptureStatus::Active })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamUpdateCaptureDependencies(
    stream: StreamHandle,
    nodes: In<NodeHandle>,
    count: usize,
    flags: u32,
) -> Status {
    const REPLACE: u32 = 1;
    call(|runtime| {
        check_flags(flags, REPLACE)?;
        let stream = runtime.resolve(stream)?;
        runtime.graphs().steer_capture(stream, &nodes.list(count)?, flags == REPLACE)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipThreadExchangeStreamCaptureMode(mode: Out<i32>) -> Status {
    call(|_| mode.set(exchange_capture_mode(mode.get()?.try_into()?) as i32))
}
