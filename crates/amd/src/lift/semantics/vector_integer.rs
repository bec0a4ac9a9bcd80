//! Vector moves, integer arithmetic and logic.

use wavelift_ir::{Operation, Pure};
use wavelift_semantics::{Term, Terms, bits, lanes};

use super::Stop;
use super::scalar_alu::{add, registers, subtract};
use crate::encoding::{Field, Type};
use crate::lift::operands::saturate;
use crate::lift::wave::{M0, Wave};

pub fn run(wave: &Wave) -> Result<(), Stop> {
    let source = |index| wave.source(index);
    match wave.stem() {
        "v_nop" | "v_clrexcp" => {}
        "v_add" | "v_addc" => sum(wave, source(0), source(1), false),
        "v_sub" | "v_subb" => sum(wave, source(0), source(1), true),
        "v_subrev" | "v_subbrev" => sum(wave, source(1), source(0), true),
        "v_mul_i32_i24" | "v_mul_u32_u24" => {
            let [a, b] = factors_of_24_bits(wave);
            wave.set_saturating(a * b, || a.widen() * b.widen());
        }
        "v_mad_i32_i24" | "v_mad_u32_u24" => multiply_add(wave, factors_of_24_bits(wave)),
        "v_mad" if wave.destination_operand().dwords == 1 => multiply_add(wave, wave.sources()),
        "v_mad" => wide_multiply_add(wave),
        "v_sad_u8" => accumulate(wave, bits::sum_of_distances(source(0), source(1), 8)),
        "v_sad_hi_u8" => accumulate(wave, bits::sum_of_distances(source(0), source(1), 8) << 16),
        "v_sad" => {
            let width = if wave.instruction.name() == "v_sad_u16" { 16 } else { 32 };
            accumulate(wave, bits::sum_of_distances(source(0), source(1), width));
        }
        "v_msad_u8" => accumulate(wave, bits::masked_sum_of_distances(source(0), source(1))),
        "v_qsad_pk_u16_u8" | "v_mqsad_pk_u16_u8" | "v_mqsad_u32_u8" => sliding_distances(wave),
        "v_writelane" => wave.set_destination_lane(source(1), source(0)),
        "v_movreld" => move_to_indexed(wave, source(0))?,
        "v_movrelsd" => move_to_indexed(wave, indexed_source(wave)?)?,
        _ => wave.set_destination(result(wave)?),
    }
    Ok(())
}

/// The result of an instruction that does nothing else.
fn result<'a>(wave: &Wave<'a>) -> Result<Term<'a>, Stop> {
    let source = |index| wave.source(index);
    // The IR reduces a count modulo 32 or 64 by itself.
    let count =
        || if wave.destination_operand().ty.bits() == 16 { source(0) & 15 } else { source(0) };
    let read_lane = |lane| wave.emitter.value(Operation::ReadLane, &[source(0), lane]);
    Ok(match wave.stem() {
        "v_mov" => source(0),
        "v_movrels" => indexed_source(wave)?,
        "v_cndmask" => source(2).select(source(1), source(0)),
        "v_readlane" => read_lane(source(1)),
        "v_readfirstlane" => read_lane(wave.first_lane()),

        "v_mul_lo" => source(0) * source(1),
        "v_mul_hi" => source(0).multiply_high(source(1)),
        "v_mul_hi_i32_i24" | "v_mul_hi_u32_u24" => {
            let [a, b] = factors_of_24_bits(wave);
            a.multiply_high(b)
        }
        "v_min" => source(0).min(source(1)),
        "v_max" => source(0).max(source(1)),
        "v_min3" => source(0).min(source(1)).min(source(2)),
        "v_max3" => source(0).max(source(1)).max(source(2)),
        "v_med3" => median(wave.sources()),
        "v_lerp_u8" => {
            let [a, b, round_up] = wave.sources();
            bits::join(8, |at| (a.field(at, 8) + b.field(at, 8) + round_up.field(at, 1)) >> 1)
        }
        "v_cvt_pk" => {
            let ty = if wave.source_operand(0).ty.is_signed() { Type::I16 } else { Type::U16 };
            bits::join(16, |offset| saturate(source(offset as usize / 16), ty) & 0xffff)
        }

        "v_and" => source(0) & source(1),
        "v_or" => source(0) | source(1),
        "v_xor" => source(0) ^ source(1),
        "v_not" => !source(0),
        "v_lshlrev" => source(1) << count(),
        "v_lshrrev" | "v_ashrrev" => source(1) >> count(),
        "v_alignbit" => bits::funnel_shift_right(source(0), source(1), source(2)),
        "v_alignbyte" => bits::funnel_shift_right(source(0), source(1), source(2) << 3),
        "v_bfe" => bits::extract(source(0), source(1), source(2) & 31),
        "v_bfi" => bits::blend(source(0), source(1), source(2)),
        "v_bfm" => ((wave.word(1) << source(0)) - 1) << source(1),
        "v_perm" => bits::permute_bytes(source(0), source(1), source(2)),
        "v_bfrev" => source(0).apply(Pure::ReverseBits, &[]),
        "v_ffbl" => bits::first_one(source(0)),
        "v_ffbh" => bits::first_significant(source(0)),
        "v_bcnt" => source(0).count_ones() + source(1),
        "v_mbcnt_lo" => lanes::count_below(wave.lane(), source(0), false) + source(1),
        "v_mbcnt_hi" => lanes::count_below(wave.lane(), source(0), true) + source(1),
        _ => return Err(Stop::Unsupported),
    })
}

