//! The routines of loads, stores and atomics. A step's number is that of its site.
//!
//! Each has quick ways for ordinary accesses, and leaves the rest to [`exact`].

use super::frame::{CHUNK, CHUNKS, Frame, LANES, Lane, Slot, each, part};
use super::runs::is_run;
use super::step::{Machine, Next, Routine, Step, routine};
use crate::memory::{Span, read_words, write_words};
use crate::wave::lanes_of;
use crate::{Event, LaneAccess, Outcome};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;
use wavelift_ir::{Access, Atomic, Operation, Ordering, Space, Type};

pub(super) fn routine(operation: Operation, results: &[Slot], observed: bool) -> Routine {
    let general = routine!(scalar, |step, frame, machine| {
        let lanes = 0..machine.wave_size();
        exact(step, frame, machine, lanes)
    });
    let Some(Access { space, bytes, ordering, .. }) = operation.access() else { return general };
    macro_rules! sized {
        ($action:ident, $address:ty) => {
            sized!($action, $address, 1 => 1, 2 => 1, 4 => 1, 8 => 2, 12 => 3, 16 => 4)
        };
        ($action:ident, $address:ty, $($bytes:literal => $words:literal),*) => {
            match bytes {
                $($bytes => routine!(|step, frame, machine| {
                    $action::<$address, $bytes, $words>(step, frame, machine)
                }, else general),)*
                _ => general,
            }
        };
    }
    match (operation, space) {
        _ if observed || ordering > Ordering::Relaxed => general,
        (Operation::Load { .. }, Space::Shared) if !results[0].per_lane => {
            routine!(|step, frame, machine| load_uniform::<u32>(step, frame, machine))
        }
        (Operation::Load { .. }, _) if !results[0].per_lane => {
            routine!(|step, frame, machine| load_uniform::<u64>(step, frame, machine))
        }
        (Operation::Load { .. } | Operation::Store(_), Space::Private) if bytes >= 4 => {
            routine!(|step, frame, machine| private_words(step, frame, machine), else general)
        }
        (_, Space::Private) => general,
        (Operation::Load { .. }, Space::Shared) => sized!(load, u32),
        (Operation::Load { .. }, _) => sized!(load, u64),
        (Operation::Store(_), Space::Shared) => sized!(store, u32),
        (Operation::Store(_), _) => sized!(store, u64),
        (Operation::Atomic(Atomic::Add, _), Space::Shared) if bytes == 4 => {
            routine!(|step, frame, machine| add_to_shared(step, frame, machine), else general)
        }
        _ => general,
    }
}

/// Any access of some lanes, or of the whole wave if its results are uniform.
#[inline(never)]
fn exact(step: &Step, frame: Frame, machine: &mut Machine, lanes: Range<usize>) -> Next {
    let (detail, first, count) = (&*step.detail, lanes.start, lanes.len());
    let rows_of = |slots: &[Slot]| slots.iter().map(|slot| slot.ty.bits() as usize / 32).sum();
    let rows = usize::max(rows_of(&detail.operands[2..]), rows_of(&detail.results));
    let mut data: SmallVec<[u32; 2 * LANES]> = smallvec![0; rows * count];
    let mut addresses = [0; LANES];
    for (address, lane) in addresses.iter_mut().zip(lanes.clone()) {
        *address = frame.lane(step.operands[0], lane);
    }
    let halves = |&slot: &Slot| (0..slot.ty.bits()).step_by(32).map(move |shift| (slot, shift));
    for (row, (slot, shift)) in
        data.chunks_mut(count).zip(detail.operands[2..].iter().flat_map(halves))
    {
        for (word, lane) in row.iter_mut().zip(lanes.clone()) {
            *word = (frame.lane(slot, lane) >> shift) as u32;
        }
    }
    let mut access = LaneAccess {
        operation: detail.operation,
        instruction: detail.address,
        first_lane: first as u32,
        mask: (frame.mask(step.operands[1]) & machine.all) >> first & u64::MAX >> (LANES - count),
        addresses: &addresses[..count],
        data: &mut data,
    };
    // A uniform load must read once, or a writer on another thread could make its lanes differ.
    if detail.results.first().is_some_and(|result| !result.per_lane) {
        access.mask &= 1;
    }
    // SAFETY: the machine runs this wave, and the site is this step's alone.
    let allowed = unsafe {
        let site = &mut *machine.context.sites.add(step.numbers[0] as usize);
        machine.context.access(machine.wave, &mut access, site)
    };
    if !allowed {
        return machine.leave(Outcome::Fault);
    }
    machine.tell(step, Event::Access(&access));
    for (row, &result) in detail.results.iter().enumerate() {
        let word = |row: usize, lane: usize| u64::from(data[row * count + lane - first]);
        frame.set_lanes(result, lanes.clone(), |lane| match result.ty {
            Type::I64 => word(0, lane) | word(1, lane) << 32,
            _ => word(row, lane),
        });
    }
    Next::FOLLOWING
}

