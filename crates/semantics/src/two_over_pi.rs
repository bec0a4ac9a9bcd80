//! The digits of 2/π that reduce a large angle exactly.

use wavelift_ir::float::{Exact, Format};
use wavelift_ir::{FloatMode, Helper, Rounding, Type};

/// The binary digits after the point, the most significant first.
const DIGITS: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// The hardware's table ends after this many digits.
const DIGIT_COUNT: u32 = 1201;

/// `angle, segment`: 53 digits of 2/π at their own weight, from where they matter to the angle.
///
/// For an angle of 2^945 or more the result is scaled by 2^128, to keep it normal.
pub static SEGMENT: Helper = Helper {
    name: "two_over_pi",
    parameters: &[Type::F64, Type::I32],
    result: Type::F64,
    body: |operands| segment(operands[0], operands[1] as u32),
};

fn segment(angle: u64, segment: u32) -> u64 {
    let exponent = (angle >> 52) as u32 & 0x7ff;
    let first = 53 * (segment & 31) + exponent.saturating_sub(1077);
    let digit = |index: u32| match index < DIGIT_COUNT {
        true => DIGITS[index as usize / 64] >> (63 - index % 64) & 1,
        false => 0,
    };
    let digits = (first..first + 53).fold(0, |digits, index| digits << 1 | digit(index));
    let scale = if exponent >= 1968 { 128 } else { 0 } - 53 - first as i32;
    let mode = FloatMode { rounding: Rounding::TowardZero, ..FloatMode::IEEE };
    Exact::integer(digits.into()).scaled(scale).round(Format::Double, mode)
}
