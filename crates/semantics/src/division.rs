//! The steps around the Newton iteration with which AMD's compilers divide.
//!
//! Both operands are scaled so that no step leaves the normal range. Where only one could be, the
//! last multiply-add scales the quotient back as it rounds. The fix-up supplies the special cases.

use std::cmp::Ordering;

use wavelift_ir::Type::{Bool, F32, F64, I32};
use wavelift_ir::float::{Exact, Format};
use wavelift_ir::{FloatMode, Helper, Pure, Rounding, Type, evaluate};

use crate::float::{bias, fraction_bits};

/// The helpers for one type of float.
#[derive(Debug)]
pub struct Steps {
    /// `value, denominator, numerator, mode`: `value`, which is one of the other two, scaled.
    pub scale: Helper,
    /// `denominator, numerator, mode`: whether they are scaled differently.
    pub needs_rescale: Helper,
    /// `a, b, c, needs_rescale, mode`: `a * b + c`, scaled back and rounded once.
    pub rescaling_multiply_add: Helper,
    /// `quotient, denominator, numerator, mode`: the quotient, or the special case's result.
    pub fix_up: Helper,
}

macro_rules! steps {
    ($float:ident, $suffix:literal) => {
        Steps {
            scale: steps!($float, $suffix, scale, [$float, $float, $float, I32], $float),
            needs_rescale: steps!($float, $suffix, needs_rescale, [$float, $float, I32], Bool),
            rescaling_multiply_add: steps!(
                $float,
                $suffix,
                rescaling_multiply_add,
                [$float, $float, $float, Bool, I32],
                $float
            ),
            fix_up: steps!($float, $suffix, fix_up, [$float, $float, $float, I32], $float),
        }
    };
    ($float:ident, $suffix:literal, $step:ident, $parameters:expr, $result:ident) => {
        Helper {
            name: concat!("division_", stringify!($step), $suffix),
            parameters: &$parameters,
            result: $result,
            body: |operands| Divider::new($float, operands).$step(operands),
        }
    };
}

/// The steps for singles.
pub static SINGLE: Steps = steps!(F32, "_f32");
/// The steps for doubles.
pub static DOUBLE: Steps = steps!(F64, "_f64");

impl Steps {
    /// The steps for `f32` or `f64`.
    pub fn of(ty: Type) -> &'static Self {
        if ty == F64 { &DOUBLE } else { &SINGLE }
    }
}

struct Divider {
    ty: Type,
    format: Format,
    mode: FloatMode,
}

impl Divider {
    fn new(ty: Type, operands: &[u64]) -> Self {
        let mode = FloatMode::from_bits(operands[operands.len() - 1] as u32);
        Self { ty, format: Format::of(ty), mode }
    }

    /// The power of two by which operands are scaled.
    fn step(&self) -> i32 {
        if self.ty == F64 { 128 } else { 64 }
    }

    fn input(&self, bits: u64) -> u64 {
        if self.mode.flush_inputs { self.format.flush(bits) } else { bits }
    }

    fn magnitude(&self, bits: u64) -> u64 {
        self.input(bits) & !self.format.sign()
    }

    fn exponent(&self, bits: u64) -> i32 {
        ((bits & self.format.infinity()) >> fraction_bits(self.format)) as i32
    }

