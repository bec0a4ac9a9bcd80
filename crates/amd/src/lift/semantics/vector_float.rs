//! Vector arithmetic on halves, singles and doubles, and conversions.
//!
//! A half arrives as a single, and is rounded to a half again as it is written. A single has more
//! than twice a half's digits, so for one operation that gives the correctly rounded half.

use wavelift_ir::float::Format;
use wavelift_ir::{self as ir, FloatMode, Pure, Rounding};
use wavelift_semantics::division::Steps;
use wavelift_semantics::float::{self, FLUSH_BITS, ROUNDING_BITS, always_flushing, to_nearest};
use wavelift_semantics::{Term, bits, transcendental, two_over_pi};

use super::Stop;
use super::vector_integer::median;
use crate::encoding::Type;
use crate::lift::mode;
use crate::lift::operands::saturate;
use crate::lift::wave::{VCC, Wave};

pub fn format_of(ty: Type) -> Format {
    match ty {
        Type::F16 => Format::Half,
        Type::F64 => Format::Double,
        _ => Format::Single,
    }
}

pub fn run<'a>(wave: &Wave<'a>) -> Result<(), Stop> {
    let source = |index| wave.source(index);
    let ty = wave.source_operand(0).ty;
    let reciprocal = |x: Term<'a>| x.like(1.0) / x;
    let root = |x: Term<'a>| x.apply(Pure::SquareRoot, &[]);
    let approximate = |function: &dyn Fn(Term<'a>) -> Term<'a>| match ty {
        Type::F32 => always_flushing(to_nearest(source(0)), function),
        _ => function(to_nearest(source(0))),
    };
    let result = match wave.stem() {
        "v_add" => source(0) + source(1),
        "v_sub" => source(0) - source(1),
        "v_subrev" => source(1) - source(0),
        "v_mul" => source(0) * source(1),
        "v_mul_legacy" => legacy_product(source(0), source(1)),
        "v_mad" | "v_madmk" | "v_madak" => flushing_multiply_add(wave, source(2)),
        "v_mac" => flushing_multiply_add(wave, wave.old_destination()),
        "v_mad_legacy" => {
            let [a, b, c] = wave.sources().map(flushing);
            legacy_product(a, b) + c
        }
        "v_fma" if ty == Type::F16 => {
            let double_mode = mode::of_format(wave.mode(), Type::F64);
            let [a, b, c] =
                wave.sources().map(|half| half.apply(Pure::Resize, &[]).in_mode(double_mode));
            a.multiply_add(b, c)
        }
        "v_fma" => source(0).multiply_add(source(1), source(2)),

        "v_min" => pick_of_two(wave, Term::min),
        "v_max" => pick_of_two(wave, Term::max),
        "v_min3" => pick_of_three(wave, Term::min),
        "v_max3" => pick_of_three(wave, Term::max),
        "v_med3" => {
            let [a, b, c] = wave.sources().map(keeping);
            (a.is_ordered_with(b) & c.is_ordered_with(c))
                .select(median([a, b, c]), pick_of_three(wave, Term::min))
        }

        "v_trunc" => source(0).round(Rounding::TowardZero),
        "v_ceil" => source(0).round(Rounding::Up),
        "v_floor" => source(0).round(Rounding::Down),
        "v_rndne" => source(0).round(Rounding::NearestEven),
        "v_fract" => float::fraction(format_of(ty), source(0)),
        "v_frexp_mant" => float::split(source(0)).0,
        "v_frexp_exp" => float::split(source(0)).1,
        "v_ldexp" if ty == Type::F16 => float::scale(source(0), source(1).clamp(-64, 64)),
        "v_ldexp" => float::scale(source(0), source(1)),

        "v_rcp" | "v_rcp_iflag" => approximate(&reciprocal),
        "v_sqrt" => approximate(&root),
        "v_rsq" if ty == Type::F32 => approximate(&transcendental::reciprocal_root),
        "v_rsq" => approximate(&|x| reciprocal(root(x))),
        "v_exp" | "v_exp_legacy" => transcendental::exp2(source(0)),
        "v_log" | "v_log_legacy" => transcendental::log2(source(0)),
        "v_sin" => transcendental::sine_of_turns(turns(source(0))),
        "v_cos" => transcendental::cosine_of_turns(turns(source(0))),
        "v_trig_preop" => {
            let [angle, segment] = wave.sources();
            wave.emitter.call(&two_over_pi::SEGMENT, &[angle, segment]).in_mode(angle.mode())
        }
        "v_div_fixup" if ty == Type::F16 => fix_up_half(wave.sources()),
        "v_div_scale" | "v_div_fmas" | "v_div_fixup" => divide(wave),
        "v_cubeid" | "v_cubesc" | "v_cubetc" | "v_cubema" => cube(wave),
        _ => convert(wave)?,
    };
    wave.set_destination(result);
    Ok(())
}

fn flushing(x: Term) -> Term {
    x.in_mode(x.mode() | FLUSH_BITS)
}

/// On this generation a minimum or a maximum is one of its operands, even if that is denormal.
fn keeping(x: Term) -> Term {
    x.in_mode(x.mode() & ROUNDING_BITS)
}

/// A product in which zero times anything is zero.
fn legacy_product<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    (a * b).unless(a.equals(0.0) | b.equals(0.0), 0.0)
}

