//! The routines that move data between the lanes of a wave.

use super::frame::{Frame, LANES, Lane, Slot};
use super::state::{set_words, words};
use super::step::{Machine, Routine, Step, routine};
use crate::wave::lanes_of;
use wavelift_ir::Operation;

/// The routine of an operation, if it is one of these.
pub(super) fn routine(operation: Operation, results: &[Slot]) -> Option<Routine> {
    use Operation::*;
    Some(match operation {
        Lanes => routine!(scalar, |step, frame, _| {
            frame.set_mask(step.result, u64::uniform(frame, step.operands[0]))
        }),
        Ballot => routine!(|step, frame, machine| {
            u64::set_uniform(frame, step.result, frame.mask(step.operands[0]) & machine.all)
        }),
        Any => routine!(scalar, |step, frame, machine| {
            let any = frame.mask(step.operands[0]) & machine.all != 0;
            bool::set_uniform(frame, step.result, any.into())
        }),
        Shuffle if results[0].per_lane => {
            routine!(|step, frame, machine| shuffle(step, frame, machine))
        }
        ReadLane | Shuffle => routine!(|step, frame, machine| {
            let lane = named_lane(machine, u32::uniform(frame, step.operands[1]) as u32);
            u32::set_uniform(frame, step.result, frame.lane(step.operands[0], lane))
        }),
        WriteLane => routine!(|step, frame, machine| {
            let [word, new, lane, _] = step.operands;
            set_words(frame, step.result, &words(frame, word));
            let lane = named_lane(machine, u32::uniform(frame, lane) as u32);
            frame.set_element(step.result, lane, u32::uniform(frame, new) as u32)
        }),
        Send => routine!(scalar, |step, frame, machine| send(step, frame, machine)),
        _ => return None,
    })
}

#[inline(always)]
fn named_lane(machine: &Machine, number: u32) -> usize {
    number as usize & (machine.wave_size() - 1) & (LANES - 1)
}

#[inline(always)]
fn shuffle(step: &Step, frame: Frame, machine: &Machine) {
    let (offered, mut lanes) = (words(frame, step.operands[0]), words(frame, step.operands[1]));
    for lane in &mut lanes {
        *lane = offered[named_lane(machine, *lane)];
    }
    set_words(frame, step.result, &lanes);
}

fn send(step: &Step, frame: Frame, machine: &Machine) {
    let (sent, targets) = (words(frame, step.operands[0]), words(frame, step.operands[1]));
    let mut received = [0; LANES];
    for lane in lanes_of(frame.mask(step.operands[2]) & machine.all) {
        received[named_lane(machine, targets[lane])] = sent[lane];
    }
    set_words(frame, step.result, &received);
}