/// The addresses that a step is known to be allowed, and where they lie in the host.
#[derive(Clone, Copy)]
struct Window {
    span: Span,
    /// Where address zero lies.
    origin: usize,
}

impl Window {
    /// The host's address of these bytes, if all are inside.
    #[inline(always)]
    fn find(self, address: u64, bytes: usize) -> Option<*mut u8> {
        let host = self.origin.wrapping_add(address as usize) as *mut u8;
        self.span.holds(address, bytes as u64).then_some(host)
    }
}

/// An address in shared memory as `u32`, or a global or generic one as `u64`.
trait Address: Lane + Eq + Into<u64> {
    fn window(step: &Step, machine: &Machine) -> Window;

    /// The first address of a chunk, if each of the others is `stride` past the one before.
    #[inline(always)]
    fn first_of_run(step: &Step, frame: Frame, chunk: usize, stride: u32) -> Option<u64> {
        // SAFETY: the frame does not change meanwhile, and on x86 the routines that come here are only
        // built for AVX2 and more.
        unsafe {
            let addresses = &*frame.chunk_address::<Self>(step.operands[0], chunk);
            is_run(addresses, stride).then(|| addresses[0].into())
        }
    }
}

impl Address for u32 {
    #[inline(always)]
    fn window(_: &Step, machine: &Machine) -> Window {
        let span = Span { start: 0, bytes: machine.context.shared_bytes.into() };
        Window { span, origin: machine.context.shared as usize }
    }
}

impl Address for u64 {
    #[inline(always)]
    fn window(step: &Step, machine: &Machine) -> Window {
        // SAFETY: the sites are this program's.
        let span = unsafe { *machine.context.sites.add(step.numbers[0] as usize) };
        Window { span, origin: 0 }
    }
}

/// Makes an access from the lowest lane up: `by_chunk` for as long as it can, then `by_lane`, and
/// then [`exact`]. Each says whether it could, and does nothing if not.
#[inline(always)]
fn in_turn(
    step: &Step,
    frame: Frame,
    machine: &mut Machine,
    by_chunk: impl Fn(usize, u16) -> bool,
    by_lane: impl Fn(usize) -> bool,
) -> Next {
    let mask = frame.mask(step.operands[1]) & machine.all;
    let mut chunk = 0;
    while part(mask, chunk) != 0 && by_chunk(chunk, part(mask, chunk)) {
        chunk += 1;
        if chunk == CHUNKS {
            return Next::FOLLOWING;
        }
    }
    let is_seen = !matches!(step.detail.operation, Operation::Load { zero_inactive: false, .. });
    if mask != u64::MAX && is_seen {
        clear_results(step, frame, chunk);
    }
    for lane in lanes_of(mask & u64::MAX << (chunk * CHUNK)) {
        if !by_lane(lane) {
            return exact(step, frame, machine, lane..machine.wave_size());
        }
    }
    Next::FOLLOWING
}

