//! Floats: from their bits to terms that compute, and back.
//!
//! Halves and bfloats compute as singles. One operation on them cannot suffer from rounding twice.

use super::body::Body;
use super::integer::Int;
use crate::llvm::{Type, TypeKind};
use crate::{Lowered, unsupported};
use wavelift_ir::{self as ir, FloatMode, Pure, Rounding};
use wavelift_semantics::Term;
use wavelift_semantics::float::{scale, split};

/// The type of a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    BFloat,
    Single,
    Double,
}

impl Format {
    /// The format of a float, or of a vector's elements.
    pub fn of(ty: Type) -> Lowered<Self> {
        Ok(match ty.scalar().kind() {
            TypeKind::Half => Self::Half,
            TypeKind::BFloat => Self::BFloat,
            TypeKind::Float => Self::Single,
            TypeKind::Double => Self::Double,
            _ => return unsupported(format_args!("arithmetic on `{ty:?}`")),
        })
    }
}

/// The sign bit of a float with these bits.
pub fn sign<'a>(bits: &Int<'a>) -> Int<'a> {
    bits.like(1 << (bits.bits - 1))
}

/// A double as a single that rounds to fewer bits as the double would: an inexact one is made odd.
fn to_odd_single(double: Term) -> Term {
    let single = double.apply(Pure::Resize, &[]);
    let (bits, back) = (single.to_bits(), single.apply(Pure::Resize, &[]));
    let truncated = bits - back.abs().greater(double.abs()).to_word();
    (truncated | back.differs(double).to_word()).as_float(double.mode())
}

