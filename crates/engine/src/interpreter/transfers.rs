//! The quick ways of making ordinary accesses.

use super::access::exact;
use super::frame::{CHUNK, Frame, Lane, Slot, each, mask_of};
use super::runs::is_run;
use super::step::{Machine, Next, Step};
use crate::memory::{Span, read_words, write_words};
use std::marker::PhantomData;
use wavelift_ir::Ordering;

/// One kind of access. Each way of making it says whether it could, and does nothing if not.
pub(super) trait Transfer<'a> {
    fn new(step: &'a Step, machine: &Machine) -> Self;

    /// The access of a chunk's lanes, with their mask. On x86, only routines for AVX2 may call
    /// this.
    fn chunk(&self, frame: Frame, chunk: usize, mask: u16) -> bool;

    /// The access of an active lane.
    fn lane(&self, frame: Frame, lane: usize) -> bool;
}

/// The addresses that a step is known to be allowed, and where they lie in the host.
#[derive(Clone, Copy)]
pub(super) struct Window {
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

/// The type of an address: `u32` in shared or private memory, and `u64` in the other spaces.
pub(super) trait Address: Lane + Into<u64> {
    /// That of shared memory, or of the step's site.
    fn window(step: &Step, machine: &Machine) -> Window;
}

/// The addresses of a step's lanes.
#[derive(Clone, Copy)]
struct Addresses<A> {
    operand: Slot,
    displacement: i32,
    ty: PhantomData<A>,
}

impl<A: Address> Addresses<A> {
    #[inline(always)]
    fn of(step: &Step) -> Self {
        Self { operand: step.operands[0], displacement: step.numbers[1], ty: PhantomData }
    }

    #[inline(always)]
    fn displaced(self, operand: A) -> A {
        A::from_bits(operand.bits().wrapping_add_signed(self.displacement.into()))
    }

    #[inline(always)]
    fn lane(self, frame: Frame, lane: usize) -> u64 {
        self.displaced(frame.element(self.operand, lane)).into()
    }

