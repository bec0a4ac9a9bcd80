//! The routines of pure operations.
//!
//! Each is [`evaluate::pure`] with the operation and the types fixed, in a loop that the compiler
//! turns into vector code. What has no such routine goes through [`exact`].

use super::frame::{CHUNK, CHUNKS, Frame, Lane, Slot, each, mask_of};
use super::step::{Machine, Routine, Step, routine};
use wavelift_ir::float::Format;
use wavelift_ir::{FloatCondition, FloatMode, IntCondition, Pure, Rounding, Type, evaluate};

/// The operands of an operation without its mode, which `()` fills up to three, and its result.
trait Signature {
    type A: Lane;
    type B: Lane;
    type C: Lane;
    type Result: Lane;
    const PURE: Pure;
    const HAS_MODE: bool = Self::PURE.has_mode();
    const FIRST: Type = Self::A::TYPE.unwrap();
    const COUNT: usize = 1 + Self::B::TYPE.is_some() as usize + Self::C::TYPE.is_some() as usize;

    /// One lane's result, to nearest and with denormals.
    ///
    /// It is not inlined by force, so that the compiler cuts it down before it makes copies.
    #[inline]
    fn lane(a: u64, b: u64, c: u64) -> u64 {
        let mut operands = [a, b, c, 0];
        operands[Self::COUNT] = FloatMode::IEEE.bits().into();
        let count = Self::COUNT + usize::from(Self::HAS_MODE);
        evaluate::pure(Self::PURE, Self::FIRST, &operands[..count])
    }
}

/// The routines of one operation on one set of types.
struct Entry {
    pure: Pure,
    first: Type,
    result: Type,
    uniform: Routine,
    per_lane: Routine,
}

macro_rules! entries {
    ($(($a:ty, $b:ty, $c:ty) -> $result:ty: $($pure:expr),+;)*) => {
        &[$($({
            struct It;
            impl Signature for It {
                type A = $a;
                type B = $b;
                type C = $c;
                type Result = $result;
                const PURE: Pure = $pure;
            }
            Entry {
                pure: It::PURE,
                first: It::FIRST,
                result: <$result>::TYPE.unwrap(),
                uniform: routine!(
                    |step, frame, machine| uniform::<It>(step, frame, machine),
                    else EXACT
                ),
                per_lane: routine!(
                    |step, frame, machine| per_lane::<It>(step, frame, machine),
                    else EXACT
                ),
            }
        },)+)*]
    };
}

static ENTRIES: &[Entry] = {
    use {FloatCondition as Is, IntCondition::*, Pure::*, Rounding::*, Type::*};
    entries! {
        (u32, u32, ()) -> u32: Add, Subtract, Multiply, SignedMultiplyHigh, UnsignedMultiplyHigh,
            SignedMinimum, SignedMaximum, UnsignedMinimum, UnsignedMaximum, And, Or, Xor,
            ShiftLeft, UnsignedShiftRight, SignedShiftRight;
        (u32, (), ()) -> u32: Not, CountOnes, LeadingZeros, TrailingZeros, ReverseBits;
        (u32, u32, bool) -> u32: AddWithCarry, SubtractWithBorrow;
        (u32, u32, bool) -> bool: Carry, Borrow;
        (u32, u32, ()) -> bool: Compare(Equal), Compare(NotEqual), Compare(SignedLess),
            Compare(SignedLessEqual), Compare(UnsignedLess), Compare(UnsignedLessEqual);
        (u64, u64, ()) -> u64: Add, Subtract, Multiply, And, Or, Xor;
        (u64, u32, ()) -> u64: ShiftLeft, UnsignedShiftRight, SignedShiftRight;
        (u64, (), ()) -> u64: Not;
        (u64, u64, ()) -> bool: Compare(Equal), Compare(NotEqual), Compare(SignedLess),
            Compare(SignedLessEqual), Compare(UnsignedLess), Compare(UnsignedLessEqual);
        (u32, u32, ()) -> u64: Pack;
        (u64, (), ()) -> u32: Low, High, CountOnes, LeadingZeros, TrailingZeros;
        (u32, (), ()) -> u64: SignExtend, ZeroExtend;
        (bool, u32, u32) -> u32: Select;
        (bool, u64, u64) -> u64: Select;

        (f32, (), ()) -> u32: ToBits, ToSigned(I32), ToUnsigned(I32);
        (f32, (), ()) -> f32: Negate, Absolute, Flush, SquareRoot, RoundToWhole(NearestEven),
            RoundToWhole(Up), RoundToWhole(Down), RoundToWhole(TowardZero);
        (f32, f32, ()) -> f32: FloatAdd, FloatSubtract, FloatMultiply, FloatDivide, FloatMinimum,
            FloatMaximum;
        (f32, f32, f32) -> f32: FusedMultiplyAdd;
        (f32, f32, ()) -> bool: FloatCompare(Is::Equal), FloatCompare(Is::LessOrGreater),
            FloatCompare(Is::Less), FloatCompare(Is::LessEqual), FloatCompare(Is::Ordered);
        (u32, (), ()) -> f32: FromSigned(F32), FromUnsigned(F32);
        (f32, (), ()) -> f64: Resize;

        (f64, (), ()) -> u64: ToBits;
        (f64, (), ()) -> u32: ToSigned(I32), ToUnsigned(I32);
        (f64, (), ()) -> f64: Negate, Absolute, Flush, SquareRoot, RoundToWhole(NearestEven),
            RoundToWhole(Up), RoundToWhole(Down), RoundToWhole(TowardZero);
        (f64, f64, ()) -> f64: FloatAdd, FloatSubtract, FloatMultiply, FloatDivide, FloatMinimum,
            FloatMaximum;
        (f64, f64, f64) -> f64: FusedMultiplyAdd;
        (f64, f64, ()) -> bool: FloatCompare(Is::Equal), FloatCompare(Is::LessOrGreater),
            FloatCompare(Is::Less), FloatCompare(Is::LessEqual), FloatCompare(Is::Ordered);
        (u32, (), ()) -> f64: FromSigned(F64), FromUnsigned(F64);
        (f64, (), ()) -> f32: Resize;
    }
};

