//! Atomic updates, lane by lane. A block has one host thread, so shared memory needs no lock.

use super::Emitter;
use super::access::Transfer;
use super::place::{Lanes, Place};
use super::writer::{I1, I64, Odds, Term, Ty};
use wavelift_ir::{Access, Atomic, Operation, Pure, Space};

/// The name of an update in `atomicrmw`, and what it computes from the old value and its operand.
fn simple(atomic: Atomic) -> Option<(&'static str, Option<Pure>)> {
    Some(match atomic {
        Atomic::Exchange => ("xchg", None),
        Atomic::Add => ("add", Some(Pure::Add)),
        Atomic::Subtract => ("sub", Some(Pure::Subtract)),
        Atomic::SignedMinimum => ("min", Some(Pure::SignedMinimum)),
        Atomic::SignedMaximum => ("max", Some(Pure::SignedMaximum)),
        Atomic::UnsignedMinimum => ("umin", Some(Pure::UnsignedMinimum)),
        Atomic::UnsignedMaximum => ("umax", Some(Pure::UnsignedMaximum)),
        Atomic::And => ("and", Some(Pure::And)),
        Atomic::Or => ("or", Some(Pure::Or)),
        Atomic::Xor => ("xor", Some(Pure::Xor)),
        _ => return None,
    })
}

/// Whether an access is written inline. The engine does the rare kinds of atomic.
pub(super) fn is_inline(operation: Operation) -> bool {
    let Operation::Atomic(atomic, access) = operation else { return true };
    access.space != Space::Private
        && (atomic == Atomic::CompareExchange || simple(atomic).is_some())
}

impl Emitter<'_> {
    /// The same place, allowed only where it is aligned for an atomic.
    pub(super) fn aligned(&self, place: Place, access: Access) -> Place {
        let low_bits = u64::from(access.bytes) - 1;
        let base = self.cast("ptrtoint", place.base, I64.element);
        let is_aligned = |offset| self.compare("eq", self.binary("and", offset, low_bits), 0);
        let aligned = match place.lanes {
            Lanes::Strided(stride) if stride as u64 & low_bits != 0 => I1.constant(0),
            Lanes::Strided(_) => is_aligned(base),
            Lanes::Scattered { index, scale } => {
                let base = self.splat(self.resize(base, 32), self.plan.width);
                self.mask(is_aligned(self.binary("add", base, self.binary("mul", index, scale))))
            }
        };
        Place { allowed: self.binary("and", place.allowed, aligned), ..place }
    }

    /// Updates memory for each active lane, and gives the old values.
    pub(super) fn update(&self, transfer: &Transfer, place: Place, atomic: Atomic) -> Term {
        let bytes = transfer.access.bytes;
        let ty = Ty::int(8 * u32::from(bytes));
        let olds = ty.times(self.plan.width);
        let is_used = self.plan.is_used[transfer.instruction.results[0].index()];
        let data: Vec<_> =
            transfer.instruction.operands[2..].iter().map(|&value| self.vector(value)).collect();
        if is_used {
            self.store(olds.constant(0), self.exchange);
        }
        self.for_each_lane(
            place,
            self.lane_bits(transfer.mask),
            &data,
            |lane, pointer, operands| {
                let old = match transfer.access.space {
                    Space::Shared => self.update_unshared(atomic, pointer, &operands),
                    _ => self.update_contended(atomic, pointer, &operands),
                };
                if is_used {
                    self.store(old, self.step(self.exchange, lane, bytes.into()));
                }
            },
        );
        if is_used { self.load(olds, self.exchange) } else { olds.constant(0) }
    }

    fn update_unshared(&self, atomic: Atomic, pointer: Term, operands: &[Term]) -> Term {
        let old = self.load(operands[0].ty, pointer);
        let new = match simple(atomic) {
            Some((_, Some(pure))) => self.exact(pure, &[old, operands[0]]),
            Some((_, None)) => operands[0],
            None => self.select(self.compare("eq", old, operands[0]), operands[1], old),
        };
        self.store(new, pointer);
        old
    }

    fn update_contended(&self, atomic: Atomic, pointer: Term, operands: &[Term]) -> Term {
        let (a, ty) = (operands[0], operands[0].ty);
        let align = ty.bits() / 8;
        if let Some((name, _)) = simple(atomic) {
            return self.define(
                ty,
                format_args!("atomicrmw {name} {pointer}, {a} seq_cst, align {align}"),
            );
        }
        // When a wave retries on one address, all lanes but one fail, and they need no lock for that.
        let seen =
            self.define(ty, format_args!("load atomic {ty}, {pointer} seq_cst, align {align}"));
        let exchange = || {
            let orderings = format_args!("seq_cst seq_cst, align {align}");
            let pair = self
                .define(ty, format_args!("cmpxchg {pointer}, {a}, {} {orderings}", operands[1]));
            vec![self.define(ty, format_args!("extractvalue {{ {ty}, i1 }} {pair:#}, 0"))]
        };
        self.choose(self.compare("eq", seen, a), Odds::Even, exchange, || vec![seen])[0]
    }
}
