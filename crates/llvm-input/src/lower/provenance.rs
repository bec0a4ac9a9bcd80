//! Finds the generic pointers that always lead into one space.
//!
//! Those into shared or private memory are then held as 32-bit offsets, and all are used as what
//! they are, which is far faster than choosing the space lane by lane.

use crate::layout::space_of;
use crate::llvm::{Opcode, TypeKind, Value, ValueKind};
use rustc_hash::FxHashMap;
use wavelift_ir::Space;

pub struct Spaces<'m>(FxHashMap<Value<'m>, Space>);

impl<'m> Spaces<'m> {
    /// Takes a function's blocks and the spaces of its arguments.
    pub fn new(blocks: &[Value<'m>], arguments: impl Iterator<Item = (Value<'m>, Space)>) -> Self {
        let mut spaces = Self(arguments.collect());
        let instructions = blocks.iter().flat_map(|block| block.instructions());
        let pointers: Vec<_> =
            instructions.filter(|it| it.ty().kind() == TypeKind::Pointer(0)).collect();
        // What nothing but undefined pointers reaches is settled last.
        for fallback in [None, Some(Space::Generic)] {
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for &pointer in &pointers {
                    let known = spaces.0.get(&pointer).copied();
                    if let Some(space) = meet(known, spaces.derived(pointer).or(fallback)) {
                        changed |= spaces.0.insert(pointer, space) != Some(space);
                    }
                }
            }
        }
        spaces
    }

    /// The space that a value points into. It is generic for what is no pointer.
    pub fn of(&self, value: Value<'m>) -> Space {
        self.known(value).unwrap_or(Space::Generic)
    }

    fn known(&self, value: Value<'m>) -> Option<Space> {
        match (value.ty().kind(), value.kind()) {
            (TypeKind::Pointer(0), ValueKind::Instruction | ValueKind::Parameter) => {
                self.0.get(&value).copied()
            }
            (TypeKind::Pointer(0), ValueKind::Undefined) => None,
            (TypeKind::Pointer(0), ValueKind::Expression) => self.derived(value),
            (TypeKind::Pointer(0), _) => Some(Space::Global),
            (TypeKind::Pointer(_), _) => Some(space_of(value.ty())),
            _ => Some(Space::Generic),
        }
    }

    fn derived(&self, pointer: Value<'m>) -> Option<Space> {
        let operands = pointer.operands();
        let sources = match pointer.opcode() {
            Opcode::Alloca => return Some(Space::Private),
            Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::BitCast | Opcode::Freeze => {
                &operands[..1]
            }
            Opcode::Select => &operands[1..],
            Opcode::Phi => &operands,
            _ => return Some(Space::Generic),
        };
        sources.iter().fold(None, |space, &source| meet(space, self.known(source)))
    }
}

fn meet(a: Option<Space>, b: Option<Space>) -> Option<Space> {
    if a.is_some() && b.is_some() && a != b { Some(Space::Generic) } else { a.or(b) }
}