/// The middle one of three numbers.
pub fn median<'a>([a, b, c]: [Term<'a>; 3]) -> Term<'a> {
    a.min(b).max(a.max(b).min(c))
}

fn sum<'a>(wave: &Wave<'a>, a: Term<'a>, b: Term<'a>, subtracts: bool) {
    let carry = wave.instruction.source(2).map(|_| wave.source(2));
    let (result, carry_out) = if subtracts { subtract(a, b, carry) } else { add(a, b, carry) };
    wave.set_saturating(result, || {
        let change = carry.map_or(b.widen(), |carry| b.widen() + carry.to_word().widen());
        if subtracts { a.widen() - change } else { a.widen() + change }
    });
    if wave.instruction.destination(1).is_some() {
        wave.set_carry(carry_out);
    }
}

fn factors_of_24_bits<'a>(wave: &Wave<'a>) -> [Term<'a>; 2] {
    wave.sources().map(|factor| factor.field(0, 24))
}

fn multiply_add<'a>(wave: &Wave<'a>, [a, b]: [Term<'a>; 2]) {
    let addend = wave.source(2);
    wave.set_saturating(a * b + addend, || a.widen() * b.widen() + addend.widen());
}

/// `v_mad_u64_u32` and `v_mad_i64_i32`, whose carry is the 65th bit of the sum.
fn wide_multiply_add(wave: &Wave) {
    let [a, b, addend] = wave.sources();
    let product = a.widen() * b.widen();
    let sum = product + addend;
    if sum.is_signed() {
        let overflows = (!(product ^ addend) & (addend ^ sum)).less(0);
        wave.set_saturating(sum, || sum.unless(overflows, (addend >> 63) ^ (u64::MAX >> 1)));
        wave.set_carry(sum.less(0) ^ overflows);
    } else {
        let overflows = sum.less(addend);
        wave.set_saturating(sum, || sum.unless(overflows, -1));
        wave.set_carry(overflows);
    }
}

fn accumulate<'a>(wave: &Wave<'a>, distance: Term<'a>) {
    let addend = wave.source(2);
    wave.set_saturating(distance + addend, || distance.widen() + addend.widen());
}

/// Four sums of distances, between a reference and a window that slides a byte at a time.
fn sliding_distances(wave: &Wave) {
    let (bytes, reference, addends) = (wave.source(0), wave.source(1), wave.source_words(2));
    let sum_type = if addends.len() == 4 { Type::U32 } else { Type::U16 };
    let width = sum_type.bits();
    let sum = |position: u32| {
        let window = (bytes >> (8 * position)).low();
        let distance = match wave.stem().starts_with("v_mqsad") {
            true => bits::masked_sum_of_distances(window, reference),
            false => bits::sum_of_distances(window, reference, 8),
        };
        let addend = addends[(position * width / 32) as usize].field(position * width % 32, width);
        let sum = distance.widen() + addend.widen();
        let clamps = wave.instruction.flag(Field::Clamp);
        if clamps { saturate(sum, sum_type).low() } else { sum.low().field(0, width) }
    };
    let word = |word: u32| bits::join(width, |offset| sum((32 * word + offset) / width));
    let words: Terms = (0..addends.len() as u32).map(word).collect();
    wave.set_words(&wave.destination_operand(), &words);
}

fn indexed_source<'a>(wave: &Wave<'a>) -> Result<Term<'a>, Stop> {
    let first = registers(wave.source_operand(0))?.next().ok_or(Stop::Unsupported)?;
    Ok(wave.read_indexed(first, wave.scalar(M0)))
}

fn move_to_indexed<'a>(wave: &Wave<'a>, word: Term<'a>) -> Result<(), Stop> {
    for first in registers(wave.destination_operand())? {
        wave.write_indexed(first, wave.scalar(M0), wave.exec(), word);
    }
    Ok(())
}
