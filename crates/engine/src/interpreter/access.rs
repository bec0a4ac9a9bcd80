//! The routines of loads, stores and atomics. A step's number is that of its site.
//!
//! Each takes a chunk at a time, and leaves one that is out of the ordinary to [`exact`].

use super::frame::{CHUNK, CHUNKS, Frame, LANES, Lane, Slot, each, part, spread};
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
            routine!(|step, frame, machine| private_words(step, frame, machine))
        }
        (_, Space::Private) => general,
        (Operation::Load { .. }, Space::Shared) => sized!(load, u32),
        (Operation::Load { .. }, _) => sized!(load, u64),
        (Operation::Store(_), Space::Shared) => sized!(store, u32),
        (Operation::Store(_), _) => sized!(store, u64),
        (Operation::Atomic(Atomic::Add, _), Space::Shared) if bytes == 4 => {
            routine!(scalar, |step, frame, machine| add_to_shared(step, frame, machine))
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

#[inline(always)]
fn exact_chunk(step: &Step, frame: Frame, machine: &mut Machine, chunk: usize) -> Next {
    exact(step, frame, machine, chunk * CHUNK..(chunk + 1) * CHUNK)
}

/// Runs `quick` on each chunk with its mask, and [`exact`] on those that it declines.
#[inline(always)]
fn by_chunks(
    step: &Step,
    frame: Frame,
    machine: &mut Machine,
    quick: impl Fn(&Machine, usize, u16) -> bool,
) -> Next {
    let mask = frame.mask(step.operands[1]) & machine.all;
    for chunk in 0..CHUNKS {
        if !quick(machine, chunk, part(mask, chunk))
            && exact_chunk(step, frame, machine, chunk) == Next::LEAVE
        {
            return Next::LEAVE;
        }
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
        self.span.holds(address, bytes as u64).then(|| self.at(address))
    }

    #[inline(always)]
    fn at(self, address: u64) -> *mut u8 {
        self.origin.wrapping_add(address as usize) as *mut u8
    }
}

/// An address in shared memory as `u32`, or a global or generic one as `u64`.
trait Address: Lane + Ord + std::ops::BitOr<Output = Self> + std::ops::BitXor<Output = Self> {
    fn window(step: &Step, machine: &Machine) -> Window;

    /// Whether each lane's address is `stride` past the one before, wrapping.
    #[inline(always)]
    fn have_stride(addresses: &[Self; CHUNK], stride: usize) -> bool {
        let expected = |index| addresses[0].bits().wrapping_add((index * stride) as u64);
        let wrong: [Self; CHUNK] =
            each(|index| addresses[index] ^ Self::from_bits(expected(index)));
        wrong.into_iter().fold(Self::default(), Self::bitor) == Self::default()
    }

    /// Whether the window holds the access of every lane of the mask.
    #[inline(always)]
    fn are_inside(addresses: &[Self; CHUNK], mask: u16, window: Window, bytes: usize) -> bool {
        let Some(last) = window.span.bytes.checked_sub(bytes as u64) else { return false };
        let (last, active) = (Self::from_bits(last), spread(mask));
        let offset =
            |address: Self| Self::from_bits(address.bits().wrapping_sub(window.span.start));
        let outside: [bool; CHUNK] =
            each(|index| (active[index] != 0) & (offset(addresses[index]) > last));
        !outside.into_iter().fold(false, |any, outside| any | outside)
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
    let results: [Slot; WORDS] = std::array::from_fn(|row| step.detail.results[row]);
    by_chunks(
        step,
        frame,
        machine,
        #[inline(always)]
        |machine, chunk, mask| {
            let (window, addresses) =
                (A::window(step, machine), frame.chunk::<A>(step.operands[0], chunk));
            let read_lane = |index: usize, host: *mut u8| {
                let put =
                    |row: usize, word| frame.set_element(results[row], chunk * CHUNK + index, word);
                // SAFETY: each caller has found the bytes inside the window.
                unsafe { read_words(host, BYTES, put) }
            };
            let address = |index| frame.element::<A>(step.operands[0], chunk, index).bits();
            if mask != u16::MAX {
                if mask != 0 && !A::are_inside(&addresses, mask, window, BYTES) {
                    return false;
                }
                results.iter().for_each(|&result| frame.set_chunk(result, chunk, [0u32; CHUNK]));
                lanes_of(mask.into()).for_each(|index| read_lane(index, window.at(address(index))));
            } else if A::have_stride(&addresses, BYTES) {
                let Some(host) = window.find(addresses[0].bits(), CHUNK * BYTES) else {
                    return false;
                };
                let mut rows = [[0; CHUNK]; WORDS];
                for (index, offset) in (0..CHUNK).map(|index| index * BYTES).enumerate() {
                    // SAFETY: the window holds the bytes of the whole chunk.
                    unsafe {
                        read_words(host.add(offset), BYTES, |row, word| rows[row][index] = word)
                    }
                }
                results
                    .iter()
                    .zip(rows)
                    .for_each(|(&result, row)| frame.set_chunk(result, chunk, row));
            } else if A::have_stride(&addresses, 0) {
                let Some(host) = window.find(addresses[0].bits(), BYTES) else { return false };
                let put =
                    |row: usize, word: u32| frame.set_chunk(results[row], chunk, [word; CHUNK]);
                // SAFETY: the window holds the bytes.
                unsafe { read_words(host, BYTES, put) }
            } else if A::are_inside(&addresses, mask, window, BYTES) {
                (0..CHUNK).for_each(|index| read_lane(index, window.at(address(index))));
            } else {
                return false;
            }
            true
        },
    )
}

#[inline(always)]
fn store<A: Address, const BYTES: usize, const WORDS: usize>(
    step: &Step,
    frame: Frame,
    machine: &mut Machine,
) -> Next {
    let sources: [Slot; WORDS] = std::array::from_fn(|row| step.detail.operands[2 + row]);
    by_chunks(
        step,
        frame,
        machine,
        #[inline(always)]
        |machine, chunk, mask| {
            if mask == 0 {
                return true;
            }
            let (window, addresses) =
                (A::window(step, machine), frame.chunk::<A>(step.operands[0], chunk));
            if mask == u16::MAX && A::have_stride(&addresses, BYTES) {
                let Some(host) = window.find(addresses[0].bits(), CHUNK * BYTES) else {
                    return false;
                };
                let mut rows = [[0; CHUNK]; WORDS];
                rows.iter_mut()
                    .zip(sources)
                    .for_each(|(row, source)| *row = frame.chunk(source, chunk));
                for (index, offset) in (0..CHUNK).map(|index| index * BYTES).enumerate() {
                    // SAFETY: the window holds the bytes of the whole chunk, and allows this store.
                    unsafe { write_words(host.add(offset), BYTES, |row| rows[row][index]) }
                }
            } else if A::are_inside(&addresses, mask, window, BYTES) {
                for index in lanes_of(mask.into()) {
                    let host = window.at(frame.element::<A>(step.operands[0], chunk, index).bits());
                    // SAFETY: the window holds the lane's bytes, and allows this store.
                    unsafe {
                        write_words(host, BYTES, |row| frame.element(sources[row], chunk, index))
                    }
                }
            } else {
                return false;
            }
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
    by_chunks(
        step,
        frame,
        machine,
        #[inline(always)]
        |machine, chunk, mask| {
            let (host, row_length) = (machine.wave.private, machine.wave_size());
            let window = Window {
                span: Span { start: 0, bytes: machine.context.private_bytes.into() },
                origin: host as usize,
            };
            let (addresses, active) = (frame.chunk::<u32>(step.operands[0], chunk), spread(mask));
            let address = |index: usize| frame.element::<u32>(step.operands[0], chunk, index);
            let word = |address: u32, row: usize, index: usize| {
                let row = address as usize / 4 + row;
                host.cast::<u32>().wrapping_add(row * row_length + chunk * CHUNK + index)
            };
            let only_active = |lanes: [u32; CHUNK], others: [u32; CHUNK]| -> [u32; CHUNK] {
                each(|index| if active[index] != 0 { lanes[index] } else { others[index] })
            };
            let first = address(mask.trailing_zeros() as usize);
            let addresses = only_active(addresses, [first; CHUNK]);
            let is_aligned = addresses.into_iter().fold(0, |all, address| all | address) % 4 == 0;
            if mask != 0
                && !(is_aligned && u32::are_inside(&addresses, mask, window, 4 * slots.len()))
            {
                return false;
            }
            let is_row = mask != 0 && u32::have_stride(&addresses, 0);
            for (row, &slot) in slots.iter().enumerate() {
                let lanes = word(first, row, 0).cast::<[u32; CHUNK]>();
                // SAFETY: the words of the active lanes are inside the wave's own private memory, and
                // a chunk that has an active lane is inside the wave.
                unsafe {
                    match (loads, is_row) {
                        (true, true) => {
                            frame.set_chunk(slot, chunk, only_active(*lanes, [0; CHUNK]))
                        }
                        (false, true) => *lanes = only_active(frame.chunk(slot, chunk), *lanes),
                        (true, false) => {
                            frame.set_chunk(slot, chunk, [0u32; CHUNK]);
                            for index in lanes_of(mask.into()) {
                                let loaded = *word(address(index), row, index);
                                frame.set_element(slot, chunk * CHUNK + index, loaded);
                            }
                        }
                        (false, false) => lanes_of(mask.into()).for_each(|index| {
                            *word(address(index), row, index) = frame.element(slot, chunk, index);
                        }),
                    }
                }
            }
            true
        },
    )
}

#[inline(always)]
fn add_to_shared(step: &Step, frame: Frame, machine: &mut Machine) -> Next {
    let ([addresses, _, addends, _], result) = (step.operands, step.result);
    by_chunks(
        step,
        frame,
        machine,
        #[inline(always)]
        |machine, chunk, mask| {
            let window = u32::window(step, machine);
            let (all, active) = (frame.chunk::<u32>(addresses, chunk), spread(mask));
            let odd: [bool; CHUNK] = each(|index| (active[index] != 0) & (all[index] % 4 != 0));
            if odd.into_iter().fold(false, |any, odd| any | odd)
                || !u32::are_inside(&all, mask, window, 4)
            {
                return false;
            }
            frame.set_chunk(result, chunk, [0u32; CHUNK]);
            for index in lanes_of(mask.into()) {
                let word =
                    window.at(frame.element::<u32>(addresses, chunk, index).into()).cast::<u32>();
                // SAFETY: the word is aligned and inside the block's memory, which no other thread uses.
                let old = unsafe {
                    word.replace((*word).wrapping_add(frame.element(addends, chunk, index)))
                };
                frame.set_element(result, chunk * CHUNK + index, old);
            }
            true
        },
    )
}
