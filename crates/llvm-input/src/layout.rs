//! Address spaces, and the scalars that a type is made of.

use crate::llvm::{Type, TypeKind};
use crate::{Lowered, unsupported};
use wavelift_ir::{PRIVATE_APERTURE, SHARED_APERTURE, Space};

/// The number that both targets give to shared memory.
pub const SHARED: u32 = 3;
const PRIVATE: u32 = 5;

/// A value with more scalars than this belongs in memory.
const MOST_LEAVES: usize = 1 << 12;
const WIDEST_INTEGER: u32 = 1 << 12;

/// The space that a type of pointer, or a vector of them, names.
pub fn space_of(pointer: Type) -> Space {
    match pointer.scalar().kind() {
        TypeKind::Pointer(0) => Space::Generic,
        TypeKind::Pointer(SHARED) => Space::Shared,
        TypeKind::Pointer(PRIVATE) => Space::Private,
        _ => Space::Global,
    }
}

/// The generic address of a space's first byte, if its addresses are offsets.
pub fn aperture(space: Space) -> Option<u64> {
    match space {
        Space::Shared => Some(SHARED_APERTURE),
        Space::Private => Some(PRIVATE_APERTURE),
        Space::Global | Space::Generic => None,
    }
}

/// One integer, float or pointer within a value.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    /// In bits, from the value's start in memory.
    pub offset: u64,
    pub bits: u32,
}

/// A type's scalars, in order.
pub fn leaves(ty: Type) -> Lowered<Vec<Leaf>> {
    fn add(ty: Type, offset: u64, leaves: &mut Vec<Leaf>) -> Lowered<()> {
        match (ty.bits(), ty.member_count()) {
            _ if leaves.len() >= MOST_LEAVES => {
                return unsupported(format_args!("a value of more than {MOST_LEAVES} scalars"));
            }
            (Some(bits @ ..=WIDEST_INTEGER), _) => leaves.push(Leaf { offset, bits }),
            (_, Some(_)) if ty.bytes() == 0 && ty.scalar().kind() != TypeKind::Other => {}
            (_, Some(count)) if ty.member(0).is_some() => {
                for (member, within) in (0..count).filter_map(|index| ty.member(index)) {
                    add(member, offset + within, leaves)?;
                }
            }
            _ if ty.kind() == TypeKind::Void => {}
            _ => return unsupported(format_args!("the type `{ty:?}`")),
        }
        Ok(())
    }
    let mut leaves = Vec::new();
    add(ty, 0, &mut leaves).map(|()| leaves)
}
