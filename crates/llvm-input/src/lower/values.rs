//! Finds the scalars of a value, and converts between the forms in which a pointer is held.

use super::Held;
use super::address::Pointer;
use super::body::Body;
use super::integer::Int;
use crate::constant::{self, Relative};
use crate::layout::{aperture, leaves, space_of};
use crate::llvm::{Value, ValueKind};
use crate::{Lowered, Target, unsupported};
use wavelift_ir::{Operation, Space, Type};
use wavelift_semantics::Term;

impl<'a, 'm> Body<'a, 'm> {
    fn is_offset(&self, value: Value<'m>) -> bool {
        aperture(self.spaces.of(value)).is_some()
    }

    /// The widths of the scalars in which a value is held.
    pub fn held_widths(&self, value: Value<'m>) -> Lowered<Vec<u32>> {
        if self.is_offset(value) {
            Ok(vec![32])
        } else {
            Ok(leaves(value.ty())?.iter().map(|it| it.bits).collect())
        }
    }

    /// Gives a value its scalars. A pointer that is held as an offset may come in either form.
    pub fn define(&mut self, value: Value<'m>, held: Held<'a>) {
        let held = if self.is_offset(value) { vec![held[0].resize(32, false)] } else { held };
        self.values.insert(value, held);
    }

    /// A value as it is held.
    pub fn held(&self, value: Value<'m>) -> Lowered<Held<'a>> {
        match (self.values.get(&value), value.kind()) {
            (Some(held), _) => leaves(value.ty()).map(|_| held.clone()),
            (None, ValueKind::Instruction | ValueKind::Parameter) => {
                unsupported("a value that is never defined")
            }
            _ if self.is_offset(value) => Ok(vec![self.constant(value)?[0].resize(32, false)]),
            _ => self.constant(value),
        }
    }

    /// A value in the form in which `user` is held, where that is one of its sources.
    pub fn held_like(&self, value: Value<'m>, user: Value<'m>) -> Lowered<Held<'a>> {
        if self.is_offset(user) {
            Ok(vec![self.held(value)?[0].resize(32, false)])
        } else {
            self.get(value)
        }
    }

    /// A value's scalars as its type has them in memory, for a use that keeps no pointer.
    pub fn look_at(&self, value: Value<'m>) -> Lowered<Held<'a>> {
        let held = self.held(value)?;
        match value.ty().bits().filter(|_| self.is_offset(value)) {
            Some(bits) => Ok(vec![self.cast_space(
                &held[0],
                self.spaces.of(value),
                space_of(value.ty()),
                bits,
            )]),
            None => Ok(held),
        }
    }

    /// The same for any use.
    pub fn get(&self, value: Value<'m>) -> Lowered<Held<'a>> {
        if self.is_offset(value) && space_of(value.ty()) == Space::Generic {
            self.kernel.has_escaped.set(true);
        }
        self.look_at(value)
    }

    /// A value that is one scalar.
    pub fn scalar(&self, value: Value<'m>) -> Lowered<Int<'a>> {
        match &self.get(value)?[..] {
            [scalar] => Ok(scalar.clone()),
            _ => unsupported(format_args!("an operand of type `{:?}`", value.ty())),
        }
    }

    /// An integer as an `i32`, cut or extended with zeros.
    pub fn word(&self, value: Value<'m>) -> Lowered<Term<'a>> {
        Ok(self.scalar(value)?.resize(32, false).unsigned())
    }

    pub fn pointer(&self, value: Value<'m>) -> Lowered<Pointer<'a>> {
        let (space, held) = (self.spaces.of(value), self.held(value)?);
        let [address] = &held[..] else { return unsupported("a vector of addresses") };
        Ok(Pointer {
            space,
            address: address.resize(space.address_type().bits(), false).unsigned(),
        })
    }

    /// A pointer into one space as one of `bits` bits into another.
    pub fn cast_space(&self, pointer: &Int<'a>, from: Space, to: Space, bits: u32) -> Int<'a> {
        // AMD's null is all ones where addresses are offsets.
        let is_amd = self.kernel.program.target() == Target::Amdgcn;
        let cast = match (aperture(from), aperture(to)) {
            // An offset may step below zero, and must still compare as less.
            (Some(base), None) => {
                let offset = pointer.resize(32, false).signed();
                let generic = offset.widen().unsigned() + base;
                if is_amd { generic.unless(offset.equals(-1), 0) } else { generic }
            }
            (None, Some(_)) if is_amd => {
                pointer.resize(32, false).unsigned().unless(pointer.unsigned().equals(0), -1)
            }
            _ => return pointer.resize(bits, aperture(from).is_some()),
        };
        Int::from(cast).resize(bits, false)
    }

    fn constant(&self, value: Value<'m>) -> Lowered<Held<'a>> {
        let (value, ty, out) = (value.resolved(), value.ty(), self.out);
        let scalars = leaves(ty)?;
        Ok(match (value.kind(), ty.member_count()) {
            (ValueKind::Zero | ValueKind::Undefined, _) => {
                scalars.iter().map(|leaf| Int::constant(out, leaf.bits, &[])).collect()
            }
            (ValueKind::Aggregate | ValueKind::Integer | ValueKind::Float, Some(count)) => {
                let elements = (0..count as u32).filter_map(|index| value.element(index));
                let each =
                    elements.map(|element| self.get(element)).collect::<Lowered<Vec<_>>>()?;
                each.concat()
            }
            (ValueKind::Integer, _) => {
                vec![Int::constant(out, scalars[0].bits, &constant::limbs(value, scalars[0].bits))]
            }
            _ => {
                let symbol = |symbol: Value| match self.kernel.reach.shared.get(&symbol.identity())
                {
                    Some(&offset) => Ok(offset.into()),
                    None => self.kernel.program.image.address(symbol),
                };
                let Relative { offset, is_in_image } =
                    constant::scalar(value, self.kernel.program.target(), &symbol)?;
                if offset >> 32 == wavelift_ir::SHARED_APERTURE >> 32 && !self.is_offset(value) {
                    self.kernel.has_escaped.set(true);
                }
                match is_in_image {
                    true => vec![
                        (out.value(Operation::ImageBase, &[]) + out.constant(Type::I64, offset))
                            .into(),
                    ],
                    false => vec![Int::constant(out, scalars[0].bits, &[offset])],
                }
            }
        })
    }
}
