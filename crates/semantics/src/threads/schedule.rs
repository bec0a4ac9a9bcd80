//! The function that picks the next block, while the lanes of a wave are apart.

use super::Threads;
use super::registers::{BROUGHT, COUNTER, File, MET, Status};
use crate::{Emitter, Term};
use wavelift_ir::{Block, Edge, Function, Operation, Register, Terminator};

/// Where this function is. No block has this program counter.
pub const ADDRESS: u32 = 0;

/// Counts the blocks that the wave has run.
const TURNS: Register = Register::Scalar(0);

/// A loop may poll without looking so, as through a call. So lanes yield once in this many turns.
const TURNS_PER_YIELD: u32 = 1 << 12;

pub(super) fn function(threads: &Threads) -> Function {
    let wave_size = threads.kernel().code.wave_size();
    let emitter = Emitter::new(wave_size);
    let out = &emitter;
    let (file, top) = (File(out), out.new_block());
    out.end_block(Terminator::Goto(top.into()), top);
    let again = || Edge::from(top);
    // Each case ends its own block, and the next case is tried only if it has no lane.
    let case = |lanes: Term, body: &dyn Fn() -> Terminator| {
        let [this, next]: [Block; 2] = [(); 2].map(|()| out.new_block());
        let any = out.value(Operation::Any, &[lanes]).value();
        out.end_block(Terminator::Branch(any, [this.into(), next.into()]), this);
        out.end_block(body(), next);
    };

    let running = file.lanes_with(Status::Running);
    case(running, &|| {
        let (lane, counters) =
            (out.value(Operation::LaneId, &[]), running.select(file.word(COUNTER), -1));
        let mut least = counters;
        for bit in 0..wave_size.ilog2() {
            least = least.min(out.value(Operation::Shuffle, &[least, lane ^ (1_u32 << bit)]));
        }
        let least = out.value(Operation::ReadLane, &[least, out.word(0)]);
        let turns = out.value(Operation::ReadRegister(TURNS), &[]) + 1;
        out.append(Operation::WriteRegister(TURNS), &[turns]);
        let is_overdue = (turns & (TURNS_PER_YIELD - 1)).equals(0);
        file.set_status(Status::Yielded, counters.equals(least) & is_overdue);
        file.jump(least.unless(is_overdue, ADDRESS))
    });

    let meeting = file.lanes_with(Status::Meeting);
    let absent = out.value(Operation::Ballot, &[!meeting & !file.lanes_with(Status::Ended)]).low();
    let complete = meeting & (file.word(BROUGHT) & absent).equals(0);
    case(complete, &|| {
        (0..3).for_each(|word| {
            file.write(MET + word, complete.select(file.word(BROUGHT + word), 0), out.bool(true))
        });
        file.set_status(Status::Running, complete);
        Terminator::Goto(again())
    });

    let yielded = file.lanes_with(Status::Yielded);
    case(yielded, &|| {
        file.set_status(Status::Running, yielded);
        Terminator::Yield(again())
    });
    case(meeting, &|| {
        let reason = "the thread waits for lanes of its warp that wait at a barrier of the block";
        Terminator::Stop(meeting.value(), reason.into())
    });
    let at_barrier = file.lanes_with(Status::AtBarrier);
    case(at_barrier, &|| {
        file.set_status(Status::Running, at_barrier);
        Terminator::Barrier(again())
    });
    out.builder().terminate(Terminator::End);
    emitter.finish()
}
