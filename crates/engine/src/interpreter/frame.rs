//! How values lie in a wave's frame.
//!
//! Every wave has 64 lanes here, and a narrower one ignores the rest. They are worked on in chunks.
//! A uniform number fills one chunk, which stands for all, so that no routine needs a variant for
//! uniform operands. A boolean is a 64-bit mask, with all bits alike if it is uniform.

use std::convert::identity;
use std::ops::Range;
use wavelift_ir::Type;

pub(super) const LANES: usize = 64;
pub(super) const CHUNK: usize = 16;
pub(super) const CHUNKS: usize = LANES / CHUNK;

/// The place of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub offset: u32,
    /// The bytes from one chunk to the next.
    stride: u16,
    pub ty: Type,
    pub per_lane: bool,
}

impl Slot {
    /// Stands where a step has no operand or result.
    pub const NONE: Self = Self::new(0, Type::Bool, false);

    /// Room for any value, which no value has.
    pub const SPARE: Self = Self::new(0, Type::I64, true);
    /// Each lane's bit in its chunk's mask. They lie in the frame so that the compiler cannot see
    /// them, or it treats each lane in its own way and makes no vector code.
    const BITS: Self = Self::new(Self::SPARE.end(), Type::I32, false);
    /// Where the slots of values start.
    pub const FIRST_OFFSET: u32 = Self::BITS.end();

    const fn end(self) -> u32 {
        self.offset + self.bytes() as u32
    }

    pub const fn new(offset: u32, ty: Type, per_lane: bool) -> Self {
        let stride = if per_lane { CHUNK as u16 * (ty.bits() / 8) as u16 } else { 0 };
        Self { offset, stride, ty, per_lane }
    }

    pub const fn bytes(self) -> usize {
        match self.ty {
            Type::Bool => size_of::<u64>(),
            ty => ty.bits() as usize / 8 * if self.per_lane { LANES } else { CHUNK },
        }
    }
}

/// A wave's frame.
#[derive(Clone, Copy)]
pub(super) struct Frame(*mut u8);

impl Frame {
    /// # Safety
    ///
    /// The bytes must be aligned to 64 and be this thread's alone. Each slot that the frame is
    /// given must lie inside them, and be read and written as what it holds.
    #[inline(always)]
    pub unsafe fn new(start: *mut u8) -> Self {
        Self(start)
    }

    #[inline(always)]
    fn get<T: Copy>(self, slot: Slot, offset: usize) -> T {
        // SAFETY: the promise of `new`.
        unsafe { self.0.add(slot.offset as usize + offset).cast::<T>().read() }
    }

    #[inline(always)]
    fn put<T: Copy>(self, slot: Slot, offset: usize, value: T) {
        // SAFETY: the promise of `new`.
        unsafe { self.0.add(slot.offset as usize + offset).cast::<T>().write(value) }
    }

    /// Sets what every frame has.
    pub fn furnish(self) {
        self.set_chunk(Slot::BITS, 0, each(|index| 1u32 << index));
    }

    /// Whether a mask has each lane of a chunk.
    #[inline(always)]
    pub fn spread(self, mask: u16) -> [bool; CHUNK] {
        let bits = self.chunk::<u32>(Slot::BITS, 0);
        each(|index| u32::from(mask) & bits[index] != 0)
    }

    #[inline(always)]
    pub fn mask(self, slot: Slot) -> u64 {
        self.get(slot, 0)
    }

    #[inline(always)]
    pub fn set_mask(self, slot: Slot, mask: u64) {
        self.put(slot, 0, mask);
    }

    /// One of the [`CHUNKS`] of a number.
    #[inline(always)]
    pub fn chunk<T: Lane>(self, slot: Slot, chunk: usize) -> [T; CHUNK] {
        // SAFETY: the promise of `new`.
        unsafe { self.chunk_address(slot, chunk).read() }
    }

    #[inline(always)]
    pub fn chunk_address<T: Lane>(self, slot: Slot, chunk: usize) -> *const [T; CHUNK] {
        self.0.wrapping_add(slot.offset as usize + chunk % CHUNKS * usize::from(slot.stride)).cast()
    }

    /// Sets a chunk of a per-lane number, or chunk 0 of a uniform one.
    #[inline(always)]
    pub fn set_chunk<T: Lane>(self, slot: Slot, chunk: usize, lanes: [T; CHUNK]) {
        self.put(slot, chunk % CHUNKS * size_of_val(&lanes), lanes);
    }

    /// One lane of a number.
    #[inline(always)]
    pub fn element<T: Lane>(self, slot: Slot, lane: usize) -> T {
        let distinct = if slot.per_lane { LANES } else { 1 };
        self.get(slot, (lane & (distinct - 1)) * size_of::<T>())
    }

    /// Sets one lane of a per-lane number.
    #[inline(always)]
    pub fn set_element<T: Lane>(self, slot: Slot, lane: usize, value: T) {
        self.put(slot, lane % LANES * size_of::<T>(), value);
    }