/// The routine of an operation whose first operand has the type `first`.
pub(super) fn routine(pure: Pure, first: Type, result: Slot) -> Routine {
    macro_rules! logic {
        (|$a:pat_param, $b:pat_param, $c:pat_param| $mask:expr) => {
            routine!(scalar, |step, frame, _| {
                let mask = |index: usize| frame.mask(step.operands[index]);
                let ($a, $b, $c) = (mask(0), mask(1), mask(2));
                frame.set_mask(step.result, $mask)
            })
        };
    }
    let ty = match (pure, result.ty) {
        (Pure::And, Type::Bool) => return logic!(|a, b, _| a & b),
        (Pure::Or, Type::Bool) => return logic!(|a, b, _| a | b),
        (Pure::Xor, Type::Bool) => return logic!(|a, b, _| a ^ b),
        (Pure::Not, Type::Bool) => return logic!(|a, _, _| !a),
        (Pure::Select, Type::Bool) => return logic!(|mask, a, b| mask & a | !mask & b),
        (Pure::FromBits, _) => return copy(result),
        (Pure::Select, ty) if ty.is_float() => ty.reinterpreted(),
        (_, ty) => ty,
    };
    match ENTRIES.iter().find(|it| it.pure == pure && it.first == first && it.result == ty) {
        Some(entry) if result.per_lane => entry.per_lane,
        Some(entry) => entry.uniform,
        None => EXACT,
    }
}

/// The routine that copies a value, which may be uniform, to a slot like this one.
pub(super) fn copy(to: Slot) -> Routine {
    #[inline(always)]
    fn chunks<T: Lane, const COUNT: usize>(step: &Step, frame: Frame) {
        let (to, from) = (step.result, step.operands[0]);
        for chunk in 0..COUNT {
            frame.set_chunk(to, chunk, frame.chunk::<T>(from, chunk));
        }
    }
    match (to.ty.bits(), to.per_lane) {
        (1, _) => routine!(scalar, |step, frame, _| {
            frame.set_mask(step.result, frame.mask(step.operands[0]))
        }),
        (32, false) => routine!(|step, frame, _| chunks::<u32, 1>(step, frame)),
        (32, true) => routine!(|step, frame, _| chunks::<u32, CHUNKS>(step, frame)),
        (_, false) => routine!(|step, frame, _| chunks::<u64, 1>(step, frame)),
        (_, true) => routine!(|step, frame, _| chunks::<u64, CHUNKS>(step, frame)),
    }
}

const EXACT: Routine = routine!(scalar, |step, frame, machine| exact(step, frame, machine, 0));

/// Any operation in any mode, one lane at a time from `first_lane` on.
#[inline(never)]
fn exact(step: &Step, frame: Frame, machine: &Machine, first_lane: usize) {
    let (wavelift_ir::Operation::Pure(pure), slots) =
        (step.detail.operation, &step.detail.operands)
    else {
        unreachable!("only arithmetic is lowered to this routine")
    };
    let mut operands = [0; Pure::MOST_OPERANDS];
    frame.set_lanes(step.result, first_lane..machine.wave_size(), |lane| {
        operands.iter_mut().zip(slots).for_each(|(bits, &slot)| *bits = frame.lane(slot, lane));
        evaluate::pure(pure, step.operands[0].ty, &operands[..slots.len()])
    });
}

