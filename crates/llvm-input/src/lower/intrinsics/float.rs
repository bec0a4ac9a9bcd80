//! The intrinsics on floats whose results are exact.

use super::{Answer, Call};
use crate::lower::body::Body;
use crate::lower::float::{Format, sign};
use crate::lower::integer::Int;
use wavelift_ir::{Pure, Rounding};
use wavelift_semantics::Term;
use wavelift_semantics::float::{is_in_classes, scale, split};

/// An extreme of two floats that is NaN if either is.
pub fn nan_keeping<'a>(a: Term<'a>, b: Term<'a>, extreme: Term<'a>) -> Term<'a> {
    a.is_ordered_with(b).select(extreme, f64::NAN)
}

/// Rounds halves away from zero.
fn round_away(x: Term) -> Term {
    let whole = x.round(Rounding::TowardZero);
    (x - whole).abs().at_least(0.5).select(x.less(0.0).select(whole - 1.0, whole + 1.0), whole)
}

fn unary<'a>(name: &str) -> Option<fn(Term<'a>) -> Term<'a>> {
    Some(match name {
        "sqrt" => |x| x.apply(Pure::SquareRoot, &[]),
        "canonicalize" => |x| x.apply(Pure::Flush, &[]),
        "floor" => |x| x.round(Rounding::Down),
        "ceil" => |x| x.round(Rounding::Up),
        "trunc" => |x| x.round(Rounding::TowardZero),
        "rint" | "nearbyint" | "roundeven" => |x| x.round(Rounding::NearestEven),
        "round" => |x| round_away(x),
        _ => return None,
    })
}

/// By the name of the intrinsic, or of its reduction.
fn binary<'a>(name: &str) -> Option<fn(Term<'a>, Term<'a>) -> Term<'a>> {
    Some(match name {
        "fadd" => |a, b| a + b,
        "fmul" => |a, b| a * b,
        "minnum" | "minimumnum" | "fmin" => Term::min,
        "maxnum" | "maximumnum" | "fmax" => Term::max,
        "minimum" | "fminimum" => |a, b| nan_keeping(a, b, a.min(b)),
        "maximum" | "fmaximum" => |a, b| nan_keeping(a, b, a.max(b)),
        _ => return None,
    })
}

impl<'a, 'm> Body<'a, 'm> {
    pub(super) fn float_intrinsic(&self, call: &Call<'m, '_>) -> Answer<'a> {
        let arguments = &call.arguments;
        let Some(Ok(format)) = arguments.first().map(|first| Format::of(first.ty())) else {
            return Ok(None);
        };
        let bits = call.instruction.ty().scalar().bits().unwrap_or(32);
        let each =
            |element: &dyn Fn(&[Int<'a>]) -> Int<'a>| self.map(arguments, |it| Ok(element(it)));
        let float = |bits: &Int<'a>| self.float(bits, format);
        let rounded = |float| self.float_bits(float, format);
        let magnitude = |x: &Int<'a>| x.zip(&sign(x).not(), |a, b| a & b);
        let held = match call.name[..] {
            [name, ..] if let Some(apply) = unary(name) => {
                each(&|it| rounded(apply(float(&it[0]))))?
            }
            [name, ..] if let Some(apply) = binary(name) => {
                each(&|it| rounded(apply(float(&it[0]), float(&it[1]))))?
            }
            ["vector", "reduce", name, ..] if let Some(apply) = binary(name) => {
                let all = arguments
                    .iter()
                    .map(|&argument| self.get(argument))
                    .collect::<Result<Vec<_>, _>>()?;
                all.concat()
                    .into_iter()
                    .reduce(|a, b| rounded(apply(float(&a), float(&b))))
                    .into_iter()
                    .collect()
            }
            ["fma" | "fmuladd", ..] => {
                each(&|it| self.multiply_add([0, 1, 2].map(|at| float(&it[at])), format))?
            }
            ["fabs", ..] => each(&|it| magnitude(&it[0]))?,
            ["copysign", ..] => each(&|it| {
                magnitude(&it[0]).zip(&it[1].zip(&sign(&it[1]), |a, b| a & b), |a, b| a | b)
            })?,
            ["ldexp", ..] => each(&|it| {
                let exponent = it[1].resize(64, true).signed().clamp(-9999, 9999).low();
                let x = float(&it[0]);
                rounded(scale(if it[0].bits == 16 { self.double(x) } else { x }, exponent))
            })?,
            ["frexp", ..] => {
                let width = call
                    .instruction
                    .ty()
                    .member(1)
                    .and_then(|(ty, _)| ty.scalar().bits())
                    .unwrap_or(32);
                let exponents = each(&|it| Int::from(split(float(&it[0])).1).resize(width, true))?;
                [each(&|it| rounded(split(float(&it[0])).0))?, exponents].concat()
            }
            ["is", "fpclass", ..] => each(&|it| {
                use wavelift_ir::float::Format as Bits;
                let (layout, bits) = match format {
                    Format::Half => (Bits::Half, it[0].unsigned()),
                    Format::BFloat => (Bits::Single, it[0].unsigned() << 16),
                    Format::Single => (Bits::Single, it[0].unsigned()),
                    Format::Double => (Bits::Double, it[0].unsigned()),
                };
                is_in_classes(layout, bits, it[1].unsigned()).into()
            })?,
            [name @ ("fptosi" | "fptoui"), "sat", ..] => {
                each(&|it| self.float_to_integer(float(&it[0]), bits, name == "fptosi"))?
            }
            ["lround" | "llround", ..] => {
                each(&|it| self.float_to_integer(round_away(float(&it[0])), bits, true))?
            }
            ["lrint" | "llrint", ..] => each(&|it| {
                self.float_to_integer(float(&it[0]).round(Rounding::NearestEven), bits, true)
            })?,
            _ => return Ok(None),
        };
        Ok(Some(held))
    }
}