    /// The bits of any value in one lane.
    #[inline]
    pub fn lane(self, slot: Slot, lane: usize) -> u64 {
        match slot.ty.bits() {
            1 => self.mask(slot) >> lane & 1,
            32 => self.element::<u32>(slot, lane).into(),
            _ => self.element(slot, lane),
        }
    }

    /// Sets any uniform value.
    #[inline]
    pub fn set_uniform(self, slot: Slot, bits: u64) {
        match slot.ty.bits() {
            1 => bool::set_uniform(self, slot, bits),
            32 => u32::set_uniform(self, slot, bits),
            _ => u64::set_uniform(self, slot, bits),
        }
    }

    /// Sets some lanes of any value, each right after asking for its bits.
    #[inline]
    pub fn set_lanes(self, slot: Slot, lanes: Range<usize>, mut bits: impl FnMut(usize) -> u64) {
        if !slot.per_lane {
            return self.set_uniform(slot, bits(0));
        }
        for lane in lanes {
            let bits = bits(lane);
            match slot.ty.bits() {
                1 => self.set_mask(slot, self.mask(slot) & !(1 << lane) | bits << lane),
                32 => self.set_element(slot, lane, bits as u32),
                _ => self.set_element(slot, lane, bits),
            }
        }
    }
}

/// A chunk's part of a mask.
#[inline(always)]
pub(super) fn part(mask: u64, chunk: usize) -> u16 {
    (mask >> (chunk * CHUNK)) as u16
}

/// The mask of the lanes of a chunk in which something holds.
#[inline(always)]
pub(super) fn mask_of(mut holds: impl FnMut(usize) -> bool) -> u16 {
    let bytes: [i8; CHUNK] = each(|index| -i8::from(holds(index)));
    cfg_select! {
        // No loop that the compiler knows turns into this instruction.
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
            // SAFETY: every x86-64 host has these instructions, and the array has 16 bytes.
            unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u16 }
        }
        _ => { (0..CHUNK).fold(0, |mask, index| mask | bytes[index] as u16 & 1 << index) }
    }
}

/// A chunk from its lanes. Unlike `array::from_fn`, it is always built for the caller's vector
/// unit.
#[inline(always)]
pub(super) fn each<T: Copy + Default>(mut lane: impl FnMut(usize) -> T) -> [T; CHUNK] {
    let mut lanes = [T::default(); CHUNK];
    for (index, place) in lanes.iter_mut().enumerate() {
        *place = lane(index);
    }
    lanes
}

/// A Rust type that stands for a type of the IR, or `()` for an operand that is not there.
pub(super) trait Lane: Copy + Default {
    const TYPE: Option<Type>;
    /// What a chunk holds in registers, for each lane.
    type Held: Lane;

    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
    fn read(frame: Frame, slot: Slot, chunk: usize) -> [Self::Held; CHUNK];

    #[inline(always)]
    fn uniform(frame: Frame, slot: Slot) -> u64 {
        frame.get::<Self>(slot, 0).bits()
    }

    #[inline(always)]
    fn set_uniform(frame: Frame, slot: Slot, bits: u64) {
        frame.set_chunk(slot, 0, [Self::from_bits(bits); CHUNK]);
    }
}

macro_rules! numbers {
    ($($number:ty: $ty:ident, $from_bits:expr, $to_bits:expr;)*) => {$(
        impl Lane for $number {
            const TYPE: Option<Type> = Some(Type::$ty);
            type Held = Self;

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from_bits(bits as _)
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                $to_bits(self).into()
            }

            #[inline(always)]
            fn read(frame: Frame, slot: Slot, chunk: usize) -> [Self; CHUNK] {
                frame.chunk(slot, chunk)
            }
        }
    )*};
}

numbers! {
    u32: I32, identity, identity;
    u64: I64, identity, identity;
    f32: F32, f32::from_bits, f32::to_bits;
    f64: F64, f64::from_bits, f64::to_bits;
}

impl Lane for bool {
    const TYPE: Option<Type> = Some(Type::Bool);
    type Held = u32;

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        bits != 0
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.into()
    }

    #[inline(always)]
    fn read(frame: Frame, slot: Slot, chunk: usize) -> [u32; CHUNK] {
        let lanes = frame.spread(part(frame.mask(slot), chunk));
        each(|index| lanes[index].into())
    }

    #[inline(always)]
    fn uniform(frame: Frame, slot: Slot) -> u64 {
        frame.mask(slot) & 1
    }

    #[inline(always)]
    fn set_uniform(frame: Frame, slot: Slot, bits: u64) {
        frame.set_mask(slot, bits.wrapping_neg());
    }
}

impl Lane for () {
    const TYPE: Option<Type> = None;
    type Held = ();

    #[inline(always)]
    fn from_bits(_: u64) {}

    #[inline(always)]
    fn bits(self) -> u64 {
        0
    }

    #[inline(always)]
    fn read(_: Frame, _: Slot, _: usize) -> [(); CHUNK] {
        [(); CHUNK]
    }
}