const IEEE: u32 = FloatMode::IEEE.bits();
const FLUSH: u32 = FloatMode::FLUSH.bits();
const FLUSH_OUTPUT: u32 = super::denormals::FLUSH_OUTPUT.bits();

#[inline(always)]
fn mode<S: Signature>(step: &Step, frame: Frame) -> u32 {
    match S::HAS_MODE {
        true => u32::uniform(frame, step.operands[S::COUNT]) as u32,
        false => IEEE,
    }
}

#[inline(always)]
fn uniform<S: Signature>(step: &Step, frame: Frame, machine: &Machine) {
    if mode::<S>(step, frame) != IEEE {
        return exact(step, frame, machine, 0);
    }
    let [a, b, c, _] = step.operands;
    let bits = S::lane(S::A::uniform(frame, a), S::B::uniform(frame, b), S::C::uniform(frame, c));
    S::Result::set_uniform(frame, step.result, bits);
}

#[inline(always)]
fn per_lane<S: Signature>(step: &Step, frame: Frame, machine: &Machine) {
    if const { !S::HAS_MODE } {
        return chunks::<S, false, false>(step, frame, machine);
    }
    match mode::<S>(step, frame) {
        IEEE => chunks::<S, false, false>(step, frame, machine),
        FLUSH_OUTPUT => chunks::<S, false, true>(step, frame, machine),
        FLUSH => chunks::<S, true, true>(step, frame, machine),
        _ => exact(step, frame, machine, 0),
    }
}

/// The value, or a zero if it is a denormal float and `FLUSHES`.
#[inline(always)]
fn flushed<T: Lane, const FLUSHES: bool>(value: T) -> T {
    match T::TYPE {
        Some(ty) if FLUSHES && ty.is_float() => T::from_bits(Format::of(ty).flush(value.bits())),
        _ => value,
    }
}

/// Whether a value is a float that is denormal, or the least normal one.
#[inline(always)]
fn is_nearly_tiny<T: Lane>(value: T) -> bool {
    // Doubling drops the sign. Adding the greatest integer then puts zero last, in signed order.
    match T::TYPE {
        Some(Type::F32) => {
            ((value.bits() as i32) << 1).wrapping_add(i32::MAX) < i32::MIN + (1 << 24)
        }
        Some(Type::F64) => {
            ((value.bits() as i64) << 1).wrapping_add(i64::MAX) < i64::MIN + (1 << 53)
        }
        _ => false,
    }
}

/// Whether a result may have been tiny before it was rounded to this, which only [`exact`] knows.
#[inline(always)]
fn may_be_tiny<S: Signature>(bits: u64) -> bool {
    use Pure::*;
    let format = Format::of(S::Result::TYPE.unwrap());
    matches!(S::PURE, FloatMultiply | FloatDivide | FusedMultiplyAdd | Resize)
        && bits & !format.sign() == format.least_normal()
}

/// A result may have the slot of an operand, so each chunk is read before it is written.
#[inline(always)]
fn chunks<S: Signature, const FLUSHES_INPUTS: bool, const FLUSHES_OUTPUT: bool>(
    step: &Step,
    frame: Frame,
    machine: &Machine,
) {
    let ([a, b, c, _], result) = (step.operands, step.result);
    let is_mask = S::Result::TYPE == Some(Type::Bool);
    let mut mask = 0;
    for chunk in 0..CHUNKS {
        let a = S::A::read(frame, a, chunk);
        let b = S::B::read(frame, b, chunk);
        let c = S::C::read(frame, c, chunk);
        let lanes: [<S::Result as Lane>::Held; CHUNK] = each(|index| {
            Lane::from_bits(S::lane(
                flushed::<_, FLUSHES_INPUTS>(a[index]).bits(),
                flushed::<_, FLUSHES_INPUTS>(b[index]).bits(),
                flushed::<_, FLUSHES_INPUTS>(c[index]).bits(),
            ))
        });
        if FLUSHES_OUTPUT && lanes.iter().fold(false, |any, &lane| any | is_nearly_tiny(lane)) {
            if lanes.iter().any(|lane| may_be_tiny::<S>(lane.bits())) {
                return exact(step, frame, machine, chunk * CHUNK);
            }
            frame.set_chunk(result, chunk, each(|index| flushed::<_, true>(lanes[index])));
            // Without this, the compiler flushes every chunk and then chooses.
            std::hint::black_box(());
        } else if is_mask {
            mask |= u64::from(mask_of(|index| lanes[index].bits() != 0)) << (chunk * CHUNK);
        } else {
            frame.set_chunk(result, chunk, lanes);
        }
    }
    if is_mask {
        frame.set_mask(result, mask);
    }
}