impl<'a> Body<'a, '_> {
    pub fn mode(&self, format: Format) -> Term<'a> {
        self.out
            .word(if format == Format::Single { self.single_mode } else { FloatMode::IEEE }.bits())
    }

    /// The float with these bits, as a single or a double.
    pub fn float(&self, bits: &Int<'a>, format: Format) -> Term<'a> {
        let (bits, mode) = (bits.unsigned(), self.mode(format));
        match format {
            Format::Half => bits.in_mode(mode).apply(Pure::FromHalf, &[]),
            Format::BFloat => (bits << 16).as_float(mode),
            Format::Single | Format::Double => bits.as_float(mode),
        }
    }

    /// The bits of a single or a double, rounded to the nearest of a format.
    pub fn float_bits(&self, float: Term<'a>, format: Format) -> Int<'a> {
        let is_double = float.ty() == ir::Type::F64;
        match format {
            Format::Single if is_double => {
                float.in_mode(self.mode(format)).apply(Pure::Resize, &[]).to_bits().into()
            }
            Format::Double if !is_double => float.apply(Pure::Resize, &[]).to_bits().into(),
            Format::Single | Format::Double => float.to_bits().into(),
            _ if is_double => self.float_bits(to_odd_single(float), format),
            Format::Half => Int::new(16, float.in_mode(self.mode(format)).apply(Pure::ToHalf, &[])),
            // The one NaN has no low bits, so it comes through.
            Format::BFloat => {
                let bits = float.to_bits();
                Int::new(16, (bits + 0x7fff + bits.field(16, 1)) >> 16)
            }
        }
    }

    /// A float as a double, which is exact.
    pub fn double(&self, float: Term<'a>) -> Term<'a> {
        let double =
            if float.ty() == ir::Type::F64 { float } else { float.apply(Pure::Resize, &[]) };
        double.in_mode(self.mode(Format::Double))
    }

    /// `a * b + c` of a format, rounded once.
    pub fn multiply_add(&self, [a, b, c]: [Term<'a>; 3], format: Format) -> Int<'a> {
        if matches!(format, Format::Single | Format::Double) {
            return self.float_bits(a.multiply_add(b, c), format);
        }
        // The product is exact. The sum is made odd where it is not, by the sign of its error.
        let (product, c) = (self.double(a) * self.double(b), self.double(c));
        let sum = product + c;
        let from_c = sum - product;
        let error = (product - (sum - from_c)) + (c - from_c);
        let is_inexact = error.differs(0.0);
        let is_too_large = is_inexact & (error.less(0.0) ^ sum.less(0.0));
        let odd = (sum.to_bits() - is_too_large.to_word().widen()) | is_inexact.to_word().widen();
        self.float_bits(odd.as_float(sum.mode()), format)
    }

    pub fn integer_to_float(&self, integer: &Int<'a>, signed: bool, format: Format) -> Int<'a> {
        let (mode, is_narrow) =
            (self.mode(Format::Double), matches!(format, Format::Half | Format::BFloat));
        let ty = if format == Format::Single { ir::Type::F32 } else { ir::Type::F64 };
        if integer.bits <= 32 || !integer.is_wide() && !is_narrow {
            return self.float_bits(integer.extended(signed).to_float(ty, mode), format);
        }
        // Its leading bits, made odd if any others are set, round as the whole does.
        let kept = if is_narrow { 32 } else { 64 };
        let magnitude = if signed { integer.magnitude() } else { integer.clone() };
        let dropped =
            (self.out.word(integer.bits - kept) - magnitude.leading_zeros()).signed().max(0);
        let leading = magnitude.shift_right(dropped.unsigned(), false).resize(64, false).unsigned();
        let odd = leading | magnitude.trailing_zeros().less(dropped).to_word().widen();
        let float = scale(odd.to_float(ty, mode), dropped);
        self.float_bits(
            if signed { float.unless(integer.is_negative(), -float) } else { float },
            format,
        )
    }

    /// Converts toward zero, saturating, and with zero for a NaN.
    pub fn float_to_integer(&self, float: Term<'a>, bits: u32, signed: bool) -> Int<'a> {
        let convert = |float: Term<'a>, ty, signed| {
            float
                .apply(if signed { Pure::ToSigned(ty) } else { Pure::ToUnsigned(ty) }, &[])
                .signed_if(signed)
        };
        if bits <= 64 {
            let ty = if bits <= 32 { ir::Type::I32 } else { ir::Type::I64 };
            let (whole, most) =
                (convert(float, ty, signed), (u64::MAX >> (64 - bits)) >> u32::from(signed));
            return Int::new(
                bits,
                if bits == ty.bits() {
                    whole
                } else {
                    whole.clamp(if signed { !most } else { 0 }, most)
                },
            );
        }
        let float = self.double(float).round(Rounding::TowardZero);
        let (significand, exponent) = split(float.abs());
        let leading = Int::from(convert(significand * 2_f64.powi(64), ir::Type::I64, false))
            .resize(bits + 64, false);
        let magnitude = leading
            .shift_left(exponent.unsigned())
            .shift_right(self.out.word(64), false)
            .resize(bits, false);
        let (is_negative, zero) = (float.less(0.0), magnitude.like(0));
        let most = zero.not().shift_right(self.out.word(signed.into()), false);
        let is_large =
            exponent.greater(bits - u32::from(signed)) | float.abs().equals(f64::INFINITY);
        let negative = if signed {
            magnitude.negated_if(is_negative).unless(is_large, &most.not())
        } else {
            zero.clone()
        };
        magnitude
            .unless(is_large, &most)
            .unless(is_negative, &negative)
            .unless(!float.is_ordered_with(float), &zero)
    }
}

/// Compares by the C API's number for a predicate, whose bits accept equal, greater, less and unordered.
pub fn compare<'a>(predicate: u32, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    match predicate {
        0 => a.emitter().bool(false),
        1 => a.equals(b),
        2 => a.greater(b),
        3 => a.at_least(b),
        4 => a.less(b),
        5 => a.at_most(b),
        6 => a.differs(b),
        7 => a.is_ordered_with(b),
        _ => !compare(!predicate & 7, a, b),
    }
}
