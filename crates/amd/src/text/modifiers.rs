//! The modifiers that follow an instruction's operands, such as `offset:4` and `row_shl:1`.

use super::cursor::{Cursor, Parsed};
use super::expression::Scope;
use super::print::{push, push_decimal, push_hexadecimal};
use crate::encoding::{Field, Form};

const SELECTS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const UNUSED: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
const OUTPUT_MODIFIERS: [(&str, i64, u32); 5] =
    [("mul", 1, 0), ("mul", 2, 1), ("mul", 4, 2), ("div", 2, 3), ("div", 1, 0)];
#[rustfmt::skip]
const DATA_FORMATS: [&str; 16] = [
    "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
    "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
];
const NUMBER_FORMATS: [&str; 8] =
    ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"];

/// Each DPP control: its name, its first code, and its first and last argument (0 for none).
const LANE_MOVES: [(&str, u32, u32, u32); 11] = [
    ("row_shl", 0x101, 1, 15),
    ("row_shr", 0x111, 1, 15),
    ("row_ror", 0x121, 1, 15),
    ("wave_shl", 0x130, 1, 1),
    ("wave_rol", 0x134, 1, 1),
    ("wave_shr", 0x138, 1, 1),
    ("wave_ror", 0x13c, 1, 1),
    ("row_mirror", 0x140, 0, 0),
    ("row_half_mirror", 0x141, 0, 0),
    ("row_bcast", 0x142, 15, 15),
    ("row_bcast", 0x143, 31, 31),
];

/// The value of a modifier that the text leaves out.
pub(super) fn default_value(field: Field) -> u32 {
    match field {
        Field::DstSel | Field::Src0Sel | Field::Src1Sel => 6,
        Field::DstUnused => 2,
        Field::RowMask | Field::BankMask => 15,
        Field::Format => 1,
        _ => 0,
    }
}

/// Writes a modifier after a space, unless it is one that is left out at this value.
pub(super) fn push(out: &mut String, field: Field, value: u32) {
    let mut key = || out.extend([" ", field.name(), ":"]);
    match field {
        Field::DstSel | Field::Src0Sel | Field::Src1Sel | Field::DstUnused => {
            key();
            let names = if field == Field::DstUnused { &UNUSED[..] } else { &SELECTS };
            out.extend(names.get(value as usize).copied());
        }
        Field::DppCtrl => push_lane_move(out, value),
        Field::Dmask if value == 0 => {}
        Field::RowMask | Field::BankMask | Field::Dmask => {
            key();
            push_hexadecimal(out, value);
        }
        _ if value == default_value(field) => {}
        Field::Offset | Field::Offset0 | Field::Offset1 | Field::BoundCtrl => {
            key();
            push_decimal(out, value);
        }
        Field::Omod => {
            let (name, factor, _) = OUTPUT_MODIFIERS[value as usize];
            push!(out, " {name}:{factor}");
        }
        Field::Swizzle => push_swizzle(out, value),
        Field::Format => {
            let (data, number) = (value as usize & 15, value as usize >> 4);
            let data = (data != 1).then(|| format!("BUF_DATA_FORMAT_{}", DATA_FORMATS[data]));
            let number =
                (number != 0).then(|| format!("BUF_NUM_FORMAT_{}", NUMBER_FORMATS[number]));
            push!(out, " format:[{}]", Vec::from_iter(data.into_iter().chain(number)).join(","));
        }
        _ => out.extend([" ", field.name()]),
    }
}

/// The field that a modifier's first word sets in this form.
pub(super) fn field_named(form: &Form, word: &str) -> Option<Field> {
    form.modifiers.iter().copied().find(|&field| match field {
        Field::Swizzle => word == "offset",
        Field::Omod => word == "mul" || word == "div",
        Field::DppCtrl => word == "quad_perm" || LANE_MOVES.iter().any(|(name, ..)| *name == word),
        _ => word == field.name(),
    })
}

/// Reads the modifier that is next, which sets a field of `width` bits, and returns its value.
pub(super) fn parse(
    cursor: &mut Cursor,
    scope: &dyn Scope,
    field: Field,
    width: u8,
) -> Parsed<u32> {
    let start = *cursor;
    let word = cursor.word();
    if field == Field::DppCtrl && word != "quad_perm" {
        let argument = if cursor.eat(":") { cursor.bounded(scope, 1..=31)? } else { 0 };
        let known = LANE_MOVES
            .iter()
            .find(|&&(name, _, first, last)| name == word && (first..=last).contains(&argument));
        let (_, code, first, _) =
            known.ok_or_else(|| start.error(format!("{word} cannot move by {argument}")))?;
        return Ok(code + argument - first);
    }
    if width == 1 && field != Field::BoundCtrl {
        return Ok(1);
    }
    cursor.expect(":")?;
    match field {
        Field::DstSel | Field::Src0Sel | Field::Src1Sel => cursor.one_of(&SELECTS),
        Field::DstUnused => cursor.one_of(&UNUSED),
        // Older assemblers spell the set bit as `bound_ctrl:0`, so both spellings set it.
        Field::BoundCtrl => cursor.bounded(scope, 0..=1).map(|_| 1),
        Field::Omod => {
            let factor = cursor.constant(scope)?;
            let known = OUTPUT_MODIFIERS.iter().find(|known| (known.0, known.1) == (word, factor));
            known.map(|known| known.2).ok_or_else(|| start.error("use mul:2, mul:4 or div:2"))
        }
        Field::DppCtrl => {
            cursor.expect("[")?;
            let lanes = quad_lanes(cursor, scope)?;
            cursor.expect("]").map(|()| lanes)
        }
        Field::Swizzle if cursor.eat_pair("swizzle", "(") => {
            let pattern = swizzle(cursor, scope)?;
            cursor.expect(")").map(|()| pattern)
        }
        Field::Format if cursor.eat("[") => buffer_format(cursor),
        _ => cursor.bounded(scope, 0..=(1 << width) - 1),
    }
}