/// The product, rounded, plus `addend`. It never keeps denormals.
fn flushing_multiply_add<'a>(wave: &Wave<'a>, addend: Term<'a>) -> Term<'a> {
    let [a, b] = wave.sources();
    if wave.destination_operand().ty != Type::F16 {
        return flushing(a) * b + addend;
    }
    let half_mode = mode::of_format(wave.mode(), Type::F16) | FLUSH_BITS;
    let half = |x| wave.widen_half(wave.emitter.value(Pure::ToHalf, &[x, half_mode]), half_mode);
    half(half(half(a) * half(b)) + half(addend))
}

type Choice<'a> = fn(Term<'a>, Term<'a>) -> Term<'a>;

/// Whether IEEE mode makes a minimum or maximum NaN because of this source.
fn signals<'a>(wave: &Wave<'a>, index: usize) -> Term<'a> {
    let format = format_of(wave.source_operand(index).ty);
    wave.mode().bit(mode::IEEE) & float::is_signalling(format, wave.unmodified_source(index))
}

fn pick_of_two<'a>(wave: &Wave<'a>, choose: Choice<'a>) -> Term<'a> {
    let [a, b] = wave.sources().map(keeping);
    choose(a, b).unless(signals(wave, 0) | signals(wave, 1), f64::NAN)
}

fn pick_of_three<'a>(wave: &Wave<'a>, choose: Choice<'a>) -> Term<'a> {
    choose(pick_of_two(wave, choose), wave.source(2)).unless(signals(wave, 2), f64::NAN)
}

/// An angle as this generation reads it: a finite one beyond 256 turns counts as zero.
fn turns(x: Term) -> Term {
    x.unless(x.abs().greater(256.0), x * 0.0 + 0.0)
}

fn divide<'a>(wave: &Wave<'a>) -> Term<'a> {
    let [a, b, c] = wave.sources();
    let (steps, mode) = (Steps::of(a.ty()), a.mode());
    let call = |helper, operands: &[Term]| wave.emitter.call(helper, operands);
    let result = match wave.stem() {
        "v_div_scale" => {
            wave.set_carry(call(&steps.needs_rescale, &[b, c, mode]));
            call(&steps.scale, &[a, b, c, mode])
        }
        "v_div_fmas" => {
            call(&steps.rescaling_multiply_add, &[a, b, c, wave.lanes(wave.pair(VCC)), mode])
        }
        _ => call(&steps.fix_up, &[a, b, c, mode]),
    };
    result.in_mode(mode)
}

/// The quotient with its proper sign, or the result of a special case.
///
/// As singles, two halves have a quotient that is zero, infinite or NaN only in those cases.
fn fix_up_half<'a>([quotient, denominator, numerator]: [Term<'a>; 3]) -> Term<'a> {
    let (exact, magnitude) = (numerator / denominator, quotient.abs().min(f64::INFINITY));
    let is_regular = exact.differs(0.0) & exact.abs().less(f64::INFINITY);
    is_regular.select(magnitude.unless(exact.less(0.0), -magnitude), exact)
}

