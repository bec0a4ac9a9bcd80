//! Events: points in a stream that the host and other streams can wait for.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::capture::CapturedPoint;
use super::handle::Object;
use super::queue::{self, Mark};
use super::stream::StreamHandle;
use super::{Code, Handle, Result, Runtime};

/// Names an event.
pub type EventHandle = Handle<Event>;

/// An event, as its last recording left it.
pub struct Event {
    is_timed: bool,
    state: State,
}

impl Object for Event {
    const UNKNOWN: Code = Code::InvalidHandle;
}

#[derive(Clone)]
enum State {
    Unrecorded,
    Recorded(Recording),
    Captured(CapturedPoint),
}

#[derive(Clone)]
struct Recording {
    mark: Mark,
    /// When the stream got there.
    time: Arc<OnceLock<Instant>>,
}

impl Runtime {
    /// Makes an event.
    pub fn create_event(&self, is_timed: bool) -> EventHandle {
        self.events.lock().add(Event { is_timed, state: State::Unrecorded })
    }

    /// Ends an event's handle. What waits for it still does.
    pub fn destroy_event(&self, event: EventHandle) -> Result {
        self.events.lock().remove(event).map(drop)
    }

    /// Fails unless the event exists.
    pub fn check_event(&self, event: EventHandle) -> Result {
        self.events.lock().get(event).map(drop)
    }

    /// Makes an event stand for all work so far in a stream.
    pub fn record_event(&'static self, event: EventHandle, stream: StreamHandle) -> Result {
        let stream = self.resolve(stream)?;
        match self.captured_point(stream)? {
            Some(point) => self.set_state(event, State::Captured(point)),
            None => self.record(event, stream),
        }
    }

    pub(super) fn record(&'static self, event: EventHandle, stream: StreamHandle) -> Result {
        self.check_event(event)?;
        let time = Arc::new(OnceLock::new());
        let shared = time.clone();
        let note_time = move || _ = shared.set(Instant::now());
        let position = self.position(stream)?;
        let mark = match position.if_idle() {
            Some(mark) => {
                note_time();
                mark
            }
            None => self.submit(position, note_time)?,
        };
        self.set_state(event, State::Recorded(Recording { mark, time }))
    }

    fn set_state(&self, event: EventHandle, state: State) -> Result {
        self.events.lock().get_mut(event)?.state = state;
        Ok(())
    }

    /// Makes a stream's later work wait for an event.
    pub fn await_event(&'static self, event: EventHandle, stream: StreamHandle) -> Result {
        let stream = self.resolve(stream)?;
        let state = self.events.lock().get(event)?.state.clone();
        match state {
            State::Captured(point) => self.join_capture(stream, point),
            State::Recorded(Recording { mark, .. }) if !mark.is_reached() => {
                self.ensure_isolated(stream)?;
                self.order_after(event, stream)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn order_after(&'static self, event: EventHandle, stream: StreamHandle) -> Result {
        let Some(recording) = self.recording(event)? else { return Ok(()) };
        let mut position = self.position(stream)?;
        position.after.push(recording.mark);
        self.submit(position, || ()).map(drop)
    }

    fn recording(&self, event: EventHandle) -> Result<Option<Recording>> {
        match &self.events.lock().get(event)?.state {
            State::Unrecorded => Ok(None),
            State::Recorded(recording) => Ok(Some(recording.clone())),
            State::Captured(_) => Err(Code::CapturedEvent.into()),
        }
    }

    /// Waits for an event.
    pub fn synchronize_event(&self, event: EventHandle) -> Result {
        queue::ensure_may_wait()?;
        self.recording(event)?.inspect(|recording| recording.mark.wait());
        self.health()
    }

    /// Fails with [`Code::NotReady`] until an event is reached.
    pub fn query_event(&self, event: EventHandle) -> Result {
        Code::NotReady.unless(self.recording(event)?.is_none_or(|it| it.mark.is_reached()))?;
        self.health()
    }

    /// The milliseconds from one event to another.
    pub fn elapsed_milliseconds(&self, start: EventHandle, stop: EventHandle) -> Result<f32> {
        let timed = |event| {
            Code::InvalidHandle.unless(self.events.lock().get(event)?.is_timed)?;
            Result::<_>::Ok(self.recording(event)?.ok_or(Code::InvalidHandle)?)
        };
        let (start, stop) = (timed(start)?, timed(stop)?);
        let (&start, &stop) = start.time.get().zip(stop.time.get()).ok_or(Code::NotReady)?;
        // One of the two differences is zero.
        Ok(1e3 * ((stop - start).as_secs_f32() - (start - stop).as_secs_f32()))
    }
}
