//! What each pure and atomic operation means, on the bits of one lane.
//!
//! Constant folding, the interpreter and the slow paths of compiled code all come here. The
//! functions are inlined, so that a caller with a constant operation and type keeps only that arm.

use crate::float::{Exact, Format};
use crate::{Atomic, FloatCondition, FloatMode, IntCondition, Pure, Rounding, Type};
use half::f16;

/// The one spelling of a value: no bits past the type's width, and the one NaN.
#[inline(always)]
pub fn normalise(ty: Type, bits: u64) -> u64 {
    let format = Format::of(ty);
    if ty.is_float() && format.is_nan(bits) { format.nan() } else { bits & ty.ones() }
}

/// The result of `pure`, whose first operand has the type `ty`.
///
/// Operands have no bits past their width, and neither has the result. A float NaN, in or out, may
/// be any NaN.
#[inline(always)]
pub fn pure(pure: Pure, ty: Type, operands: &[u64]) -> u64 {
    use Pure::*;
    let operand = |index: usize| operands.get(index).copied().unwrap_or(0);
    let (a, b, c) = (operand(0), operand(1), operand(2));
    let (width, ones, format) = (ty.bits(), ty.ones(), Format::of(ty));
    let count = b as u32 % width;
    match pure {
        Add => a.wrapping_add(b) & ones,
        Subtract => a.wrapping_sub(b) & ones,
        Multiply => a.wrapping_mul(b) & ones,
        SignedMultiplyHigh => {
            ((i128::from(ty.signed(a)) * i128::from(ty.signed(b))) >> width) as u64 & ones
        }
        UnsignedMultiplyHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        SignedMinimum => ty.signed(a).min(ty.signed(b)) as u64 & ones,
        SignedMaximum => ty.signed(a).max(ty.signed(b)) as u64 & ones,
        UnsignedMinimum => a.min(b),
        UnsignedMaximum => a.max(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a & ones,
        ShiftLeft => a << count & ones,
        UnsignedShiftRight => a >> count,
        SignedShiftRight => (ty.signed(a) >> count) as u64 & ones,
        CountOnes => a.count_ones().into(),
        LeadingZeros => (a.leading_zeros() - (64 - width)).into(),
        TrailingZeros => a.trailing_zeros().min(width).into(),
        ReverseBits => a.reverse_bits() >> (64 - width),
        AddWithCarry => (a + b + c) & ones,
        Carry => (a + b + c) >> 32,
        SubtractWithBorrow => a.wrapping_sub(b + c) & ones,
        Borrow => (a < b + c).into(),
        Compare(condition) => compare(condition, ty, a, b).into(),
        Select => choose(a != 0, b, c),
        Pack => a | b << 32,
        Low => a & 0xffff_ffff,
        High => a >> 32,
        SignExtend => ty.signed(a) as u64,
        ZeroExtend | FromBits => a,
        ToBits => normalise(ty, a),
        Negate => a ^ format.sign(),
        Absolute => a & !format.sign(),
        ToSigned(Type::I32) => (as_f64(ty, a) as i32 as u32).into(),
        ToSigned(_) => as_f64(ty, a) as i64 as u64,
        ToUnsigned(Type::I32) => (as_f64(ty, a) as u32).into(),
        ToUnsigned(_) => as_f64(ty, a) as u64,
        Call(helper) => {
            let mut normal = [0; Pure::MOST_OPERANDS];
            for (index, &ty) in helper.parameters.iter().enumerate() {
                normal[index] = normalise(ty, operands[index]);
            }
            (helper.body)(&normal[..operands.len()]) & helper.result.ones()
        }
        _ => {
            with_mode(pure, ty, [a, b, c], FloatMode::from_bits(operands[operands.len() - 1] as _))
        }
    }
}

/// Never a branch, so that a loop over lanes becomes vector code.
#[inline(always)]
fn choose(condition: bool, yes: u64, no: u64) -> u64 {
    std::hint::select_unpredictable(condition, yes, no)
}

#[inline(always)]
fn compare(condition: IntCondition, ty: Type, a: u64, b: u64) -> bool {
    match condition {
        IntCondition::Equal => a == b,
        IntCondition::NotEqual => a != b,
        IntCondition::SignedLess => ty.signed(a) < ty.signed(b),
        IntCondition::SignedLessEqual => ty.signed(a) <= ty.signed(b),
        IntCondition::UnsignedLess => a < b,
        IntCondition::UnsignedLessEqual => a <= b,
    }
}

#[inline(always)]
fn as_f64(ty: Type, bits: u64) -> f64 {
    if ty.bits() == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// The operations that take a mode.
#[inline(always)]
fn with_mode(pure: Pure, ty: Type, operands: [u64; 3], mode: FloatMode) -> u64 {
    use Pure::*;
    let format = Format::of(ty);
    let input = |bits| if mode.flush_inputs { format.flush(bits) } else { bits };
    let output = |bits| if mode.flush_output { format.flush(bits) } else { bits };
    let (a, b) = (input(operands[0]), input(operands[1]));
    let (x, y) = (as_f64(ty, a), as_f64(ty, b));
    match pure {
        Flush => output(a),
        FloatMinimum => output(choose(x == y, a | b, choose((x < y) | y.is_nan(), a, b))),
        FloatMaximum => output(choose(x == y, a & b, choose((x > y) | y.is_nan(), a, b))),
        FloatCompare(FloatCondition::Equal) => (x == y).into(),
        FloatCompare(FloatCondition::LessOrGreater) => {
            (x.partial_cmp(&y)).is_some_and(std::cmp::Ordering::is_ne).into()
        }
        FloatCompare(FloatCondition::Less) => (x < y).into(),
        FloatCompare(FloatCondition::LessEqual) => (x <= y).into(),
        FloatCompare(FloatCondition::Ordered) => (!x.is_nan() && !y.is_nan()).into(),
        RoundToWhole(direction) => {
            let whole = match direction {
                Rounding::NearestEven => x.round_ties_even(),
                Rounding::Up => x.ceil(),
                Rounding::Down => x.floor(),
                Rounding::TowardZero => x.trunc(),
            };
            if ty == Type::F32 { (whole as f32).to_bits().into() } else { whole.to_bits() }
        }
        FromSigned(to) | FromUnsigned(to) if mode.rounding == Rounding::NearestEven => {
            let (signed, unsigned) = (ty.signed(operands[0]), operands[0]);
            match (pure, to) {
                (FromSigned(_), Type::F32) => (signed as f32).to_bits().into(),
                (FromSigned(_), _) => (signed as f64).to_bits(),
                (_, Type::F32) => (unsigned as f32).to_bits().into(),
                _ => (unsigned as f64).to_bits(),
            }
        }
        FromHalf => {
            let bits = operands[0] & 0xffff;
            let bits = if mode.flush_inputs { Format::Half.flush(bits) } else { bits };
            f16::from_bits(bits as u16).to_f32_const().to_bits().into()
        }
        ToHalf
            if ty == Type::F32 && mode.rounding == Rounding::NearestEven && !mode.flush_output =>
        {
            let half = f16::from_f32_const(f32::from_bits(operands[0] as u32));
            if half.is_nan() { Format::Half.nan() } else { half.to_bits().into() }
        }
        _ => on_host(pure, ty, [a, b, input(operands[2])], mode)
            .unwrap_or_else(|| rounded(pure, ty, operands, mode)),
    }
}

/// The host's own result of a rounding operation on flushed operands, where that is the right one.
#[inline(always)]
fn on_host(pure: Pure, ty: Type, operands: [u64; 3], mode: FloatMode) -> Option<u64> {
    use Pure::*;
    macro_rules! arithmetic {
        ($float:ty) => {{
            let [a, b, c] = operands.map(|bits| <$float>::from_bits(bits as _));
            u64::from(<$float>::to_bits(match pure {
                FloatAdd => a + b,
                FloatSubtract => a - b,
                FloatMultiply => a * b,
                FloatDivide => a / b,
                FusedMultiplyAdd => a.mul_add(b, c),
                SquareRoot => a.sqrt(),
                _ => return None,
            }))
        }};
    }
    if mode.rounding != Rounding::NearestEven {
        return None;
    }
    let (bits, format) = match (pure, ty) {
        (Resize, Type::F32) => (as_f64(ty, operands[0]).to_bits(), Format::Double),
        (Resize, _) => ((as_f64(ty, operands[0]) as f32).to_bits().into(), Format::Single),
        (_, Type::F32) => (arithmetic!(f32), Format::Single),
        (_, Type::F64) => (arithmetic!(f64), Format::Double),
        _ => return None,
    };
    if !mode.flush_output {
        return Some(bits);
    }
    // A result that came out as the least normal number may have been tiny.
    (bits & !format.sign() != format.least_normal()).then(|| format.flush(bits))
}

/// The operations that round, in any mode.
fn rounded(pure: Pure, ty: Type, operands: [u64; 3], mode: FloatMode) -> u64 {
    use Pure::*;
    let format = Format::of(ty);
    let exact = |index: usize| Exact::new(format, operands[index], mode);
    let (result, format) = match pure {
        FloatAdd => (exact(0).sum(exact(1), mode), format),
        FloatSubtract => (exact(0).sum(exact(1).negated(), mode), format),
        FloatMultiply => (exact(0).product(exact(1)), format),
        FloatDivide => (exact(0).quotient(exact(1)), format),
        FusedMultiplyAdd => (exact(0).product(exact(1)).sum(exact(2), mode), format),
        SquareRoot => (exact(0).square_root(), format),
        FromSigned(to) => (Exact::integer(ty.signed(operands[0]).into()), Format::of(to)),
        FromUnsigned(to) => (Exact::integer(operands[0].into()), Format::of(to)),
        Resize => (exact(0), if ty == Type::F32 { Format::Double } else { Format::Single }),

        ToHalf => (Exact::new(format, operands[0], FloatMode::IEEE), Format::Half),
        _ => unreachable!("{pure:?} does not round"),
    };
    result.round(format, mode)
}

/// What `atomic` stores in place of `old`, an `i32` or `i64`.
#[inline(always)]
pub fn atomic(atomic: Atomic, ty: Type, old: u64, a: u64, b: u64) -> u64 {
    let integer = |operation| pure(operation, ty, &[old, a]);
    let float = ty.reinterpreted();
    let as_floats = |operation| pure(operation, float, &[old, a, FloatMode::IEEE.bits().into()]);

    ty.ones()
        & match atomic {
            Atomic::Exchange => a,
            Atomic::CompareExchange => choose(old == a, b, old),
            Atomic::Add => integer(Pure::Add),
            Atomic::Subtract => integer(Pure::Subtract),
            Atomic::ReverseSubtract => a.wrapping_sub(old),
            Atomic::SignedMinimum => integer(Pure::SignedMinimum),
            Atomic::SignedMaximum => integer(Pure::SignedMaximum),
            Atomic::UnsignedMinimum => integer(Pure::UnsignedMinimum),
            Atomic::UnsignedMaximum => integer(Pure::UnsignedMaximum),
            Atomic::And => old & a,
            Atomic::Or => old | a,
            Atomic::Xor => old ^ a,
            Atomic::MaskOr => old & !a | b,
            Atomic::Increment => choose(old >= a, 0, old.wrapping_add(1)),
            Atomic::Decrement => choose(old == 0 || old > a, a, old.wrapping_sub(1)),
            Atomic::Wrap => choose(old >= a, old.wrapping_sub(a), old.wrapping_add(b)),
            Atomic::FloatAdd => normalise(float, as_floats(Pure::FloatAdd)),
            Atomic::FloatMinimum => normalise(float, as_floats(Pure::FloatMinimum)),
            Atomic::FloatMaximum => normalise(float, as_floats(Pure::FloatMaximum)),
            Atomic::FloatCompareExchange => {
                choose(as_floats(Pure::FloatCompare(FloatCondition::Equal)) != 0, b, old)
            }
        }
}