#[inline(never)]
fn clear_results(step: &Step, frame: Frame, first_chunk: usize) {
    for &result in &step.detail.results {
        (first_chunk..CHUNKS).for_each(|chunk| frame.set_chunk(result, chunk, [0u32; CHUNK]));
    }
}

#[inline(always)]
fn load_uniform<A: Address>(step: &Step, frame: Frame, machine: &mut Machine) -> Next {
    let (address, results) = (A::uniform(frame, step.operands[0]), &step.detail.results[..]);
    let bytes = step.detail.operation.access().map_or(0, |access| access.bytes.into());
    match A::window(step, machine).find(address, bytes) {
        Some(host) if frame.mask(step.operands[1]) != 0 => {
            let put = |row: usize, word: u32| u32::set_uniform(frame, results[row], word.into());
            // SAFETY: the window holds the bytes.
            unsafe { read_words(host, bytes, put) };
            Next::FOLLOWING
        }
        _ => exact(step, frame, machine, 0..1),
    }
}

#[inline(always)]
fn load<A: Address, const BYTES: usize, const WORDS: usize>(
    step: &Step,
    frame: Frame,
    machine: &mut Machine,
) -> Next {
    let (window, addresses) = (A::window(step, machine), step.operands[0]);
    let results: [Slot; WORDS] =
        std::array::from_fn(|row| if row == 0 { step.result } else { step.detail.results[row] });
    // A copy of many lanes does not promise to read each lane's 64 bits at once.
    let may_copy = BYTES <= 4
        || step.detail.operation.access().is_some_and(|it| it.ordering == Ordering::Plain);
    in_turn(
        step,
        frame,
        machine,
        #[inline(always)]
        |chunk, mask| {
            let [first, second] =
                [0, 1].map(|index| frame.element::<A>(addresses, chunk * CHUNK + index));
            if mask != u16::MAX {
                false
            } else if first == second {
                let first = A::first_of_run(step, frame, chunk, 0);
                let Some(host) = first.and_then(|first| window.find(first, BYTES)) else {
                    return false;
                };
                let put =
                    |row: usize, word: u32| frame.set_chunk(results[row], chunk, [word; CHUNK]);
                // SAFETY: the window holds the bytes.
                unsafe { read_words(host, BYTES, put) };
                true
            } else {
                let first = A::first_of_run(step, frame, chunk, BYTES as u32).filter(|_| may_copy);
                let Some(host) = first.and_then(|first| window.find(first, CHUNK * BYTES)) else {
                    return false;
                };
                // SAFETY: the window holds the bytes of the whole chunk.
                let lanes = unsafe { host.cast::<[[u8; BYTES]; CHUNK]>().read() };
                for (row, &result) in results.iter().enumerate() {
                    frame.set_chunk(result, chunk, each(|index| word_of(&lanes[index], row)));
                }
                true
            }
        },
        #[inline(always)]
        |lane| {
            let Some(host) = window.find(frame.element::<A>(addresses, lane).bits(), BYTES) else {
                return false;
            };
            // SAFETY: the window holds the bytes.
            unsafe {
                read_words(host, BYTES, |row, word| frame.set_element(results[row], lane, word))
            };
            true
        },
    )
}

/// One word of a lane's bytes, with zeros past their end.
#[inline(always)]
fn word_of<const BYTES: usize>(bytes: &[u8; BYTES], row: usize) -> u32 {
    let (mut word, count) = ([0; 4], BYTES.min(4));
    word[..count].copy_from_slice(&bytes[4 * row..][..count]);
    u32::from_le_bytes(word)
}

