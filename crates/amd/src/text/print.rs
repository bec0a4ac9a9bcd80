//! Prints an instruction as `llvm-objdump` does.

use std::fmt;

use super::registers::push_registers;
use super::{modifiers, symbolic};
use crate::encoding::{Field, Instruction, Operand, OperandKind, Place, Type};

/// Appends formatted text to a string. The common cases avoid it, since it is slow.
macro_rules! push {
    ($out:expr, $($arguments:tt)*) => {{
        use std::fmt::Write as _;
        write!($out, $($arguments)*).expect("a string takes any text")
    }};
}
pub(super) use push;

pub(super) fn push_decimal(out: &mut String, value: u32) {
    if value >= 10 {
        push_decimal(out, value / 10);
    }
    out.push(char::from(b'0' + (value % 10) as u8));
}

pub(super) fn push_hexadecimal(out: &mut String, value: u32) {
    out.push_str("0x");
    for digit in (0..=value.checked_ilog2().unwrap_or(0) / 4).rev() {
        out.push(char::from(b"0123456789abcdef"[(value >> (4 * digit) & 15) as usize]));
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        push_instruction(&mut text, self, None);
        formatter.pad(&text)
    }
}

/// Writes an instruction, with `symbol` in place of its branch distance or its literal.
pub(super) fn push_instruction(out: &mut String, instruction: &Instruction, symbol: Option<&str>) {
    out.push_str(instruction.name());
    out.push_str(instruction.form().suffix());
    let mut separator = " ";
    for spec in &instruction.row().operands {
        let operand = instruction.resolve(spec);
        let is_left_out = match operand.place {
            Place::Off => spec.kind.is_destination(),
            Place::Immediate(0) => spec.kind == OperandKind::OptionalNumber,
            _ => false,
        };
        if is_left_out {
            continue;
        }
        out.push_str(separator);
        separator = if spec.kind == OperandKind::ExportTarget { " " } else { ", " };
        match (operand.place, symbol) {
            (Place::Immediate(_) | Place::Literal(_), Some(symbol)) => out.push_str(symbol),
            (Place::Immediate(value), None) => symbolic::push(out, instruction, spec, value),
            (Place::Literal(word), None) if spec.field == Field::Literal => {
                push_hexadecimal(out, word);
            }
            _ => push_operand(out, &operand),
        }
    }
    for &field in &instruction.form().modifiers {
        modifiers::push(out, field, instruction.field(field));
    }
}

fn push_operand(out: &mut String, operand: &Operand) {
    if !(operand.abs || operand.neg || operand.sext) {
        return push_place(out, operand.place, operand.ty, operand.dwords);
    }
    let (before, after) = match (operand.sext, operand.neg, operand.abs) {
        (true, ..) => ("sext(", ")"),
        (_, true, true) => ("-|", "|"),
        (_, false, _) => ("|", "|"),
        // `-1` would be another constant.
        _ if operand.constant().is_some() => ("neg(", ")"),
        _ => ("-", ""),
    };
    out.push_str(before);
    push_place(out, operand.place, operand.ty, operand.dwords);
    out.push_str(after);
}

pub(super) fn push_place(out: &mut String, place: Place, ty: Type, dwords: u8) {
    match place {
        Place::Integer(value) => {
            out.push_str(if value < 0 { "-" } else { "" });
            push_decimal(out, value.unsigned_abs().into());
        }
        Place::Float(float) => match ty.bits() {
            16 if !ty.is_float() => push_hexadecimal(out, float.bits(Type::F16) as u32),
            16 | 32 => push!(out, "{:?}", float.value() as f32),
            // The shortest digits that give 1/(2π) back are not the ones that LLVM chose.
            _ if float.value().abs() < 0.5 => push!(out, "{:.17}", float.value()),
            _ => push!(out, "{:?}", float.value()),
        },
        Place::Literal(word) => push_literal(out, word, ty),
        _ => push_registers(out, place, dwords),
    }
}

/// A literal that could have been an inline constant is marked, so that it stays a literal.
fn push_literal(out: &mut String, word: u32, ty: Type) {
    let inline = match ty {
        Type::F64 => match Place::inline(u64::from(word) << 32, ty) {
            Some(inline) => return push_place(out, inline, ty, 2),
            None => None,
        },
        Type::B16 | Type::U16 | Type::I16 => Place::inline(word.into(), Type::B32),
        _ => Place::inline(ty.truncate(word.into()), ty),
    };
    if inline.is_some() {
        push!(out, "lit({word:#x})");
    } else {
        push_hexadecimal(out, ty.truncate(word.into()) as u32);
    }
}
