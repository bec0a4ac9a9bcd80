//! LDS instructions, the lane exchanges that go through its hardware, and the grid's barrier.

use wavelift_ir::{Access, Atomic, Operation, Ordering, Space, Terminator};
use wavelift_semantics::{Term, Terms};

use super::Stop;
use super::memory::{Action, Transfer, fence, shared_atomic};
use crate::encoding::Field;
use crate::lift::entry::launch_words;
use crate::lift::wave::{M0, Wave};

/// Where the barriers start in a cooperative launch's state, after what the device library keeps.
const FIRST_GRID_BARRIER: u32 = 128;
/// How many barriers the rest of that state has room for.
const GRID_BARRIERS: u32 = 16;

pub fn run(wave: &Wave) -> Result<(), Stop> {
    let offset = wave.instruction.field(Field::Offset);
    let lane = || (wave.integer(Field::Addr) + offset) >> 2;
    let words = match wave.stem() {
        "ds_nop" => return Ok(()),
        "ds_swizzle" => wave.shuffle(wave.integer(Field::Addr), swizzled_lane(wave)).words(),
        "ds_bpermute" => wave.shuffle(wave.integer(Field::Data), lane()).words(),
        "ds_permute" => {
            wave.emitter.append(Operation::Send, &[wave.integer(Field::Data), lane(), wave.exec()])
        }
        "ds_gws_init" | "ds_gws_barrier" => {
            grid_barrier(wave);
            return Ok(());
        }
        _ if wave.instruction.flag(Field::Gds) => {
            return Err(Stop::UnsupportedUse(
                "on the global data share, of which a kernel gets none",
            ));
        }
        "ds_append" => count_lanes(wave, Atomic::Add),
        "ds_consume" => count_lanes(wave, Atomic::Subtract),
        "ds_condxchg32_rtn" => exchange_marked_words(wave),
        _ => transfer(wave)?,
    };
    if let Some(destination) = wave.instruction.destination(0) {
        wave.set_words(&destination, &words);
    }
    Ok(())
}

/// Makes an access in the lanes of `mask` whose address is below the limit in M0.
fn access<'a>(
    wave: &Wave<'a>,
    transfer: Transfer,
    address: Term<'a>,
    mask: Term<'a>,
    data: &[Term<'a>],
) -> Terms<'a> {
    let limit = wave.scalar(M0);
    let in_range = limit.equals(-1) | address.less(limit);
    transfer.perform(wave, Space::Shared, address, mask & in_range, data)
}

/// The instructions named `ds_VERB[2|2st64][_rtn|_src2]_TYPE`.
fn transfer<'a>(wave: &Wave<'a>) -> Result<Terms<'a>, Stop> {
    let (stem, ty) = wave.instruction.name().rsplit_once('_').ok_or(Stop::Unsupported)?;
    let verb = stem.split('_').nth(1).ok_or(Stop::Unsupported)?;
    let (verb, pair_stride) = match verb.split_once('2') {
        Some((verb, stride)) => (verb, Some(if stride == "st64" { 64 } else { 1 })),
        None => (verb, None),
    };
    let (kind, bits) = ty.split_at(1);
    let bytes = bits.parse::<u8>().map_err(|_| Stop::Unsupported)? / 8;
    let transfer = Transfer { action: action(verb, kind)?, bytes };
    let (address, exec) = (wave.integer(Field::Addr), wave.exec());
    let offset = |field| wave.instruction.field(field);

    Ok(if let Some(stride) = pair_stride {
        let element = |(field, data)| {
            let address = address + offset(field) * stride * u32::from(bytes);
            access(wave, transfer, address, exec, &wave.words(data))
        };
        [(Field::Offset0, Field::Data), (Field::Offset1, Field::Data1)]
            .into_iter()
            .flat_map(element)
            .collect()
    } else if stem.ends_with("_src2") {
        // The operand is in LDS too, a signed number of words away: from the offset or the address.
        let offset = offset(Field::Offset);
        let (address, distance) = match offset >> 15 {
            0 => (address, wave.word(offset).signed().field(0, 15)),
            _ => (address & 0x1_ffff, address.signed() >> 17),
        };
        let load = Transfer { action: Action::Load { signed: false }, bytes };
        let operand = access(wave, load, address + (distance << 2), exec, &[]);
        access(wave, transfer, address, exec, &operand)
    } else {
        let data: Terms =
            [Field::Data, Field::Data1].into_iter().flat_map(|field| wave.words(field)).collect();
        access(wave, transfer, address + offset(Field::Offset), exec, &data)
    })
}

