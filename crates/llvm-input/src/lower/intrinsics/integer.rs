//! The intrinsics on integers.

use super::{Answer, Call};
use crate::Lowered;
use crate::lower::body::Body;
use crate::lower::integer::Int;
use wavelift_ir::Pure;
use wavelift_semantics::{Term, bits};

type Binary<'a> = fn(&Int<'a>, &Int<'a>) -> Int<'a>;

/// The operations that combine two integers, under the names that reductions give them.
fn combination<'a>(name: &str) -> Option<Binary<'a>> {
    Some(match name {
        "add" => Int::add,
        "sub" => Int::subtract,
        "mul" => Int::multiply,
        "and" => |a, b| a.zip(b, |a, b| a & b),
        "or" => |a, b| a.zip(b, |a, b| a | b),
        "xor" => |a, b| a.zip(b, |a, b| a ^ b),
        "smin" => |a, b| a.unless(b.less(a, true), b),
        "smax" => |a, b| a.unless(a.less(b, true), b),
        "umin" => |a, b| a.unless(b.less(a, false), b),
        "umax" => |a, b| a.unless(a.less(b, false), b),
        _ => return None,
    })
}

/// The result of `sadd`, `umul` or their kin, whether it overflowed, and the limit that it passed.
fn checked<'a>(name: &str, a: &Int<'a>, b: &Int<'a>) -> (Int<'a>, Term<'a>, Int<'a>) {
    let (signed, bits) = (name.starts_with('s'), a.bits);
    let width = if matches!(&name[1..], "mul" | "shl") { 2 * bits } else { bits + 1 };
    let [x, y] = [a, b].map(|operand| operand.resize(width, signed));
    let exact = match combination(&name[1..]) {
        Some(combine) => combine(&x, &y),
        None => x.shift_left(b.resize(32, false).unsigned()),
    };
    let (result, ones) = (exact.resize(bits, false), a.like(0).not());
    let most = ones.shift_right(a.parts[0].emitter().word(signed.into()), false);
    let limit = if signed {
        most.unless(exact.is_negative(), &most.not())
    } else if name == "usub" {
        a.like(0)
    } else {
        ones
    };
    (result.clone(), !result.resize(width, signed).equals(&exact), limit)
}

impl<'a, 'm> Body<'a, 'm> {
    pub(super) fn integer_intrinsic(&self, call: &Call<'m, '_>) -> Answer<'a> {
        let (arguments, bits) =
            (&call.arguments, call.instruction.ty().scalar().bits().unwrap_or(1));
        let each =
            |element: &dyn Fn(&[Int<'a>]) -> Int<'a>| self.map(arguments, |it| Ok(element(it)));
        let counted = |count: fn(&Int<'a>) -> Term<'a>| {
            each(&|it| Int::from(count(&it[0])).resize(bits, false))
        };
        let held: Lowered<_> = match call.name[..] {
            [name @ ("smin" | "smax" | "umin" | "umax"), ..] => {
                each(&|it| combination(name).expect("it is listed")(&it[0], &it[1]))
            }
            ["abs", ..] => each(&|it| it[0].magnitude()),
            ["ctpop", ..] => counted(Int::count_ones),
            ["ctlz", ..] => counted(Int::leading_zeros),
            ["cttz", ..] => counted(Int::trailing_zeros),
            ["bitreverse", ..] => {
                each(&|it| it[0].mirrored(|word| word.apply(Pure::ReverseBits, &[])))
            }
            ["bswap", ..] => each(&|it| {
                it[0].mirrored(|word| bits::join(8, |offset| word.field(24 - offset, 8)))
            }),
            [name @ ("fshl" | "fshr"), ..] => {
                each(&|it| self.funnel_shift(&it[0], &it[1], &it[2], name == "fshl"))
            }
            [name @ ("scmp" | "ucmp"), ..] => each(&|it| {
                let less =
                    |a: &Int<'a>, b| Int::from(a.less(b, name == "scmp")).resize(bits, false);
                less(&it[1], &it[0]).subtract(&less(&it[0], &it[1]))
            }),
            [name @ ("sadd" | "uadd" | "ssub" | "usub" | "sshl" | "ushl"), "sat", ..] => {
                each(&|it| {
                    let (result, overflowed, limit) = checked(name, &it[0], &it[1]);
                    result.unless(overflowed, &limit)
                })
            }
            [name, "with", "overflow", ..] => {
                let results = each(&|it| checked(name, &it[0], &it[1]).0)?;
                Ok([results, each(&|it| checked(name, &it[0], &it[1]).1.into())?].concat())
            }
            ["vector", "reduce", name, ..] => {
                let Some(combine) = combination(name) else { return Ok(None) };
                Ok(self
                    .get(arguments[0])?
                    .into_iter()
                    .reduce(|a, b| combine(&a, &b))
                    .into_iter()
                    .collect())
            }
            _ => return Ok(None),
        };
        held.map(Some)
    }

    /// The high part of `high:low << count`, or the low part of `high:low >> count`.
    fn funnel_shift(
        &self,
        high: &Int<'a>,
        low: &Int<'a>,
        count: &Int<'a>,
        is_left: bool,
    ) -> Int<'a> {
        let count = match high.bits.is_power_of_two() {
            true => count.resize(32, false).unsigned() & (high.bits - 1),
            false => {
                let width = count.like(high.bits.into());
                count
                    .subtract(&self.divide(count, &width, false).multiply(&width))
                    .resize(32, false)
                    .unsigned()
            }
        };
        let other = count.like(high.bits) - count;
        let (left, right, unshifted) =
            if is_left { (count, other, high) } else { (other, count, low) };
        high.shift_left(left)
            .zip(&low.shift_right(right, false), |a, b| a | b)
            .unless(count.equals(0), unshifted)
    }
}
