//! Stream capture: work that a stream is given becomes a graph's nodes, and does not run.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::thread::{self, ThreadId};

use super::graph::{Content, GraphHandle, Graphs, NodeHandle};
use super::operation::Operation;
use super::stream::StreamHandle;
use super::{Code, Error, Handle, Result, Runtime};

/// Whose calls a capture forbids, among those that a graph cannot hold, such as an allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaptureMode {
    /// Those of every thread.
    Global = 0,
    /// Those of the thread that began it.
    ThreadLocal = 1,
    /// Nobody's.
    Relaxed = 2,
}

impl TryFrom<i32> for CaptureMode {
    type Error = Error;

    fn try_from(number: i32) -> Result<Self> {
        let mut all = [Self::Global, Self::ThreadLocal, Self::Relaxed].into_iter();
        all.find(|&mode| mode as i32 == number).ok_or(Code::InvalidValue.into())
    }
}

thread_local! {
    static THREAD_MODE: Cell<CaptureMode> = const { Cell::new(CaptureMode::Global) };
}

/// Sets which captures this thread heeds, and returns the setting before.
pub fn exchange_capture_mode(mode: CaptureMode) -> CaptureMode {
    THREAD_MODE.replace(mode)
}

/// The captures that have begun and not ended.
#[derive(Default)]
pub struct Captures {
    active: BTreeMap<GraphHandle, Capture>,
    /// Where each stream that takes part in one stands.
    streams: BTreeMap<StreamHandle, CapturedPoint>,
}

struct Capture {
    origin: StreamHandle,
    mode: CaptureMode,
    thread: ThreadId,
    is_invalid: bool,
}

/// A point in a capture: the nodes that the next one depends on.
#[derive(Clone)]
pub struct CapturedPoint {
    graph: GraphHandle,
    after: Vec<NodeHandle>,
}

/// How a stream's capture stands.
pub struct CaptureInfo<'a> {
    /// The graph so far.
    pub graph: GraphHandle,
    /// The nodes that the next one depends on. They stay in place until the stream is next used.
    pub after: &'a [NodeHandle],
    /// Whether a call that it cannot hold has spoilt it.
    pub is_invalid: bool,
}

impl Captures {
    pub(super) fn is_building(&self, graph: GraphHandle) -> bool {
        self.active.contains_key(&graph)
    }

    fn spoil(&mut self, graph: GraphHandle, code: Code) -> Error {
        self.active.entry(graph).and_modify(|capture| capture.is_invalid = true);
        code.into()
    }

    fn point(&mut self, stream: StreamHandle) -> Result<Option<&mut CapturedPoint>> {
        let point = self.streams.get_mut(&stream);
        let is_invalid = point.as_ref().is_some_and(|point| self.active[&point.graph].is_invalid);
        Code::CaptureInvalidated.unless(!is_invalid).map(|()| point)
    }
}

impl CapturedPoint {
    fn extend(&mut self, nodes: &[NodeHandle]) {
        let new: Vec<_> = nodes.iter().filter(|node| !self.after.contains(node)).collect();
        self.after.extend(new);
    }
}

impl Graphs {
    /// How a resolved stream's capture stands, if it has one.
    pub fn capture_info(&self, stream: StreamHandle) -> Option<CaptureInfo<'_>> {
        let CapturedPoint { graph, after } = self.captures.streams.get(&stream)?;
        let is_invalid = self.captures.active[graph].is_invalid;
        Some(CaptureInfo { graph: *graph, after, is_invalid })
    }

    /// Adds to the nodes that a resolved stream's next node depends on, or replaces them.
    pub fn steer_capture(
        &mut self,
        stream: StreamHandle,
        nodes: &[NodeHandle],
        replace: bool,
    ) -> Result {
        let graph = self.captures.point(stream)?.ok_or(Code::IllegalState)?.graph;
        self.check_members(graph, nodes)?;
        let point = self.captures.point(stream)?.ok_or(Code::IllegalState)?;
        if replace {
            point.after.clear();
        }
        point.extend(nodes);
        Ok(())
    }

    /// Ends a capture in all of its streams, and says whether its graph is whole.
    fn finish_capture(&mut self, graph: GraphHandle) -> Result {
        let capture = self.captures.active.remove(&graph).expect("its origin was capturing");
        let ends = self.captures.streams.extract_if(.., |_, point| point.graph == graph);
        let ends: BTreeMap<_, _> = ends.collect();
        Code::CaptureInvalidated.unless(!capture.is_invalid)?;
        let (mut joined, mut unvisited) = (BTreeSet::new(), ends[&capture.origin].after.clone());
        while let Some(node) = unvisited.pop() {
            if joined.insert(node) {
                unvisited.extend(&self.node(node)?.dependencies);
            }
        }
        let mut last_nodes = ends.values().flat_map(|point| &point.after);
        Code::CaptureUnjoined.unless(last_nodes.all(|node| joined.contains(node)))
    }
}

