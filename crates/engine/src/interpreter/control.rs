//! The routines that end a block. A step's numbers are the distances to its targets.

use super::frame::Lane;
use super::step::{Machine, Next, Routine, Step, routine};
use crate::fault::WaveFault;
use crate::{Cause, Outcome};

#[inline(always)]
fn go(step: &Step, machine: &mut Machine, edge: usize) -> Next {
    machine.wave.steps += u64::from(step.count);
    Next(step.numbers[edge] as isize)
}

#[inline(always)]
fn suspend(step: &Step, machine: &mut Machine, outcome: Outcome) -> Next {
    machine.wave.steps += u64::from(step.count);
    machine.wave.resume = step.detail.resume;
    machine.leave(outcome)
}

pub(super) const GOTO: Routine = routine!(scalar, |step, _, machine| go(step, machine, 0));

/// A back edge.
pub(super) const REPEAT: Routine = routine!(scalar, |step, _, machine| {
    machine.context.budget -= 1;
    if machine.context.budget > 0 {
        go(step, machine, 0)
    } else {
        suspend(step, machine, Outcome::Yield)
    }
});

/// Takes the first edge if the mask has any lane.
pub(super) const BRANCH: Routine = routine!(scalar, |step, frame, machine| {
    let edge = usize::from(frame.mask(step.operands[0]) & machine.all == 0);
    go(step, machine, edge)
});

pub(super) const BARRIER: Routine =
    routine!(scalar, |step, _, machine| suspend(step, machine, Outcome::Barrier));

pub(super) const YIELD: Routine =
    routine!(scalar, |step, _, machine| suspend(step, machine, Outcome::Yield));

pub(super) const END: Routine =
    routine!(scalar, |step, _, machine| suspend(step, machine, Outcome::End));

pub(super) const JUMP: Routine = routine!(scalar, |step, frame, machine| {
    machine.wave.jump_target = u64::uniform(frame, step.operands[0]);
    suspend(step, machine, Outcome::Jump)
});

pub(super) const STOP: Routine = routine!(scalar, |step, frame, machine| {
    let lane = (frame.mask(step.operands[0]) & machine.all).trailing_zeros() % u64::BITS;
    let cause = Cause::Stopped(step.detail.reason.clone().unwrap_or_default());
    machine.context.fault = Some(WaveFault { lane, address: step.detail.address, cause });
    machine.leave(Outcome::Fault)
});
