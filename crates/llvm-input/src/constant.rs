//! Evaluates the scalar constants of a module.

use crate::layout::{aperture, space_of};
use crate::llvm::{Opcode, Type, Value, ValueKind};
use crate::{Lowered, Target, unsupported};
use wavelift_ir::Space;

/// A number of up to 64 bits, to which the image's base may still have to be added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relative {
    pub offset: u64,
    pub is_in_image: bool,
}

impl From<u64> for Relative {
    fn from(offset: u64) -> Self {
        Self { offset, is_in_image: false }
    }
}

/// The 64-bit parts of a constant integer of any width, the lowest first.
pub fn limbs(integer: Value, bits: u32) -> Vec<u64> {
    if let Some(number) = integer.as_number() {
        return vec![number];
    }
    // The C API gives a wide one only as text.
    let text = format!("{integer:?}");
    let mut limbs = vec![0_u64; bits.div_ceil(64) as usize];
    let mut multiply_add = |factor: u128, mut carry: u128, flip: u64| {
        for limb in &mut limbs {
            carry += u128::from(*limb ^ flip) * factor;
            (*limb, carry) = (carry as u64, carry >> 64);
        }
    };
    let number = text.rsplit(' ').next().unwrap_or_default();
    number
        .chars()
        .filter_map(|digit| digit.to_digit(10))
        .for_each(|digit| multiply_add(10, digit.into(), 0));
    if number.starts_with('-') {
        multiply_add(1, 1, u64::MAX);
    }
    limbs.last_mut().into_iter().for_each(|top| *top &= u64::MAX >> (bits.wrapping_neg() % 64));
    limbs
}

/// The steps of a `getelementptr`: a constant number of bytes, and the other indices with their scales.
pub fn steps(address: Value) -> Lowered<(u64, Vec<(Value, u64)>)> {
    let (mut offset, mut scaled, mut within) = (0_u64, Vec::new(), None::<Type>);
    for &index in &address.operands()[1..] {
        let splat = (index.kind() == ValueKind::Aggregate).then(|| index.element(0)).flatten();
        let field = if index.kind() == ValueKind::Zero {
            Some(0)
        } else {
            splat.unwrap_or(index).as_number()
        };
        let (member, scale) = match within.map(|ty| (ty, ty.kind())) {
            None => (address.element_type(), address.element_type().bytes()),
            Some((ty, crate::llvm::TypeKind::Struct(_))) => {
                let Some((member, bits)) = field.and_then(|field| ty.member(field)) else {
                    return unsupported("this index");
                };
                (offset, within) = (offset.wrapping_add(bits / 8), Some(member));
                continue;
            }
            Some((ty, _)) => ty.member(1).map_or_else(
                || unsupported("this index"),
                |(member, bits)| Ok((member, bits / 8)),
            )?,
        };
        match (index.as_number(), index.ty().bits()) {
            (Some(number), Some(bits)) => {
                let signed = (number << (64 - bits)).cast_signed() >> (64 - bits);
                offset = offset.wrapping_add(signed.cast_unsigned().wrapping_mul(scale));
            }
            _ => scaled.push((index, scale)),
        }
        within = Some(member);
    }
    Ok((offset, scaled))
}

/// The value of a scalar constant of up to 64 bits. `symbol` gives the addresses of variables,
/// functions and blocks.
pub fn scalar(
    constant: Value,
    target: Target,
    symbol: &impl Fn(Value) -> Lowered<Relative>,
) -> Lowered<Relative> {
    let constant = constant.resolved();
    let refuse = || unsupported(format_args!("the constant `{constant:?}`"));
    let Some(bits @ ..=64) = constant.ty().bits() else { return refuse() };
    let operand = |index: usize| scalar(constant.operands()[index], target, symbol);
    let Relative { offset, is_in_image } = match (constant.kind(), constant.opcode()) {
        (ValueKind::Zero | ValueKind::Undefined, _) => 0.into(),
        (ValueKind::Integer, _) => limbs(constant, bits)[0].into(),
        (ValueKind::Float, _) => {
            constant.float_bits().map_or_else(refuse, |bits| Ok(bits.into()))?
        }
        (ValueKind::Variable | ValueKind::Function, _) => symbol(constant)?,
        (ValueKind::BlockAddress, _) => symbol(constant.addressed_block())?,
        (
            _,
            Opcode::Trunc
            | Opcode::PtrToInt
            | Opcode::PtrToAddr
            | Opcode::IntToPtr
            | Opcode::BitCast,
        ) => operand(0)?,
        (_, Opcode::AddrSpaceCast) => {
            let (from, source) = (space_of(constant.operands()[0].ty()), operand(0)?);
            let null = |space| {
                if target == Target::Amdgcn && aperture(space).is_some() {
                    u32::MAX.into()
                } else {
                    0
                }
            };
            let base = |space: Space| aperture(space).unwrap_or(0);
            let to = space_of(constant.ty());
            match target == Target::Amdgcn && source == null(from).into() {
                true => null(to).into(),
                false => Relative {
                    offset: source.offset.wrapping_add(base(from)).wrapping_sub(base(to)),
                    ..source
                },
            }
        }
        (_, Opcode::GetElementPtr) => {
            let ((mut offset, scaled), base) = (steps(constant)?, operand(0)?);
            for (index, scale) in scaled {
                let Relative { offset: index, is_in_image: false } = scalar(index, target, symbol)?
                else {
                    return refuse();
                };
                offset = offset.wrapping_add(index.wrapping_mul(scale));
            }
            Relative { offset: base.offset.wrapping_add(offset), ..base }
        }
        (_, opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Xor)) => {
            let (a, b) = (operand(0)?, operand(1)?);
            let (offset, is_in_image) = match (opcode, a.is_in_image, b.is_in_image) {
                (Opcode::Add, x, y) if !(x && y) => (a.offset.wrapping_add(b.offset), x || y),
                (Opcode::Sub, x, y) if x || !y => (a.offset.wrapping_sub(b.offset), x != y),
                (Opcode::Mul, false, false) => (a.offset.wrapping_mul(b.offset), false),
                (Opcode::Xor, false, false) => (a.offset ^ b.offset, false),
                _ => return refuse(),
            };
            Relative { offset, is_in_image }
        }
        _ => return refuse(),
    };
    if is_in_image && bits < 64 {
        refuse()
    } else {
        Ok(Relative { offset: offset & u64::MAX >> (64 - bits), is_in_image })
    }
}
