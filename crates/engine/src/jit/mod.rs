//! Runs waves as compiled code, and decides when compiling pays.

mod assist;

use crate::Outcome;
use crate::interpreter::Program;
use crate::memory::Span;
use crate::wave::{Wave, WaveHeader, WorkerContext};
use assist::Assistant;
use std::collections::TryReserveError;
use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once, OnceLock};
use wavelift_ir::Function;
use wavelift_llvm::abi::{Exit, Layout};
use wavelift_llvm::{Compiled, Error, Geometry};

/// Compiling an instruction takes about as long as interpreting it this many times.
const RUNS_THAT_PAY: u64 = 20_000;

/// The fixed cost of compiling, as a number of instructions.
const OVERHEAD: u64 = 100;

const LAYOUT: Layout = Layout {
    block_id: offset_of!(WorkerContext, block_id),
    budget: offset_of!(WorkerContext, budget),
    shared: offset_of!(WorkerContext, shared),
    shared_bytes: offset_of!(WorkerContext, shared_bytes),
    private_bytes: offset_of!(WorkerContext, private_bytes),
    memos: offset_of!(WorkerContext, sites),
    launch_data: offset_of!(WorkerContext, launch_data),
    image_base: offset_of!(WorkerContext, image_base),
    thread_ids: offset_of!(WorkerContext, thread_ids),
    frame: offset_of!(WaveHeader, frame),
    private: offset_of!(WaveHeader, private),
    scalars: offset_of!(WaveHeader, scalars),
    vectors: offset_of!(WaveHeader, vectors),
    launch_mask: offset_of!(WaveHeader, launch_mask),
    clock: [offset_of!(WaveHeader, steps), offset_of!(WaveHeader, clock_reads)],
    jump_target: offset_of!(WaveHeader, jump_target),
    resume: offset_of!(WaveHeader, resume),
    wave_id: offset_of!(WaveHeader, id),
};

/// A function for one geometry, which may come to be compiled.
pub(crate) struct Variant {
    geometry: Geometry,
    interpreted_steps: AtomicU64,
    is_claimed: AtomicBool,
    compiled: OnceLock<Result<Arc<Compiled>, Error>>,
}

impl Variant {
    pub fn new(geometry: Geometry) -> Self {
        let (interpreted_steps, is_claimed, compiled) = Default::default();
        Self { geometry, interpreted_steps, is_claimed, compiled }
    }

    /// Counts instructions that were interpreted, and gives the sum so far.
    pub fn count(&self, steps: u64) -> u64 {
        self.interpreted_steps.fetch_add(steps, Relaxed) + steps
    }

    /// The code, which the first caller compiles while any others wait. Without libLLVM there is none.
    pub fn compile(&self, function: &Function) -> Result<Option<&Arc<Compiled>>, &Error> {
        match self
            .compiled
            .get_or_init(|| Compiled::new(function, &self.geometry, &LAYOUT).map(Arc::new))
        {
            Ok(compiled) => Ok(Some(compiled)),
            Err(error @ (Error::NoLibrary | Error::UnsupportedHost)) => {
                mention_once(error);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// The code of a function of `size` instructions, if it exists or now pays to compile. No caller
    /// waits for another.
    pub fn compile_if_hot(&self, function: &Function, size: u64) -> Option<&Arc<Compiled>> {
        if self.count(0) >= RUNS_THAT_PAY * (size + OVERHEAD)
            && !self.is_claimed.swap(true, Relaxed)
            && let Err(error) = self.compile(function)
        {
            mention_once(error);
        }
        self.compiled.get()?.as_ref().ok()
    }
}

fn mention_once(error: &Error) {
    static MENTION: Once = Once::new();
    MENTION.call_once(|| eprintln!("wavelift: kernels are interpreted, which is slower: {error}"));
}

/// Compiled code as one worker runs it in one launch.
pub(crate) struct Code {
    assistant: Assistant,
    memos: Vec<Span>,
}

impl Code {
    pub fn new(compiled: &Arc<Compiled>) -> Self {
        let memos = vec![Span::default(); compiled.sites().len()];
        Self { assistant: Assistant::new(compiled.clone()), memos }
    }

    /// Whether the host must flush denormals while the code runs.
    #[inline]
    pub fn flushes_denormals(&self) -> bool {
        self.assistant.compiled.flushes_denormals()
    }

    /// Makes the wave's frame this code's, and says whether it could. A wave that `program` has
    /// suspended stays with it unless the code can go on from there.
    ///
    /// # Safety
    ///
    /// The wave must be in the function of both the code and the program.
    #[inline]
    pub unsafe fn take_wave(
        &self,
        wave: &mut Wave,
        program: Option<&Program>,
        lanes: usize,
    ) -> Result<bool, TryReserveError> {
        if wave.header.resume == 0 {
            wave.grow_frame(self.assistant.compiled.frame_bytes())?;
            wave.frame_owner = None;
        }
        match (wave.frame_owner, program) {
            (None, _) => Ok(true),
            // SAFETY: the caller's promise, and the frame is the interpreter's.
            (Some(_), Some(program)) => unsafe { self.convert_frame(wave, program, lanes) },
            (Some(_), None) => Ok(false),
        }
    }

    /// # Safety
    ///
    /// The wave's frame must be the program's.
    #[cold]
    unsafe fn convert_frame(
        &self,
        wave: &mut Wave,
        program: &Program,
        lanes: usize,
    ) -> Result<bool, TryReserveError> {
        let compiled = &self.assistant.compiled;
        let Some(values) = compiled.resumption(wave.header.resume) else { return Ok(false) };
        let mut frame = vec![0; compiled.frame_bytes()];
        for &(value, slot) in values {
            // SAFETY: the caller's promise.
            let read = |lane| unsafe { program.read_value(&wave.header, value, lane) };
            if !slot.write(&mut frame, &(0..lanes).map(read).collect::<Vec<_>>()) {
                return Ok(false);
            }
        }
        wave.grow_frame(frame.len())?;
        // SAFETY: the wave's frame has just been given this size.
        unsafe { wave.header.frame.copy_from(frame.as_ptr(), frame.len()) };
        wave.frame_owner = None;
        Ok(true)
    }

    /// Runs a wave until it suspends.
    ///
    /// # Safety
    ///
    /// The code must have taken the wave, the context must be running the wave's block, that block
    /// must have the code's geometry, and the host must flush denormals just if the code does.
    #[inline]
    pub unsafe fn run(&mut self, context: &mut WorkerContext, wave: &mut WaveHeader) -> Outcome {
        context.sites = self.memos.as_mut_ptr();
        let (entry, link) = (self.assistant.compiled.entry(), self.assistant.link());
        // SAFETY: the caller's promise, and the code was compiled for `LAYOUT`.
        match unsafe { entry((&raw mut *context).cast(), (&raw mut *wave).cast(), link) } {
            Exit::Barrier => Outcome::Barrier,
            Exit::Yield => Outcome::Yield,
            Exit::Jump => Outcome::Jump,
            Exit::End => Outcome::End,
            Exit::Fault => Outcome::Fault,
        }
    }
}