#[inline(always)]
fn store<A: Address, const BYTES: usize, const WORDS: usize>(
    step: &Step,
    frame: Frame,
    machine: &mut Machine,
) -> Next {
    let (window, addresses) = (A::window(step, machine), step.operands[0]);
    let sources: [Slot; WORDS] = std::array::from_fn(|row| {
        if row < 2 { step.operands[2 + row] } else { step.detail.operands[2 + row] }
    });
    in_turn(
        step,
        frame,
        machine,
        #[inline(always)]
        |chunk, mask| {
            // Only `write_words` promises to write each lane's 64 bits at once.
            if mask != u16::MAX || BYTES > 4 {
                return false;
            }
            let first = A::first_of_run(step, frame, chunk, BYTES as u32);
            let Some(host) = first.and_then(|first| window.find(first, CHUNK * BYTES)) else {
                return false;
            };
            for (index, word) in frame.chunk::<u32>(sources[0], chunk).into_iter().enumerate() {
                // SAFETY: the window holds the bytes of the whole chunk, and allows this store.
                unsafe { write_words(host.add(index * BYTES), BYTES, |_| word) };
            }
            true
        },
        #[inline(always)]
        |lane| {
            let Some(host) = window.find(frame.element::<A>(addresses, lane).bits(), BYTES) else {
                return false;
            };
            // SAFETY: the window holds the bytes, and allows this store.
            unsafe { write_words(host, BYTES, |row| frame.element(sources[row], lane)) };
            true
        },
    )
}

/// A load or store of whole words of private memory. Most are at one address in every lane, where
/// each word is a row.
#[inline(always)]
fn private_words(step: &Step, frame: Frame, machine: &mut Machine) -> Next {
    let loads = !step.detail.results.is_empty();
    let slots = if loads { &step.detail.results[..] } else { &step.detail.operands[2..] };
    let (origin, row_length) = (machine.wave.private.cast::<u32>(), machine.wave_size());
    let span = Span { start: 0, bytes: machine.context.private_bytes.into() };
    // The host's address of each of a lane's words, with its slot.
    let words = |address: u64, lane: usize| {
        let rows =
            (address as usize / 4..).map(move |row| origin.wrapping_add(row * row_length + lane));
        (address.is_multiple_of(4) && span.holds(address, 4 * slots.len() as u64))
            .then(|| rows.zip(slots))
    };
    in_turn(
        step,
        frame,
        machine,
        #[inline(always)]
        |chunk, mask| {
            let first = u32::first_of_run(step, frame, chunk, 0);
            let Some(words) = first.and_then(|first| words(first, chunk * CHUNK)) else {
                return false;
            };
            let active = frame.spread(mask);
            for (word, &slot) in words {
                // SAFETY: the row is inside the wave's own memory, and a chunk that has an active lane is
                // inside the wave.
                let row = unsafe { &mut *word.cast::<[u32; CHUNK]>() };
                if loads {
                    frame.set_chunk(
                        slot,
                        chunk,
                        each(|index| if active[index] { row[index] } else { 0 }),
                    );
                } else {
                    let (new, old) = (frame.chunk(slot, chunk), *row);
                    *row = each(|index| if active[index] { new[index] } else { old[index] });
                }
            }
            true
        },
        #[inline(always)]
        |lane| {
            let Some(words) = words(frame.element::<u32>(step.operands[0], lane).into(), lane)
            else {
                return false;
            };
            for (word, &slot) in words {
                // SAFETY: the word is inside the wave's own memory.
                let word = unsafe { &mut *word };
                if loads {
                    frame.set_element(slot, lane, *word)
                } else {
                    *word = frame.element(slot, lane)
                }
            }
            true
        },
    )
}

#[inline(always)]
fn add_to_shared(step: &Step, frame: Frame, machine: &mut Machine) -> Next {
    let ([addresses, _, addends, _], result) = (step.operands, step.result);
    let window = u32::window(step, machine);
    in_turn(
        step,
        frame,
        machine,
        |_, _| false,
        #[inline(always)]
        |lane| {
            let address = frame.element::<u32>(addresses, lane);
            let Some(host) = window.find(address.into(), 4).filter(|_| address.is_multiple_of(4))
            else {
                return false;
            };
            // SAFETY: the word is aligned and inside the block's memory, which no other thread uses.
            let word = unsafe { &mut *host.cast::<u32>() };
            let sum = word.wrapping_add(frame.element(addends, lane));
            frame.set_element(result, lane, std::mem::replace(word, sum));
            true
        },
    )
}
