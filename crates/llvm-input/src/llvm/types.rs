//! Types, with the sizes that the module's data layout gives them.

use super::Module;
use super::api::{Handle, call, take};
use std::fmt;

#[derive(Clone, Copy)]
pub struct Type<'m> {
    module: &'m Module,
    handle: Handle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypeKind<'m> {
    Void,
    Integer(u32),
    Half,
    BFloat,
    Float,
    Double,
    /// With its address space.
    Pointer(u32),
    Vector(Type<'m>, u32),
    Array(Type<'m>, u64),
    /// With the number of its fields.
    Struct(u32),
    Function,
    Other,
}

impl<'m> Type<'m> {
    pub(super) fn new(module: &'m Module, handle: Handle) -> Self {
        Self { module, handle }
    }

    pub fn kind(self) -> TypeKind<'m> {
        let element = || Self::new(self.module, call!(LLVMGetElementType(self.handle)));
        match call!(LLVMGetTypeKind(self.handle)) {
            0 => TypeKind::Void,
            1 => TypeKind::Half,
            2 => TypeKind::Float,
            3 => TypeKind::Double,
            8 => TypeKind::Integer(call!(LLVMGetIntTypeWidth(self.handle))),
            9 => TypeKind::Function,
            10 => TypeKind::Struct(call!(LLVMCountStructElementTypes(self.handle))),
            11 => TypeKind::Array(element(), call!(LLVMGetArrayLength2(self.handle))),
            12 => TypeKind::Pointer(call!(LLVMGetPointerAddressSpace(self.handle))),
            13 => TypeKind::Vector(element(), call!(LLVMGetVectorSize(self.handle))),
            18 => TypeKind::BFloat,
            _ => TypeKind::Other,
        }
    }

    /// A vector's element, or else the type itself.
    pub fn scalar(self) -> Self {
        if let TypeKind::Vector(element, _) = self.kind() { element } else { self }
    }

    /// The width of an integer, a float or a pointer.
    pub fn bits(self) -> Option<u32> {
        Some(match self.kind() {
            TypeKind::Integer(bits) => bits,
            TypeKind::Half | TypeKind::BFloat => 16,
            TypeKind::Float => 32,
            TypeKind::Double => 64,
            TypeKind::Pointer(space) => {
                8 * call!(LLVMPointerSizeForAS(self.module.layout(), space))
            }
            _ => return None,
        })
    }

    fn is_sized(self) -> bool {
        call!(LLVMTypeIsSized(self.handle)) != 0 && self.scalar().kind() != TypeKind::Other
    }

    /// The distance between two in an array. It is zero for a type that has no size.
    pub fn bytes(self) -> u64 {
        if self.is_sized() {
            call!(LLVMABISizeOfType(self.module.layout(), self.handle))
        } else {
            0
        }
    }

    pub fn alignment(self) -> u64 {
        if self.is_sized() {
            call!(LLVMABIAlignmentOfType(self.module.layout(), self.handle)).into()
        } else {
            1
        }
    }

    /// The type of a member of an aggregate or a vector, and its offset in bits.
    pub fn member(self, index: u64) -> Option<(Self, u64)> {
        Some(match self.kind() {
            TypeKind::Vector(element, _) => (element, index.wrapping_mul(element.bits()?.into())),
            TypeKind::Array(element, _) => (element, index.wrapping_mul(8 * element.bytes())),
            TypeKind::Struct(count) if index < count.into() && self.is_sized() => {
                let field = Self::new(
                    self.module,
                    call!(LLVMStructGetTypeAtIndex(self.handle, index as u32)),
                );
                (
                    field,
                    8 * call!(LLVMOffsetOfElement(self.module.layout(), self.handle, index as u32)),
                )
            }
            _ => return None,
        })
    }

    /// The number of members of an aggregate or a vector.
    pub fn member_count(self) -> Option<u64> {
        match self.kind() {
            TypeKind::Vector(_, count) | TypeKind::Struct(count) => Some(count.into()),
            TypeKind::Array(_, count) => Some(count),
            _ => None,
        }
    }

    /// The number of a function's own parameters, if it takes more arguments than those.
    pub fn variadic_from(self) -> Option<usize> {
        let is_variadic =
            self.kind() == TypeKind::Function && call!(LLVMIsFunctionVarArg(self.handle)) != 0;
        is_variadic.then(|| call!(LLVMCountParamTypes(self.handle)) as usize)
    }

    /// A function's result.
    pub fn result(self) -> Option<Self> {
        (self.kind() == TypeKind::Function)
            .then(|| Self::new(self.module, call!(LLVMGetReturnType(self.handle))))
    }
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.handle == other.handle
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = call!(LLVMPrintTypeToString(self.handle));
        // SAFETY: it is a message.
        f.write_str(&unsafe { take(text) })
    }
}