/// The face of a cube that a direction points at, the coordinates on it, or twice the major axis.
fn cube<'a>(wave: &Wave<'a>) -> Term<'a> {
    let [x, y, z] = wave.sources();
    let by_sign = |axis: Term<'a>, value: Term<'a>| value.unless(axis.less(0.0), -value);
    let face = |axis: Term<'a>, first: f64| axis.like(first).unless(axis.less(0.0), first + 1.0);
    let [along_x, along_y, along_z] = match wave.stem() {
        "v_cubeid" => [face(x, 0.0), face(y, 2.0), face(z, 4.0)],
        "v_cubesc" => [by_sign(x, -z), x, by_sign(z, x)],
        "v_cubetc" => [-y, by_sign(y, z), -y],
        _ => [x, y, z].map(|axis| axis * 2.0),
    };
    let z_is_major = z.abs().at_least(x.abs()) & z.abs().at_least(y.abs());
    z_is_major.select(along_z, y.abs().at_least(x.abs()).select(along_y, along_x))
}

fn convert<'a>(wave: &Wave<'a>) -> Result<Term<'a>, Stop> {
    let (value, from, to) =
        (wave.source(0), wave.source_operand(0).ty, wave.destination_operand().ty);
    let single_mode = || mode::of_format(wave.mode(), Type::F32);
    let to_float = |integer: Term<'a>| {
        let ty = if to == Type::F64 { ir::Type::F64 } else { ir::Type::F32 };
        integer.to_float(ty, mode::of_arithmetic(wave.mode(), to))
    };
    let pack = |half: &dyn Fn(Term<'a>) -> Term<'a>| {
        bits::join(16, |at| half(wave.source(at as usize / 16)))
    };
    let insert_byte = |word: Term<'a>| {
        let byte = saturate(float::round_as_mode_says(value).to_signed_word(), Type::U16).min(255);
        let offset = wave.source(1) << 3;
        bits::blend(wave.word(0xff) << offset, byte << offset, word)
    };
    // These two turn a NaN into the integer furthest in the direction of its sign.
    let saturate_nan = |whole: Term<'a>| {
        let extreme = (wave.source_bits(0).signed() >> 31) ^ i32::MAX;
        value.is_ordered_with(value).select(whole.to_signed_word(), extreme)
    };
    Ok(match wave.stem() {
        "v_cvt" => match (from, to) {
            (Type::F32, Type::F64) => {
                value.apply(Pure::Resize, &[]).in_mode(mode::of_format(wave.mode(), to))
            }
            (Type::F64, Type::F32) => value.in_mode(single_mode()).apply(Pure::Resize, &[]),
            (Type::F16 | Type::F32, Type::F16 | Type::F32) => value,
            (_, Type::F16 | Type::F32 | Type::F64) => to_float(value),
            (_, Type::U32) => value.apply(Pure::ToUnsigned(ir::Type::I32), &[]).unsigned(),
            (_, Type::I32) => value.to_signed_word(),
            _ => saturate(value.to_signed_word(), to),
        },
        "v_cvt_f32_ubyte0" => to_float(value.field(0, 8)),
        "v_cvt_f32_ubyte1" => to_float(value.field(8, 8)),
        "v_cvt_f32_ubyte2" => to_float(value.field(16, 8)),
        "v_cvt_f32_ubyte3" => to_float(value.field(24, 8)),
        "v_cvt_off_f32_i4" => to_float(value.field(0, 4)) * (1.0 / 16.0),
        "v_cvt_flr" => saturate_nan(value.round(Rounding::Down)),
        "v_cvt_rpi" => {
            // Adding a half first would round 0.49999997 up to one.
            let floor = value.round(Rounding::Down);
            saturate_nan(floor.unless((value - floor).at_least(0.5), floor + 1.0))
        }
        "v_cvt_pk_u8" => insert_byte(wave.source(2)),
        "v_cvt_pkaccum_u8" => insert_byte(wave.old_destination()),
        "v_cvt_pkrtz" => {
            let truncating = FloatMode { rounding: Rounding::TowardZero, ..FloatMode::IEEE };
            let half_mode = mode::of_format(wave.mode(), Type::F16) | truncating.bits();
            pack(&|x| wave.emitter.value(Pure::ToHalf, &[x, half_mode]))
        }
        "v_cvt_pknorm" => {
            let (least, most) =
                if wave.instruction.name().contains("i16") { (-32767, 32767) } else { (0, 65535) };
            pack(&|x| {
                // The product is exact as a double, so it is rounded only once.
                let scaled = x.apply(Pure::Resize, &[]) * f64::from(most);
                scaled.round(Rounding::NearestEven).to_signed_word().clamp(least, most) & 0xffff
            })
        }
        _ => return Err(Stop::Unsupported),
    })
}
