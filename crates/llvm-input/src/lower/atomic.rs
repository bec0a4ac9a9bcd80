//! Atomic updates. Those that the wave IR lacks are loops that compare and exchange.

use super::Held;
use super::address::Pointer;
use super::body::Body;
use super::float::Format;
use super::integer::Int;
use super::intrinsics::float::nan_keeping;
use super::memory::{from_words, to_words};
use crate::layout::leaves;
use crate::llvm::{Update, Value};
use crate::{Lowered, unsupported};
use smallvec::smallvec;
use std::cell::RefCell;
use wavelift_ir::{Access, Atomic, Operation, Ordering};
use wavelift_semantics::Term;

fn native(update: Update) -> Option<Atomic> {
    Some(match update {
        Update::Xchg => Atomic::Exchange,
        Update::Add => Atomic::Add,
        Update::Sub => Atomic::Subtract,
        Update::And => Atomic::And,
        Update::Or => Atomic::Or,
        Update::Xor => Atomic::Xor,
        Update::Max => Atomic::SignedMaximum,
        Update::Min => Atomic::SignedMinimum,
        Update::UMax => Atomic::UnsignedMaximum,
        Update::UMin => Atomic::UnsignedMinimum,
        Update::FAdd => Atomic::FloatAdd,
        Update::FMax => Atomic::FloatMaximum,
        Update::FMin => Atomic::FloatMinimum,
        Update::UIncWrap => Atomic::Increment,
        Update::UDecWrap => Atomic::Decrement,
        _ => return None,
    })
}

impl<'a, 'm> Body<'a, 'm> {
    /// One of the wave IR's own updates, of 32 or 64 bits.
    pub fn atomic(
        &self,
        atomic: Atomic,
        at: Pointer<'a>,
        operands: &[Term<'a>],
        ordering: Ordering,
    ) -> Term<'a> {
        let access =
            Access { ordering, ..Access::plain(at.space, operands[0].ty().bits() as u8 / 8) };
        self.out.value(
            Operation::Atomic(atomic, access),
            &[&[at.address, self.out.bool(true)], operands].concat(),
        )
    }

    /// Replaces some bits by a function of them, and gives the old ones. Fewer than 32 are changed
    /// within their word.
    pub fn replace(
        &self,
        at: Pointer<'a>,
        bits: u32,
        ordering: Ordering,
        new: impl FnOnce(Int<'a>) -> Lowered<Int<'a>>,
    ) -> Lowered<Int<'a>> {
        if bits > 64 {
            return unsupported("an atomic of more than 64 bits");
        }
        let (word, shift) = match bits < 32 {
            true => (Pointer { address: at.address & !3_u64, ..at }, at.address.words()[0] << 3),
            false => (at, self.out.word(0)),
        };
        let first = Term::from_words(&self.load_words(
            word,
            u64::from(bits.max(32) / 8),
            Ordering::Relaxed,
        ));
        let failure = RefCell::new(Ok(()));
        let last = self.repeat(&[first], |expected| {
            let old = Int::new(bits, expected[0] >> shift);
            let new = new(old.clone()).unwrap_or_else(|error| {
                *failure.borrow_mut() = Err(error);
                old.clone()
            });
            let changed = expected[0] ^ ((old.unsigned() ^ new.unsigned()) << shift);
            let seen =
                self.atomic(Atomic::CompareExchange, word, &[expected[0], changed], ordering);
            (seen.differs(expected[0]), smallvec![seen])
        });
        failure.into_inner().map(|()| Int::new(bits, last[0] >> shift))
    }

    pub fn compare_exchange(&self, instruction: Value<'m>) -> Lowered<Held<'a>> {
        let (operands, ordering) = (instruction.operands(), instruction.ordering());
        let (at, expected, new) =
            (self.pointer(operands[0])?, self.scalar(operands[1])?, self.scalar(operands[2])?);
        let old = match expected.bits {
            32 | 64 => self
                .atomic(
                    Atomic::CompareExchange,
                    at,
                    &[expected.unsigned(), new.unsigned()],
                    ordering,
                )
                .into(),
            bits => {
                self.replace(at, bits, ordering, |old| Ok(old.unless(old.equals(&expected), &new)))?
            }
        };
        Ok(vec![old.clone(), old.equals(&expected).into()])
    }

    pub fn update(&self, instruction: Value<'m>) -> Lowered<Held<'a>> {
        let (operands, ordering) = (instruction.operands(), instruction.ordering());
        let (at, given, leaves) =
            (self.pointer(operands[0])?, self.get(operands[1])?, leaves(instruction.ty())?);
        if let (Some(atomic), [operand @ Int { bits: 32 | 64, .. }]) =
            (native(instruction.update()), &given[..])
        {
            return Ok(vec![self.atomic(atomic, at, &[operand.unsigned()], ordering).into()]);
        }
        let bits = leaves.iter().map(|leaf| leaf.bits).sum();
        let old = self.replace(at, bits, ordering, |old| {
            let pairs = from_words(&old.words(), &leaves).into_iter().zip(&given);
            let new = pairs
                .map(|(old, operand)| self.updated(instruction, &old, operand))
                .collect::<Lowered<Held>>()?;
            Ok(Int::from_words(bits, &to_words(&leaves, &new)))
        })?;
        Ok(from_words(&old.words(), &leaves))
    }

    fn updated(
        &self,
        instruction: Value<'m>,
        old: &Int<'a>,
        operand: &Int<'a>,
    ) -> Lowered<Int<'a>> {
        let floats = |combine: fn(Term<'a>, Term<'a>) -> Term<'a>| {
            let format = Format::of(instruction.ty())?;
            Ok(self
                .float_bits(combine(self.float(old, format), self.float(operand, format)), format))
        };
        let (update, zero, one) = (instruction.update(), old.like(0), old.like(1));
        let is_below = old.less(operand, matches!(update, Update::Max | Update::Min));
        Ok(match update {
            Update::Xchg => operand.clone(),
            Update::Add => old.add(operand),
            Update::Sub => old.subtract(operand),
            Update::And => old.zip(operand, |a, b| a & b),
            Update::Nand => old.zip(operand, |a, b| a & b).not(),
            Update::Or => old.zip(operand, |a, b| a | b),
            Update::Xor => old.zip(operand, |a, b| a ^ b),
            Update::Max | Update::UMax => old.unless(is_below, operand),
            Update::Min | Update::UMin => operand.unless(is_below, old),
            Update::UIncWrap => zero.unless(is_below, &old.add(&one)),
            Update::UDecWrap => {
                old.subtract(&one).unless(old.equals(&zero) | operand.less(old, false), operand)
            }
            Update::USubCond => old.subtract(operand).unless(is_below, old),
            Update::USubSat => old.subtract(operand).unless(is_below, &zero),
            Update::FAdd => floats(|a, b| a + b)?,
            Update::FSub => floats(|a, b| a - b)?,
            Update::FMax => floats(Term::max)?,
            Update::FMin => floats(Term::min)?,
            Update::FMaximum => floats(|a, b| nan_keeping(a, b, a.max(b)))?,
            Update::FMinimum => floats(|a, b| nan_keeping(a, b, a.min(b)))?,
            Update::Other => return unsupported("this kind of `atomicrmw`"),
        })
    }
}