    /// The first of a chunk, if each of the others is `stride` past the one before.
    #[inline(always)]
    fn run(self, frame: Frame, chunk: usize, stride: usize) -> Option<u64> {
        // SAFETY: the frame does not change meanwhile, and only `Transfer::chunk` comes here.
        unsafe {
            let operands = &*frame.chunk_address::<A>(self.operand, chunk);
            is_run(operands, stride as u32).then(|| self.displaced(operands[0]).into())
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

#[inline(always)]
pub(super) fn load_uniform<A: Address>(step: &Step, frame: Frame, machine: &mut Machine) -> Next {
    let bytes = step.detail.operation.access().map_or(0, |access| access.bytes.into());
    match A::window(step, machine).find(Addresses::<A>::of(step).lane(frame, 0), bytes) {
        Some(host) if frame.mask(step.operands[1]) != 0 => {
            let results = &step.detail.results[..];
            let put = |row: usize, word: u32| u32::set_uniform(frame, results[row], word.into());
            // SAFETY: the window holds the bytes.
            unsafe { read_words(host, bytes, put) };
            Next::FOLLOWING
        }
        _ => exact(step, frame, machine, 0..1),
    }
}

pub(super) struct Load<A, const BYTES: usize, const WORDS: usize> {
    window: Window,
    results: [Slot; WORDS],
    /// A copy of many lanes does not promise to read each lane's 64 bits at once.
    may_copy: bool,
    addresses: Addresses<A>,
}

impl<A: Address, const BYTES: usize, const WORDS: usize> Transfer<'_> for Load<A, BYTES, WORDS> {
    #[inline(always)]
    fn new(step: &Step, machine: &Machine) -> Self {
        let result = |row| if WORDS == 1 { step.result } else { step.detail.results[row] };
        let is_plain =
            || step.detail.operation.access().is_some_and(|it| it.ordering == Ordering::Plain);
        let (results, may_copy) = (std::array::from_fn(result), BYTES <= 4 || is_plain());
        Self { window: A::window(step, machine), results, may_copy, addresses: Addresses::of(step) }
    }

    #[inline(always)]
    fn chunk(&self, frame: Frame, chunk: usize, mask: u16) -> bool {
        let Self { window, results, .. } = *self;
        if mask != u16::MAX {
            false
        } else if let Some(first) = self.addresses.run(frame, chunk, BYTES)
            && let Some(host) = window.find(first, CHUNK * BYTES).filter(|_| self.may_copy)
        {
            // SAFETY: the window holds the bytes of the whole chunk.
            let lanes = unsafe { host.cast::<[[u8; BYTES]; CHUNK]>().read() };
            for (row, &result) in results.iter().enumerate() {
                frame.set_chunk(result, chunk, each(|index| word_of(&lanes[index], row)));
            }
            // Without this, the compiler merges the stores of both cases, word by word.
            std::hint::black_box(());
            true
        } else if let Some(first) = self.addresses.run(frame, chunk, 0)
            && let Some(host) = window.find(first, BYTES)
        {
            let put = |row: usize, word: u32| frame.set_chunk(results[row], chunk, [word; CHUNK]);
            // SAFETY: the window holds the bytes.
            unsafe { read_words(host, BYTES, put) };
            true
        } else {
            false
        }
    }

    #[inline(always)]
    fn lane(&self, frame: Frame, lane: usize) -> bool {
        let Some(host) = self.window.find(self.addresses.lane(frame, lane), BYTES) else {
            return false;
        };
        let put = |row: usize, word: u32| frame.set_element(self.results[row], lane, word);
        // SAFETY: the window holds the bytes.
        unsafe { read_words(host, BYTES, put) };
        true
    }
}

/// One word of a lane's bytes, with zeros past their end.
#[inline(always)]
fn word_of<const BYTES: usize>(bytes: &[u8; BYTES], row: usize) -> u32 {
    let (mut word, count) = ([0; 4], BYTES.min(4));
    word[..count].copy_from_slice(&bytes[4 * row..][..count]);
    u32::from_le_bytes(word)
}

pub(super) struct Store<A, const BYTES: usize, const WORDS: usize> {
    window: Window,
    sources: [Slot; WORDS],
    addresses: Addresses<A>,
}

impl<A: Address, const BYTES: usize, const WORDS: usize> Transfer<'_> for Store<A, BYTES, WORDS> {
    #[inline(always)]
    fn new(step: &Step, machine: &Machine) -> Self {
        let operands = if WORDS <= 2 { &step.operands[..] } else { &step.detail.operands[..] };
        let sources = std::array::from_fn(|row| operands[2 + row]);
        Self { window: A::window(step, machine), sources, addresses: Addresses::of(step) }
    }

    #[inline(always)]
    fn chunk(&self, frame: Frame, chunk: usize, mask: u16) -> bool {
        // Only a lane's own store promises to write its 64 bits at once.
        if mask == u16::MAX
            && BYTES <= 4
            && let Some(first) = self.addresses.run(frame, chunk, BYTES)
            && let Some(host) = self.window.find(first, CHUNK * BYTES)
        {
            for (index, word) in frame.chunk::<u32>(self.sources[0], chunk).into_iter().enumerate()
            {
                // SAFETY: the window holds the bytes of the whole chunk, and allows this store.
                unsafe { write_words(host.add(index * BYTES), BYTES, |_| word) };
            }
            return true;
        }
        mask == 0
    }

    #[inline(always)]
    fn lane(&self, frame: Frame, lane: usize) -> bool {
        let Some(host) = self.window.find(self.addresses.lane(frame, lane), BYTES) else {
            return false;
        };
        // SAFETY: the window holds the bytes, and allows this store.
        unsafe { write_words(host, BYTES, |row| frame.element(self.sources[row], lane)) };
        true
    }
}

/// A load or store of whole words of private memory. Most are at one address in every lane, where
/// each word is a row.
pub(super) struct PrivateWords<'a> {
    addresses: Addresses<u32>,
    slots: &'a [Slot],
    origin: *mut u32,
    row_length: usize,
    span: Span,
    loads: bool,
}

impl PrivateWords<'_> {
    /// The host's address of each of a lane's words with its slot, if all are inside.
    #[inline(always)]
    fn find(&self, address: u64, lane: usize) -> Option<impl Iterator<Item = (*mut u32, Slot)>> {
        let word = move |row| self.origin.wrapping_add(row * self.row_length + lane);
        (address.is_multiple_of(4) && self.span.holds(address, 4 * self.slots.len() as u64))
            .then(|| (address as usize / 4..).map(word).zip(self.slots.iter().copied()))
    }
}

