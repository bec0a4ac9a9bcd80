//! Pure operations, in the shape that the plan gives their result.

use super::Emitter;
use super::values::{Held, element};
use super::writer::{Element, I1, I64, Term};
use crate::plan::Shape;
use wavelift_ir::{Instruction, IntCondition, Pure, Value};

impl Emitter<'_> {
    pub(super) fn pure(&self, pure: Pure, instruction: &Instruction) -> Held {
        let (operands, shape) = (&instruction.operands[..], self.shape(instruction.results[0]));
        if let (Pure::Select, &[condition, yes, no]) = (pure, operands) {
            let condition = self.condition(self.narrowest(condition));
            let pairs = self.reshaped(yes, shape).parts().zip(self.reshaped(no, shape).parts());
            return Held::from_parts(pairs.map(|(yes, no)| self.select_bits(condition, yes, no)));
        }
        if matches!(shape, Shape::Indexed { .. }) {
            return self.indexed_result(pure, operands);
        }
        // An affine result follows from its first lane, which is the operation on the first lanes.
        let term = |&value: &Value| {
            if shape == Shape::Varying { self.vector(value) } else { self.first(value) }
        };
        let terms = operands[..operands.len() - usize::from(pure.has_mode())].iter().map(term);
        let inline = match pure {
            Pure::Call(_) => None,
            _ if pure.has_mode() => self.rounding(pure, instruction, terms.collect()),
            _ => Some(self.exact(pure, &terms.collect::<Vec<_>>())),
        };
        inline.map_or_else(|| self.assist(instruction, self.site(instruction))[0], Held::from)
    }

    /// LLVM would move float arithmetic into the arms of a select, and drop it where an arm is the
    /// identity, along with its flushing.
    pub(super) fn select_bits(&self, condition: Term, yes: Term, no: Term) -> Term {
        self.bitcast(self.select(condition, self.to_bits(yes), self.to_bits(no)), no.ty)
    }

    /// The operations that make an indexed value or keep one.
    fn indexed_result(&self, pure: Pure, operands: &[Value]) -> Held {
        let on = |opcode, indexed: Value, other: Term| {
            let held = self.held(indexed);
            Held { base: held.base.map(|base| self.binary(opcode, base, other)), ..held }
        };
        let with_base = |index: Value, base| {
            let shape = Shape::with_stride(self.shape(index).stride());
            Held { main: self.reshaped(index, shape).main, base: Some(base) }
        };
        match (pure, operands) {
            (Pure::SignExtend | Pure::ZeroExtend, &[index]) => with_base(index, I64.constant(0)),
            (Pure::Pack, &[index, high]) => {
                with_base(index, self.binary("shl", self.resize(self.first(high), 64), 32))
            }
            (Pure::Add, &[a, b]) if self.shape(a) == Shape::SAME => on("add", b, self.first(a)),
            (Pure::Add, &[a, b]) => on("add", a, self.first(b)),
            (Pure::Subtract, &[a, b]) => on("sub", a, self.first(b)),
            (Pure::Multiply, &[a, b]) => on("mul", a, self.first(b)),
            (Pure::ShiftLeft, &[a, b]) => on("shl", a, self.shift_count(self.first(b), 64)),
            _ => unreachable!("{pure:?} gives no indexed value"),
        }
    }

    fn shift_count(&self, count: Term, bits: u32) -> Term {
        self.resize(self.binary("and", count, u64::from(bits - 1)), bits)
    }

    /// An operation that takes no mode, on scalars or on vectors.
    pub(super) fn exact(&self, pure: Pure, operands: &[Term]) -> Term {
        use Pure::*;
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        let bits = a.ty.bits();
        let shift = |opcode| self.binary(opcode, a, self.shift_count(b, bits));
        let count = |name| self.resize(self.intrinsic(name, &[a, I1.constant(0)]), 32);
        let product_high = |extend| {
            let [a, b] = [a, b].map(|term| self.cast(extend, term, Element::Int(2 * bits)));
            self.resize(self.binary("lshr", self.binary("mul", a, b), u64::from(bits)), bits)
        };
        // All ones for a carry or a borrow.
        let carried = || self.cast("sext", operands[2], a.ty.element);
        let below = |a, b| self.mask(self.compare("ult", a, b));
        match pure {
            Add => self.binary("add", a, b),
            Subtract => self.binary("sub", a, b),
            Multiply => self.binary("mul", a, b),
            SignedMultiplyHigh => product_high("sext"),
            UnsignedMultiplyHigh => product_high("zext"),
            SignedMinimum => self.intrinsic("smin", operands),
            SignedMaximum => self.intrinsic("smax", operands),
            UnsignedMinimum => self.intrinsic("umin", operands),
            UnsignedMaximum => self.intrinsic("umax", operands),
            And => self.binary("and", a, b),
            Or => self.binary("or", a, b),
            Xor => self.binary("xor", a, b),
            Not => self.not(a),
            ShiftLeft => shift("shl"),
            UnsignedShiftRight => shift("lshr"),
            SignedShiftRight => shift("ashr"),
            CountOnes => self.resize(self.intrinsic("ctpop", operands), 32),
            LeadingZeros => count("ctlz"),
            TrailingZeros => count("cttz"),
            ReverseBits => self.intrinsic("bitreverse", operands),
            AddWithCarry => self.binary("sub", self.binary("add", a, b), carried()),
            SubtractWithBorrow => self.binary("add", self.binary("sub", a, b), carried()),
            Carry => {
                let sum = self.binary("add", a, b);
                self.binary("or", below(sum, a), below(self.binary("sub", sum, carried()), sum))
            }
            Borrow => {
                let equal = self.mask(self.compare("eq", a, b));
                self.binary("or", below(a, b), self.binary("and", equal, operands[2]))
            }
            Compare(condition) => self.mask(self.compare(predicate(condition), a, b)),
            Pack => self.pack(a, b),
            Low => self.half(a, false),
            High => self.half(a, true),
            SignExtend => self.cast("sext", a, I64.element),
            ZeroExtend => self.resize(a, 64),
            FromBits => self.to_float(a),
            ToBits => self.canonical_bits(a),
            Negate => self.define(a.ty, format_args!("fneg {a}")),
            Absolute => self.intrinsic("fabs", operands),
            ToSigned(to) => self.to_integer(a, element(to), true),
            ToUnsigned(to) => self.to_integer(a, element(to), false),
            _ => unreachable!("{pure:?} is written elsewhere"),
        }
    }
}

fn predicate(condition: IntCondition) -> &'static str {
    match condition {
        IntCondition::Equal => "eq",
        IntCondition::NotEqual => "ne",
        IntCondition::SignedLess => "slt",
        IntCondition::SignedLessEqual => "sle",
        IntCondition::UnsignedLess => "ult",
        IntCondition::UnsignedLessEqual => "ule",
    }
}
