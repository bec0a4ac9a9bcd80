//! The quotient of integers and the remainder of floats, which the wave IR has no operation for.

use crate::Term;
use wavelift_ir::{FloatMode, Helper, Pure, Type};

/// C's `fmod`, which is exact and so the same on every host.
pub static OF_DOUBLES: Helper = Helper {
    name: "remainder.f64",
    parameters: &[Type::F64, Type::F64],
    result: Type::F64,
    body: |operands| (f64::from_bits(operands[0]) % f64::from_bits(operands[1])).to_bits(),
};

/// What is left of a double after taking out the other as often as it fits.
pub fn of<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    a.emitter().call(&OF_DOUBLES, &[a, b]).in_mode(a.mode())
}

/// The quotient of two integers of one kind, toward zero. That of a division by zero is some number.
pub fn quotient<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let (ty, signed) = (a.ty(), a.is_signed());
    if let Some(divisor) =
        b.as_constant().filter(|&bits| bits.is_power_of_two() && bits <= ty.ones() >> 1)
    {
        let bias = if signed { (a >> (ty.bits() - 1)) & (divisor - 1) } else { a.like(0) };
        return (a + bias) >> divisor.ilog2();
    }
    // Doubles divide in every lane at once, which integers do not.
    let float =
        |integer: Term<'a>| integer.to_float(Type::F64, a.emitter().word(FloatMode::IEEE.bits()));
    let whole = |float: Term<'a>| {
        float
            .apply(if signed { Pure::ToSigned(ty) } else { Pure::ToUnsigned(ty) }, &[])
            .signed_if(signed)
    };
    if ty == Type::I32 {
        return whole(float(a) / float(b));
    }
    if signed {
        let magnitude = quotient(a.abs().unsigned(), b.abs().unsigned());
        return magnitude.unless((a ^ b).less(0), -magnitude).signed();
    }
    // The four roundings of an estimate cannot make up for this, so it is never too large. The first
    // leaves less than 2^16 divisors over, and the second less than two.
    let reciprocal = float(b).like(1.0 - 0.5_f64.powi(50)) / float(b);
    let first = whole(float(a) * reciprocal);
    let second = first + whole(float(a - first * b) * reciprocal);
    second + (a - second * b).at_least(b).to_word().widen()
}