impl<'a> Transfer<'a> for PrivateWords<'a> {
    #[inline(always)]
    fn new(step: &'a Step, machine: &Machine) -> Self {
        let loads = !step.detail.results.is_empty();
        Self {
            addresses: Addresses::of(step),
            slots: if loads { &step.detail.results } else { &step.detail.operands[2..] },
            origin: machine.wave.private.cast(),
            row_length: machine.wave_size(),
            span: Span { start: 0, bytes: machine.context.private_bytes.into() },
            loads,
        }
    }

    #[inline(always)]
    fn chunk(&self, frame: Frame, chunk: usize, mask: u16) -> bool {
        let first = self.addresses.run(frame, chunk, 0).filter(|_| mask != 0);
        let Some(words) = first.and_then(|first| self.find(first, chunk * CHUNK)) else {
            return false;
        };
        let active = frame.spread(mask);
        let blend = |new: [u32; CHUNK], old: [u32; CHUNK]| {
            each(|at| if active[at] { new[at] } else { old[at] })
        };
        for (word, slot) in words {
            // SAFETY: the row is inside the wave's own memory, and a chunk that has an active lane
            // is inside the wave.
            let row = unsafe { &mut *word.cast::<[u32; CHUNK]>() };
            match self.loads {
                true => frame.set_chunk(slot, chunk, blend(*row, [0; CHUNK])),
                false => *row = blend(frame.chunk(slot, chunk), *row),
            }
        }
        true
    }

    #[inline(always)]
    fn lane(&self, frame: Frame, lane: usize) -> bool {
        let Some(words) = self.find(self.addresses.lane(frame, lane), lane) else { return false };
        for (word, slot) in words {
            // SAFETY: the word is inside the wave's own memory.
            let word = unsafe { &mut *word };
            match self.loads {
                true => frame.set_element(slot, lane, *word),
                false => *word = frame.element(slot, lane),
            }
        }
        true
    }
}

/// An atomic sum of words in shared memory, which no other thread uses.
pub(super) struct AddToShared {
    window: Window,
    addresses: Addresses<u32>,
    addends: Slot,
    result: Slot,
}

impl AddToShared {
    /// # Safety
    ///
    /// The word must be aligned and inside the window.
    #[inline(always)]
    unsafe fn add(&self, address: u32, addend: u32) -> u32 {
        // SAFETY: the caller's promise.
        let word = unsafe { &mut *((self.window.origin + address as usize) as *mut u32) };
        std::mem::replace(word, word.wrapping_add(addend))
    }

    /// A rotation makes a large number of an address that is not aligned.
    #[inline(always)]
    fn allows(&self, address: u32) -> bool {
        address.rotate_right(2) < self.window.span.bytes as u32 / 4
    }
}

impl Transfer<'_> for AddToShared {
    #[inline(always)]
    fn new(step: &Step, machine: &Machine) -> Self {
        let (window, addresses) = (u32::window(step, machine), Addresses::of(step));
        Self { window, addresses, addends: step.operands[2], result: step.result }
    }

    #[inline(always)]
    fn chunk(&self, frame: Frame, chunk: usize, mask: u16) -> bool {
        let Self { addresses, addends, result, .. } = *self;
        let lanes = frame.chunk::<u32>(addresses.operand, chunk);
        if mask & mask_of(|at| self.allows(addresses.displaced(lanes[at]))) != u16::MAX {
            return false;
        }
        let [operands, addends] =
            [addresses.operand, addends].map(|slot| frame.chunk_address::<u32>(slot, chunk));
        for at in 0..CHUNK {
            // SAFETY: every address was allowed. The reads are of the frame, and are volatile since
            // that is cheaper than taking vectors apart.
            let old = unsafe {
                let [operand, addend] =
                    [operands, addends].map(|lanes| lanes.cast::<u32>().add(at).read_volatile());
                self.add(addresses.displaced(operand), addend)
            };
            frame.set_element(result, chunk * CHUNK + at, old);
        }
        true
    }

    #[inline(always)]
    fn lane(&self, frame: Frame, lane: usize) -> bool {
        let address = self.addresses.lane(frame, lane) as u32;
        if self.allows(address) {
            // SAFETY: the address is allowed.
            let old = unsafe { self.add(address, frame.element(self.addends, lane)) };
            frame.set_element(self.result, lane, old);
        }
        self.allows(address)
    }
}