fn push_lane_move(out: &mut String, value: u32) {
    match LANE_MOVES.iter().rfind(|(_, code, ..)| *code <= value) {
        None => push!(out, " quad_perm:[{}]", quad_text(value)),
        Some((name, _, 0, _)) => out.extend([" ", name]),
        Some((name, code, first, _)) => push!(out, " {name}:{}", value - code + first),
    }
}

fn quad_text(value: u32) -> String {
    [0, 2, 4, 6].map(|low| (value >> low & 3).to_string()).join(",")
}

fn quad_lanes(cursor: &mut Cursor, scope: &dyn Scope) -> Parsed<u32> {
    let mut value = cursor.bounded(scope, 0..=3)?;
    for low in [2, 4, 6] {
        cursor.expect(",")?;
        value |= cursor.bounded(scope, 0..=3)? << low;
    }
    Ok(value)
}

/// Without its top bit, a swizzle is three masks that make a lane's source from its own number.
fn push_swizzle(out: &mut String, value: u32) {
    let (and, or, xor) = (value & 31, value >> 5 & 31, value >> 10);
    let group = 32 - and;
    let pattern = match value {
        0x8000..=0x80ff => format!("QUAD_PERM,{}", quad_text(value)),
        0x8100.. => return push!(out, " offset:{value}"),
        _ if (and, or) == (31, 0) && xor.is_power_of_two() => format!("SWAP,{xor}"),
        _ if (and, or) == (31, 0) && xor > 0 && (xor + 1).is_power_of_two() => {
            format!("REVERSE,{}", xor + 1)
        }
        _ if group > 1 && group.is_power_of_two() && or < group && xor == 0 => {
            format!("BROADCAST,{group},{or}")
        }
        _ => {
            let (from_zero, from_one) = (or ^ xor, (and | or) ^ xor);
            let letter = |bit: u32| match (from_zero >> bit & 1, from_one >> bit & 1) {
                (0, 0) => '0',
                (1, 1) => '1',
                (0, _) => 'p',
                _ => 'i',
            };
            format!("BITMASK_PERM,\"{}\"", (0..5).rev().map(letter).collect::<String>())
        }
    };
    push!(out, " offset:swizzle({pattern})");
}

fn swizzle(cursor: &mut Cursor, scope: &dyn Scope) -> Parsed<u32> {
    const MODES: [&str; 5] = ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE"];
    let masks = |and: u32, or: u32, xor: u32| and | or << 5 | xor << 10;
    let mode = MODES[cursor.one_of(&MODES)? as usize];
    cursor.expect(",")?;
    let start = *cursor;
    let mut group = |sizes| match cursor.bounded(scope, sizes)? {
        size if size.is_power_of_two() => Ok(size),
        _ => Err(start.error("a group's size is a power of two")),
    };
    match mode {
        "SWAP" => Ok(masks(31, 0, group(1..=16)?)),
        "REVERSE" => Ok(masks(31, 0, group(2..=32)? - 1)),
        "BROADCAST" => {
            let size = group(2..=32)?;
            cursor.expect(",")?;
            Ok(masks(32 - size, cursor.bounded(scope, 0..=i64::from(size) - 1)?, 0))
        }
        "QUAD_PERM" => Ok(0x8000 | quad_lanes(cursor, scope)?),
        _ => {
            let letters = <[u8; 5]>::try_from(cursor.string()?).ok();
            let value = letters.and_then(|letters| {
                letters.iter().try_fold(0, |value, letter| {
                    let bits = [masks(0, 0, 0), masks(0, 1, 0), masks(1, 0, 0), masks(1, 0, 1)];
                    Some(value << 1 | bits[b"01pi".iter().position(|known| known == letter)?])
                })
            });
            value.ok_or_else(|| start.error("a mask has five of the letters 0, 1, p and i"))
        }
    }
}

fn buffer_format(cursor: &mut Cursor) -> Parsed<u32> {
    let mut value = default_value(Field::Format);
    loop {
        let word = cursor.peek_word();
        let find = |prefix, names: &[&str]| {
            let name = word.strip_prefix(prefix)?;
            names.iter().position(|&known| known == name).map(|index| index as u32)
        };
        value = match (
            find("BUF_DATA_FORMAT_", &DATA_FORMATS),
            find("BUF_NUM_FORMAT_", &NUMBER_FORMATS),
        ) {
            (Some(data), _) => value & !15 | data,
            (_, Some(number)) => value & 15 | number << 4,
            _ => return Err(cursor.expected("a BUF_DATA_FORMAT_ or BUF_NUM_FORMAT_ name")),
        };
        cursor.word();
        if !cursor.eat(",") {
            return cursor.expect("]").map(|()| value);
        }
    }
}
