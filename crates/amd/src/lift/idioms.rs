//! Replaces the sequences that AMD's compilers emit with single operations that give the same bits.

use wavelift_ir::{FloatMode, Function, Helper, Instruction, Operation, Pure, Type, Value};
use wavelift_semantics::division::Steps;

/// Overwrites the last instruction of each division with a plain one. The rest becomes dead code.
pub fn fuse(function: &mut Function) {
    let producers = Producers { function, definitions: function.definitions() };
    let mut divisions = Vec::new();
    for block in function.blocks() {
        for (position, instruction) in function[block].instructions.iter().enumerate() {
            divisions.extend(producers.division(instruction).map(|found| (block, position, found)));
        }
    }
    for (block, position, operands) in divisions {
        let instruction = &mut function[block].instructions[position];
        instruction.operation = Pure::FloatDivide.into();
        instruction.operands = operands[..].into();
    }
}

struct Producers<'a> {
    function: &'a Function,
    definitions: Vec<Option<&'a Instruction>>,
}

impl Producers<'_> {
    /// The numerator, denominator and mode of the division that ends in this instruction.
    fn division(&self, last: &Instruction) -> Option<[Value; 3]> {
        let Operation::Pure(Pure::Call(helper)) = last.operation else { return None };
        let steps = Steps::of(helper.result);
        let &[quotient, denominator, numerator, mode] = &last.operands[..] else { return None };
        let is_exact_mode = [FloatMode::IEEE, FloatMode::FLUSH].contains(&self.mode(mode)?);
        require(*helper == steps.fix_up && is_exact_mode)?;

        let is_scaled = |value, original| {
            let expected = [original, denominator, numerator, mode];
            self.call::<4>(value, &steps.scale)
                .is_some_and(|found| self.are_same(&found, &expected))
        };
        let is_negated_divisor = |value| {
            self.operands(value, Pure::Negate).is_some_and(|[value]| is_scaled(value, denominator))
        };
        let [remainder, reciprocal, estimate, flag, last_mode] =
            self.call(quotient, &steps.rescaling_multiply_add)?;
        require(last_mode == mode && self.is_flag(flag, steps, &[denominator, numerator, mode]))?;

        // `dividend - divisor * estimate`, which is the error of a reciprocal if the dividend is one.
        let dividend_of = |error, estimate| {
            let (divisor, dividend) = self.multiply_add(error, estimate)?;
            is_negated_divisor(divisor).then_some(dividend)
        };
        let dividend = dividend_of(remainder, estimate)?;
        require(is_scaled(dividend, numerator))?;

        // Singles refine the reciprocal once and then the quotient. Doubles refine the reciprocal twice.
        let refined_from = |better| {
            let [.., coarser, _] = self.operands::<4>(better, Pure::FusedMultiplyAdd)?;
            let (error, _) = self.multiply_add(better, coarser)?;
            self.is_one(dividend_of(error, coarser)?).then_some(coarser)
        };
        let (product, first_reciprocal) = if helper.result == Type::F64 {
            (estimate, refined_from(refined_from(reciprocal)?)?)
        } else {
            let (error, product) = self.multiply_add(estimate, reciprocal)?;
            require(dividend_of(error, product)? == dividend)?;
            (product, refined_from(reciprocal)?)
        };
        let [a, b, product_mode] = self.operands(product, Pure::FloatMultiply)?;
        require(
            other_of([a, b], reciprocal)? == dividend
                && self.mode(product_mode)? == FloatMode::IEEE,
        )?;
        let [one, divisor, _] =
            self.operands(self.unflushed(first_reciprocal), Pure::FloatDivide)?;
        require(self.is_one(one) && is_scaled(self.unflushed(divisor), denominator))?;
        Some([numerator, denominator, mode])
    }

    fn operands<const COUNT: usize>(
        &self,
        value: Value,
        operation: impl Into<Operation>,
    ) -> Option<[Value; COUNT]> {
        let instruction = self.definitions[value.index()]?;
        require(instruction.operation == operation.into())?;
        instruction.operands[..].try_into().ok()
    }

    fn call<const COUNT: usize>(
        &self,
        value: Value,
        helper: &'static Helper,
    ) -> Option<[Value; COUNT]> {
        self.operands(value, Pure::Call(helper))
    }

    fn mode(&self, value: Value) -> Option<FloatMode> {
        self.function.as_constant(value).map(|bits| FloatMode::from_bits(bits as u32))
    }

    fn is_one(&self, value: Value) -> bool {
        let is_double = self.function.type_of(value) == Type::F64;
        let one = if is_double { 1f64.to_bits() } else { 1f32.to_bits().into() };
        self.function.as_constant(value) == Some(one)
    }

    /// The other factor and the addend of a multiply-add that keeps denormals and has `factor`.
    fn multiply_add(&self, value: Value, factor: Value) -> Option<(Value, Value)> {
        let [a, b, addend, mode] = self.operands(value, Pure::FusedMultiplyAdd)?;
        require(self.mode(mode)? == FloatMode::IEEE)?;
        Some((other_of([a, b], factor)?, addend))
    }

    /// A value before `always_flushing` chose between it and its product with zero.
    fn unflushed(&self, value: Value) -> Value {
        let unflushed = || {
            let [_, flushed, kept] = self.operands(value, Pure::Select)?;
            let [a, b, _] = self.operands(flushed, Pure::FloatMultiply)?;
            (self.function.as_constant(other_of([a, b], kept)?) == Some(0)).then_some(kept)
        };
        unflushed().unwrap_or(value)
    }

    /// Whether a mask is the rescaling flag for these operands, on its way through EXEC and VCC.
    fn is_flag(&self, mask: Value, steps: &'static Steps, operands: &[Value; 3]) -> bool {
        let is_flag = |mask| {
            self.call::<3>(mask, &steps.needs_rescale)
                .is_some_and(|found| self.are_same(&found, operands))
        };
        let bits = self.operands(mask, Operation::Lanes);
        let mask = bits
            .and_then(|[bits]| self.operands(bits, Operation::Ballot))
            .map_or(mask, |[mask]| mask);
        is_flag(mask)
            || self.operands(mask, Pure::And).is_some_and(|[a, b]| is_flag(a) || is_flag(b))
    }

    fn are_same(&self, these: &[Value], those: &[Value]) -> bool {
        these.iter().zip(those).all(|(&a, &b)| self.signed_origin(a) == self.signed_origin(b))
    }

    /// A value as its origin and the bits of its sign's modifiers, since each use may repeat them.
    fn signed_origin(&self, value: Value) -> (Value, bool, bool) {
        let negated = self.operands(value, Pure::Negate).map(|[value]| value);
        let value = negated.unwrap_or(value);
        let absolute = self.operands(value, Pure::Absolute).map(|[value]| value);
        (absolute.unwrap_or(value), negated.is_some(), absolute.is_some())
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn other_of([a, b]: [Value; 2], known: Value) -> Option<Value> {
    if a == known { Some(b) } else { (b == known).then_some(a) }
}