fn action(verb: &str, kind: &str) -> Result<Action, Stop> {
    Ok(Action::Atomic(match (verb, kind) {
        ("read", _) => return Ok(Action::Load { signed: kind == "i" }),
        ("write", _) => return Ok(Action::Store),
        ("wrxchg", _) => Atomic::Exchange,
        ("cmpst", "f") => Atomic::FloatCompareExchange,
        ("cmpst", _) => Atomic::CompareExchange,
        ("add", "f") => Atomic::FloatAdd,
        ("min", "f") => Atomic::FloatMinimum,
        ("max", "f") => Atomic::FloatMaximum,
        ("min", "i") => Atomic::SignedMinimum,
        ("max", "i") => Atomic::SignedMaximum,
        ("min", _) => Atomic::UnsignedMinimum,
        ("max", _) => Atomic::UnsignedMaximum,
        ("rsub", _) => Atomic::ReverseSubtract,
        ("mskor", _) => Atomic::MaskOr,
        ("wrap", _) => Atomic::Wrap,
        _ => shared_atomic(verb)?,
    }))
}

fn swizzled_lane<'a>(wave: &Wave<'a>) -> Term<'a> {
    let pattern = wave.instruction.field(Field::Swizzle);
    let [and, or, xor] = [0, 5, 10].map(|low| pattern >> low & 31);
    match pattern >> 15 {
        0 => ((wave.lane() & (and | 32)) | or) ^ xor,
        _ => wave.lane_in_quad(pattern),
    }
}

/// The mask of one lane, through which the wave acts as a whole.
fn leader<'a>(wave: &Wave<'a>) -> Term<'a> {
    wave.lane().equals(0)
}

fn leaders_word<'a>(wave: &Wave<'a>, word: Term) -> Term<'a> {
    wave.emitter.value(Operation::ReadLane, &[word, wave.word(0)])
}

/// Changes the counter that M0 points to by the number of active lanes, and gives all the old value.
fn count_lanes<'a>(wave: &Wave<'a>, change: Atomic) -> Terms<'a> {
    let address = (wave.scalar(M0) & 0xffff) + wave.instruction.field(Field::Offset);
    let count = wave.ballot(wave.exec()).count_ones();
    let transfer = Transfer { action: Action::Atomic(change), bytes: 4 };
    let old = transfer.perform(wave, Space::Shared, address, leader(wave), &[count]);
    leaders_word(wave, old[0]).words()
}

/// Reads two words, and replaces each whose new value has its top bit set by the rest of that value.
fn exchange_marked_words<'a>(wave: &Wave<'a>) -> Terms<'a> {
    let address = (wave.integer(Field::Addr) + wave.instruction.field(Field::Offset)) & 0xfff8;
    let transfer = Transfer { action: Action::Atomic(Atomic::MaskOr), bytes: 8 };
    let data = wave.words(Field::Data);
    let [low, high] = [data[0], data[1]].map(|word| word.signed() >> 31);
    let operands = [low, high, data[0] & low & i32::MAX, data[1] & high & i32::MAX];
    access(wave, transfer, address, wave.exec(), &operands)
}

/// A barrier for waves of any block. Its state is a count of arrivals, then a count of rounds.
///
/// The first active lane gives the number of waves, less one.
fn grid_barrier(wave: &Wave) {
    let emitter = wave.emitter;
    let state =
        Term::from_words(&launch_words(emitter, wave.surroundings.layout.grid_barrier(), 2));
    wave.stop_if(state.equals(0), "waits for the whole grid, which needs a cooperative launch");
    let number = (wave.scalar(M0).field(16, 6) + wave.instruction.field(Field::Offset)) & 63;
    wave.stop_if(number.at_least(GRID_BARRIERS), "names a barrier past the 16 that a launch has");
    let arrivals = state + ((number << 3) + FIRST_GRID_BARRIER).widen();
    let update = |atomic, address, mask, operand| {
        let transfer = Transfer { action: Action::Atomic(atomic), bytes: 4 };
        leaders_word(wave, transfer.perform(wave, Space::Global, address, mask, &[operand])[0])
    };
    if wave.stem() == "ds_gws_init" {
        update(Atomic::Exchange, arrivals, leader(wave), wave.word(0));
        return;
    }

    let acquire = Access { ordering: Ordering::Acquire, ..Access::plain(Space::Global, 4) };
    let round = || emitter.load(acquire, arrivals + 4, emitter.bool(true))[0];
    let last = emitter.value(Operation::ReadLane, &[wave.integer(Field::Addr), wave.first_lane()]);
    let own_round = round();
    fence(wave);
    let is_last = update(Atomic::Increment, arrivals, leader(wave), last).at_least(last);
    update(Atomic::Add, arrivals + 4, leader(wave) & is_last, wave.word(1));

    let [poll, pause, done] = [(); 3].map(|()| emitter.builder().add_block());
    emitter.builder().terminate(Terminator::Goto(poll.into()));
    emitter.builder().switch_to(poll);
    let is_over = round().differs(own_round).value();
    let mut builder = emitter.builder();
    builder.terminate(Terminator::Branch(is_over, [done.into(), pause.into()]));
    builder.switch_to(pause);
    builder.terminate(Terminator::Yield(poll.into()));
    builder.switch_to(done);
}
