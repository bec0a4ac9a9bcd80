//! A routine as one worker runs it in one launch. This is where an engine is chosen.

use super::job::Job;
use crate::float_control::Flushing;
use crate::interpreter::Program;
use crate::jit::{Code, Variant};
use crate::kernel::{Form, Routine, RoutineId};
use crate::memory::Span;
use crate::wave::{Wave, WorkerContext};
use crate::{Mode, Outcome, Statistics};
use std::collections::TryReserveError;
use std::sync::Arc;
use std::time::Instant;
use wavelift_llvm::Geometry;

/// The instructions that a worker interprets between two looks at whether to compile.
const STEPS_PER_REVIEW: u64 = 100_000;

pub(super) struct Binding {
    pub routine: Arc<Routine>,
    interpreter: Option<(Arc<Program>, Vec<Span>)>,
    code: Option<Code>,
    /// The code to come, while compiling may yet pay.
    candidate: Option<Arc<Variant>>,
    /// The interpreted instructions that the candidate has not been told of.
    unreported_steps: u64,
    statistics: Statistics,
}

impl Binding {
    /// Lifts the routine if no one has, and compiles it if the launch's mode says so.
    pub fn new(job: &Job, id: RoutineId) -> Result<Self, wavelift_llvm::Error> {
        let start = Instant::now();
        let (routine, kernel) = (job.kernel.routine(id), job.kernel.front_end().kernel());
        let variant = || routine.variant(Geometry::new(kernel, job.block));
        let (code, candidate) = match job.options.mode {
            _ if job.form == Form::Observed => (None, None),
            Mode::Interpreter => (None, None),
            Mode::Jit => {
                (variant().compile(&routine.function).map_err(Clone::clone)?.map(Code::new), None)
            }
            Mode::Auto => (None, Some(variant())),
        };
        let statistics = Statistics { compile_time: start.elapsed(), ..Statistics::default() };
        let mut binding =
            Self { routine, interpreter: None, code, candidate, unreported_steps: 0, statistics };
        binding.review();
        Ok(binding)
    }

    /// What the binding has done.
    pub fn finish(self) -> Statistics {
        self.candidate.inspect(|candidate| _ = candidate.count(self.unreported_steps));
        self.statistics
    }

    /// Takes up compiled code if there is some by now, or if it pays to make it.
    #[cold]
    fn review(&mut self) {
        let Some(candidate) = &self.candidate else { return };
        let start = Instant::now();
        candidate.count(std::mem::take(&mut self.unreported_steps));
        self.code =
            candidate.compile_if_hot(&self.routine.function, self.routine.size).map(Code::new);
        if self.code.is_some() {
            self.candidate = None;
            self.statistics.compile_time += start.elapsed();
        }
    }

    /// Runs a wave that is in this routine.
    ///
    /// # Safety
    ///
    /// The context and the wave must belong to the binding's launch, and to the same block.
    #[inline]
    pub unsafe fn run(
        &mut self,
        context: &mut WorkerContext,
        wave: &mut Wave,
        flushing: &mut Flushing,
    ) -> Result<Outcome, TryReserveError> {
        let program = self.interpreter.as_ref().map(|(program, _)| &**program);
        // SAFETY: the caller's promise. The code and the program are of this routine, and the code
        // is for the launch's geometry.
        unsafe {
            if let Some(code) = &mut self.code
                && code.take_wave(wave, program, context.wave_size as usize)?
            {
                flushing.set(code.flushes_denormals());
                self.statistics.compiled_runs += 1;
                return Ok(code.run(context, &mut wave.header));
            }
            flushing.set(false);
            self.interpret(context, wave, flushing)
        }
    }

    /// # Safety
    ///
    /// As for [`Self::run`].
    #[inline(never)]
    unsafe fn interpret(
        &mut self,
        context: &mut WorkerContext,
        wave: &mut Wave,
        flushing: &mut Flushing,
    ) -> Result<Outcome, TryReserveError> {
        if wave.header.resume != 0 && wave.frame_owner.is_none() {
            // Another worker has suspended the wave in compiled code.
            self.review();
            assert!(self.code.is_some(), "a compiled wave has code");
            // SAFETY: the caller's promise.
            return unsafe { self.run(context, wave, flushing) };
        }
        let (program, sites) = self.interpreter.get_or_insert_with(|| {
            let start = Instant::now();
            let program = self.routine.program().clone();
            self.statistics.compile_time += start.elapsed();
            let sites = vec![Span::default(); program.site_count()];
            (program, sites)
        });
        if wave.frame_owner != Some(wave.routine) {
            program.take_frame(wave)?;
        }
        context.sites = sites.as_mut_ptr();
        let before = wave.header.steps;
        // SAFETY: the frame and the sites are this program's.
        let outcome = unsafe { program.run(context, &mut wave.header) };
        self.statistics.wave_instructions += wave.header.steps - before;
        self.unreported_steps += wave.header.steps - before;
        if self.candidate.is_some() && self.unreported_steps >= STEPS_PER_REVIEW {
            self.review();
        }
        Ok(outcome)
    }
}
