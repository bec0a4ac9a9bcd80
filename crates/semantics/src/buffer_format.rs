//! The elements of AMD's typed buffers: up to four components, each converted on its way.
//!
//! A `format` operand has the data format in bits 0 to 3 and the number format in bits 4 to 6, as
//! an instruction has them, and [`HALF_REGISTERS`] above.

use wavelift_ir::Helper;
use wavelift_ir::Type::I32;
use wavelift_ir::float::{Exact, Format};
use wavelift_ir::{FloatMode, Rounding};

/// Says that a register holds a component in 16 bits.
pub const HALF_REGISTERS: u32 = 1 << 7;

/// The selector of the first component. Zero and one select those numbers.
pub const FIRST_COMPONENT: u32 = 4;

/// `format`: the size of an element, or zero for a format that has no meaning.
pub static ELEMENT_BYTES: Helper = Helper {
    name: "buffer_element_bytes",
    parameters: &[I32],
    result: I32,
    body: |operands| (Layout::new(operands[0]).widths.iter().sum::<u32>() / 8).into(),
};

/// `format, selector, word, word, word, word`: what a register gets of an element.
pub static DECODE: Helper = Helper {
    name: "buffer_decode",
    parameters: &[I32; 6],
    result: I32,
    body: |operands| Layout::new(operands[0]).decode(operands[1] as u32, &operands[2..]).into(),
};

/// `format, index, x, y, z, w`: one word of the element that holds these registers.
pub static ENCODE: Helper = Helper {
    name: "buffer_encode",
    parameters: &[I32; 6],
    result: I32,
    body: |operands| {
        let element = Layout::new(operands[0]).encode(&operands[2..]);
        ((element >> (32 * (operands[1] & 3))) as u32).into()
    },
};

/// The widths of each data format's components, from the lowest bit up.
const WIDTHS: [&[u32]; 16] = [
    &[],
    &[8],
    &[16],
    &[8, 8],
    &[32],
    &[16, 16],
    &[11, 11, 10],
    &[10, 11, 11],
    &[2, 10, 10, 10],
    &[10, 10, 10, 2],
    &[8, 8, 8, 8],
    &[32, 32],
    &[16, 16, 16, 16],
    &[32, 32, 32],
    &[32, 32, 32, 32],
    &[],
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Number {
    /// The whole range stands for 0 or -1 up to 1.
    Normalised,
    /// An integer in memory and a float in a register.
    Scaled,
    Integer,
    Float,
}

struct Layout {
    widths: &'static [u32],
    number: Number,
    is_signed: bool,
    register: Format,
}

impl Layout {
    fn new(format: u64) -> Self {
        let (widths, number_format) = (WIDTHS[format as usize & 15], format >> 4 & 7);
        let number = [Number::Normalised, Number::Scaled, Number::Integer, Number::Float]
            [number_format as usize / 2];
        let has_floats = widths.iter().all(|&width| width >= 10);
        let is_valid = number != Number::Float || number_format == 7 && has_floats;
        let in_halves = format as u32 & HALF_REGISTERS != 0;
        Self {
            widths: if is_valid { widths } else { &[] },
            number,
            is_signed: number_format & 1 != 0,
            register: if in_halves { Format::Half } else { Format::Single },
        }
    }

    fn offset(&self, component: usize) -> u32 {
        self.widths[..component].iter().sum()
    }

    /// The least and the largest integer of this width.
    fn range(&self, width: u32) -> (i64, i64) {
        if self.is_signed {
            (-1 << (width - 1), (1 << (width - 1)) - 1)
        } else {
            (0, (1 << width) - 1)
        }
    }

    fn extend(&self, bits: u64, width: u32) -> i64 {
        let top = bits << (64 - width);
        if self.is_signed { top as i64 >> (64 - width) } else { (top >> (64 - width)) as i64 }
    }

    fn register_bits(&self) -> u32 {
        self.register.sign().trailing_zeros() + 1
    }

    fn decode(&self, selector: u32, words: &[u64]) -> u32 {
        let element = words.iter().rev().fold(0, |element, &word| element << 32 | u128::from(word));
        let component = selector.wrapping_sub(FIRST_COMPONENT) as usize;
        let float = |value: f64| convert(value.to_bits(), Format::Double, self.register);
        let bits = match (self.widths.get(component), self.number) {
            // A missing fourth component is one, and any other is zero.
            (None, Number::Integer) => (selector == 1 || component == 3).into(),
            (None, _) => float((selector == 1 || component == 3).into()),
            (Some(&width), number) => {
                let bits = (element >> self.offset(component)) as u64 & ((1 << width) - 1);
                let (integer, most) = (self.extend(bits, width), self.range(width).1);
                match (number, width) {
                    (Number::Normalised, _) => float((integer as f64 / most as f64).max(-1.0)),
                    (Number::Scaled, _) => float(integer as f64),
                    (Number::Integer, _) => integer as u64,
                    (Number::Float, 32) => convert(bits, Format::Single, self.register),
                    (Number::Float, 16) => convert(bits, Format::Half, self.register),
                    // Floats of 10 and 11 bits are halves without a sign and the last digits.
                    (Number::Float, _) => {
                        convert(bits << (15 - width), Format::Half, self.register)
                    }
                }
            }
        };
        bits as u32 & u32::MAX >> (32 - self.register_bits())
    }

    fn encode(&self, registers: &[u64]) -> u128 {
        let components = self.widths.iter().zip(registers).enumerate();
        components.fold(0, |element, (component, (&width, &register))| {
            let bits = self.encode_component(width, register) & ((1 << width) - 1);
            element | u128::from(bits) << self.offset(component)
        })
    }

    fn encode_component(&self, width: u32, register: u64) -> u64 {
        let (least, most) = self.range(width);
        let value = f64::from_bits(convert(register, self.register, Format::Double));
        let integer = match (self.number, width) {
            (Number::Normalised, _) => {
                (value.clamp(-1.0, 1.0) * most as f64).round_ties_even() as i64
            }
            (Number::Scaled, _) => value as i64,
            (Number::Integer, _) => self.extend(register, self.register_bits()),
            (Number::Float, 32) => return convert(register, self.register, Format::Single),
            (Number::Float, 16) => return convert(register, self.register, Format::Half),
            (Number::Float, _) if value <= 0.0 => 0,
            (Number::Float, _) => {
                let mode = FloatMode { rounding: Rounding::TowardZero, ..FloatMode::IEEE };
                let half = Exact::new(self.register, register, mode).round(Format::Half, mode);
                return half >> (15 - width);
            }
        };
        integer.clamp(least, most) as u64
    }
}

fn convert(bits: u64, from: Format, to: Format) -> u64 {
    if from == to {
        bits
    } else {
        Exact::new(from, bits, FloatMode::IEEE).round(to, FloatMode::IEEE)
    }
}