    /// In which direction the denominator and the numerator are scaled, from their magnitudes.
    fn directions(&self, denominator: u64, numerator: u64) -> (i32, i32) {
        let (fraction_bits, least_normal) =
            (fraction_bits(self.format), self.format.least_normal());
        let near_overflow = if self.ty == F64 { 768 } else { 96 };
        let tiny_numerator = if self.ty == F64 { 53 } else { 23 };
        // Adding to the bits of a normal number multiplies it by the reciprocal of the least one.
        let over_least = |bits: u64| bits + ((bias(self.format) as u64 - 1) << fraction_bits);
        let reciprocal_is_denormal =
            denominator > over_least((bias(self.format) as u64) << fraction_bits);
        let quotient_is_denormal = match numerator >= least_normal {
            true => over_least(numerator) < denominator,
            false => {
                let lost = numerator.leading_zeros() - least_normal.leading_zeros();
                over_least(numerator << lost) - (u64::from(lost) << fraction_bits) < denominator
            }
        };
        if self.exponent(numerator) - self.exponent(denominator) >= near_overflow {
            (1, 0)
        } else if denominator < least_normal {
            (1, 1)
        } else if reciprocal_is_denormal {
            // The manual scales this denominator up when the quotient is denormal, to infinity.
            (-1, if quotient_is_denormal { 0 } else { -1 })
        } else if quotient_is_denormal {
            (0, 1)
        } else if self.exponent(numerator) <= tiny_numerator {
            (1, 1)
        } else {
            (0, 0)
        }
    }

    /// [`Self::directions`], unless an operand is zero.
    fn plan(&self, denominator: u64, numerator: u64) -> Option<(i32, i32)> {
        let [denominator, numerator] = [denominator, numerator].map(|bits| self.magnitude(bits));
        (denominator != 0 && numerator != 0).then(|| self.directions(denominator, numerator))
    }

    fn scale(&self, operands: &[u64]) -> u64 {
        let Some((denominator, numerator)) = self.plan(operands[1], operands[2]) else {
            return self.format.nan();
        };
        match if operands[0] == operands[1] { denominator } else { numerator } {
            0 => self.input(operands[0]),
            direction => {
                let value = Exact::new(self.format, operands[0], self.mode);
                value.scaled(direction * self.step()).round(self.format, self.mode)
            }
        }
    }

    fn needs_rescale(&self, operands: &[u64]) -> u64 {
        let plan = self.plan(operands[0], operands[1]);
        plan.is_some_and(|(denominator, numerator)| denominator != numerator).into()
    }

    fn rescaling_multiply_add(&self, operands: &[u64]) -> u64 {
        let mode = FloatMode { flush_inputs: false, ..self.mode };
        if operands[3] == 0 {
            let operands = [operands[0], operands[1], operands[2], mode.bits().into()];
            return evaluate::pure(Pure::FusedMultiplyAdd, self.ty, &operands);
        }
        // The addend is nearly the scaled quotient, so its size tells which way it was scaled.
        let is_large = self.exponent(operands[2]) > bias(self.format);
        let [a, b, c] = [0, 1, 2].map(|index| Exact::new(self.format, operands[index], mode));
        let exponent = if is_large { self.step() } else { -self.step() };
        a.product(b).sum(c, mode).scaled(exponent).round(self.format, mode)
    }

    fn fix_up(&self, operands: &[u64]) -> u64 {
        let format = self.format;
        let sign = (operands[1] ^ operands[2]) & format.sign();
        let [quotient, denominator, numerator] = [0, 1, 2].map(|i| self.magnitude(operands[i]));
        let is_special = |magnitude| magnitude == 0 || magnitude >= format.infinity();
        let away_from_zero = if sign == 0 { Rounding::Up } else { Rounding::Down };
        let least_distance = -bias(format) - fraction_bits(format) as i32;
        let magnitude = if is_special(denominator) || is_special(numerator) {
            match numerator.cmp(&denominator) {
                _ if numerator.max(denominator) > format.infinity() => return format.nan(),
                Ordering::Equal => return format.nan(),
                Ordering::Greater => format.infinity(),
                Ordering::Less => 0,
            }
        } else if self.exponent(numerator) - self.exponent(denominator) < least_distance {
            (self.mode.rounding == away_from_zero).into()
        } else if quotient >= format.infinity() {
            let overflows = [Rounding::NearestEven, away_from_zero].contains(&self.mode.rounding);
            format.infinity() - u64::from(!overflows)
        } else {
            quotient
        };
        sign | if self.mode.flush_output { format.flush(magnitude) } else { magnitude }
    }
}
