//! Pointers, and the arithmetic on them.

use super::Held;
use super::body::Body;
use super::integer::Int;
use crate::llvm::Value;
use crate::{Lowered, constant};
use wavelift_ir::Space;
use wavelift_semantics::Term;

/// An address in the form that an access to its space takes.
#[derive(Clone, Copy)]
pub struct Pointer<'a> {
    pub space: Space,
    pub address: Term<'a>,
}

impl<'a> Pointer<'a> {
    pub fn plus(self, bytes: u64) -> Self {
        if bytes == 0 { self } else { Self { address: self.address + bytes, ..self } }
    }

    /// Steps by an `i64`.
    pub fn advanced(self, bytes: Term<'a>) -> Self {
        let bytes = if self.address.ty() == bytes.ty() { bytes } else { bytes.low() };
        Self { address: self.address + bytes, ..self }
    }
}

impl<'a, 'm> Body<'a, 'm> {
    /// A `getelementptr`. Where it makes a vector, a scalar operand stands for all elements.
    pub fn element_address(&self, instruction: Value<'m>) -> Lowered<Held<'a>> {
        let (offset, steps) = constant::steps(instruction)?;
        let bases = self.held_like(instruction.operands()[0], instruction)?;
        let indices =
            steps.iter().map(|&(index, _)| self.get(index)).collect::<Lowered<Vec<_>>>()?;
        let element = |number: usize| {
            let pick = |held: &Held<'a>| held[number.min(held.len() - 1)].clone();
            let base = pick(&bases);
            let mut address = base.unsigned();
            for (index, &(_, scale)) in indices.iter().zip(&steps) {
                let index = pick(index).resize(base.bits, true).unsigned();
                address = address
                    + if scale.is_power_of_two() && scale.ilog2() < base.bits {
                        index << scale.ilog2()
                    } else {
                        index * scale
                    };
            }
            Int::new(base.bits, address + offset)
        };
        Ok((0..instruction.ty().member_count().unwrap_or(1) as usize).map(element).collect())
    }
}