impl Runtime {
    /// Starts a capture.
    pub fn begin_capture(&'static self, stream: StreamHandle, mode: CaptureMode) -> Result {
        let origin = self.resolve(stream)?;
        Code::CaptureUnsupported.unless(origin != Handle::NULL)?;
        let mut graphs = self.graphs();
        Code::IllegalState.unless(!graphs.captures.streams.contains_key(&origin))?;
        let (graph, thread) = (graphs.create(), thread::current().id());
        graphs.captures.active.insert(graph, Capture { origin, mode, thread, is_invalid: false });
        graphs.captures.streams.insert(origin, CapturedPoint { graph, after: Vec::new() });
        Ok(())
    }

    /// Ends a capture, and returns its graph.
    pub fn end_capture(&'static self, stream: StreamHandle) -> Result<GraphHandle> {
        let stream = self.resolve(stream)?;
        let mut graphs = self.graphs();
        let graph = graphs.captures.streams.get(&stream).ok_or(Code::IllegalState)?.graph;
        let Capture { origin, mode, thread, .. } = graphs.captures.active[&graph];
        Code::CaptureUnmatched.unless(origin == stream)?;
        let is_own = mode == CaptureMode::Relaxed || thread == thread::current().id();
        Code::CaptureWrongThread.unless(is_own)?;
        match graphs.finish_capture(graph) {
            Ok(()) => Ok(graph),
            Err(error) => graphs.destroy(graph).and(Err(error)),
        }
    }

    /// Drops the capture that a stream began, since nothing can end it any more.
    pub(super) fn abandon_capture(&self, stream: StreamHandle) {
        let mut graphs = self.graphs();
        let began = graphs.captures.active.iter().find(|(_, capture)| capture.origin == stream);
        if let Some(graph) = began.map(|(&graph, _)| graph) {
            let _ = (graphs.finish_capture(graph), graphs.destroy(graph));
        }
    }

    /// Makes `operation` a node if the stream captures, or else gives it back.
    pub(super) fn capture(
        &self,
        stream: StreamHandle,
        operation: Operation,
    ) -> Result<Option<Operation>> {
        let Some(CapturedPoint { graph, after }) = self.captured_point(stream)? else {
            return Ok(Some(operation));
        };
        let mut graphs = self.graphs();
        let node = graphs.add(graph, after, Content::Operation(operation))?;
        graphs.steer_capture(stream, &[node], true).map(|()| None)
    }

    /// Where a stream stands in its capture, if it has one.
    pub(super) fn captured_point(&self, stream: StreamHandle) -> Result<Option<CapturedPoint>> {
        let captures = &mut self.graphs().captures;
        // The default stream would wait for work that is not going to run.
        if stream == Handle::NULL
            && let Some((_, point)) = captures.streams.iter().find(|(it, _)| self.is_blocking(**it))
        {
            return Err(captures.spoil(point.graph, Code::CaptureImplicit));
        }
        Ok(captures.point(stream)?.cloned())
    }

    /// Makes a stream's later work depend on a point of a capture, which the stream thereby joins.
    pub(super) fn join_capture(&self, stream: StreamHandle, point: CapturedPoint) -> Result {
        let captures = &mut self.graphs().captures;
        Code::CapturedEvent.unless(captures.is_building(point.graph))?;
        if stream == Handle::NULL {
            return Err(captures.spoil(point.graph, Code::CaptureImplicit));
        }
        let own = captures.streams.entry(stream).or_insert_with(|| point.clone());
        if own.graph != point.graph {
            return Err(captures.spoil(point.graph, Code::CaptureMerge));
        }
        own.extend(&point.after);
        Ok(())
    }

    /// Fails, and spoils the capture, if the stream has one.
    pub(super) fn ensure_not_capturing(&self, stream: StreamHandle) -> Result {
        self.refuse_in_capture(stream, Code::CaptureUnsupported)
    }

    /// The same, for a wait for work outside any capture.
    pub(super) fn ensure_isolated(&self, stream: StreamHandle) -> Result {
        self.refuse_in_capture(stream, Code::CaptureIsolation)
    }

    fn refuse_in_capture(&self, stream: StreamHandle, code: Code) -> Result {
        match self.captured_point(stream)? {
            Some(point) => Err(self.graphs().captures.spoil(point.graph, code)),
            None => Ok(()),
        }
    }

    /// Fails, and spoils the captures concerned, where their modes forbid a call outside streams.
    pub(super) fn ensure_capture_allows_unordered_calls(&self) -> Result {
        use CaptureMode::{Global, Relaxed};
        let mut is_allowed = true;
        for capture in self.graphs().captures.active.values_mut() {
            let forbids = match (THREAD_MODE.get(), capture.mode) {
                (Relaxed, _) | (_, Relaxed) => false,
                (Global, Global) => true,
                _ => capture.thread == thread::current().id(),
            };
            capture.is_invalid |= forbids;
            is_allowed &= !forbids;
        }
        Code::CaptureUnsupported.unless(is_allowed)
    }
}
