//! Compares the operations that round, in all sixteen modes, with an x86 host in the same mode.

use crate::samples::awkward_bits;
use fastrand::Rng;
use wavelift_ir::float::Format;
use wavelift_ir::{FloatMode, Pure, Rounding, Type, evaluate};

/// The value of the MXCSR register for a mode, with every exception masked.
fn control(mode: FloatMode) -> u32 {
    let rounding = match mode.rounding {
        Rounding::NearestEven => 0,
        Rounding::Down => 1,
        Rounding::Up => 2,
        Rounding::TowardZero => 3,
    };
    0x1f80 | rounding << 13 | u32::from(mode.flush_inputs) << 6 | u32::from(mode.flush_output) << 15
}

/// Runs one instruction in a mode. The operands are in xmm0 to xmm2, and the first also in rax.
macro_rules! host {
    ($instruction:literal) => {
        |[a, b, c]: [u64; 3], mode: FloatMode| {
            let (mut result, mut controls) = (a, [control(mode), 0]);
            // SAFETY: the test has checked for the instructions, and the mode is put back at once.
            unsafe {
                std::arch::asm!(
                    "stmxcsr [{0} + 4]", "ldmxcsr [{0}]", $instruction, "ldmxcsr [{0} + 4]",
                    in(reg) controls.as_mut_ptr(),
                    inout("xmm0") result, in("xmm1") b, in("xmm2") c, in("rax") a,
                );
            }
            result
        }
    };
}

type Host = fn([u64; 3], FloatMode) -> u64;

fn require_instructions() {
    assert!(is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c"));
}

#[test]
fn arithmetic_and_conversions_equal_the_hosts() {
    use {Pure::*, Type::*};
    require_instructions();
    let rows: [(Pure, &[Type], Type, Host); 18] = [
        (FloatAdd, &[F32; 2], F32, host!("addss xmm0, xmm1")),
        (FloatAdd, &[F64; 2], F64, host!("addsd xmm0, xmm1")),
        (FloatSubtract, &[F32; 2], F32, host!("subss xmm0, xmm1")),
        (FloatSubtract, &[F64; 2], F64, host!("subsd xmm0, xmm1")),
        (FloatMultiply, &[F32; 2], F32, host!("mulss xmm0, xmm1")),
        (FloatMultiply, &[F64; 2], F64, host!("mulsd xmm0, xmm1")),
        (FloatDivide, &[F32; 2], F32, host!("divss xmm0, xmm1")),
        (FloatDivide, &[F64; 2], F64, host!("divsd xmm0, xmm1")),
        (FusedMultiplyAdd, &[F32; 3], F32, host!("vfmadd213ss xmm0, xmm1, xmm2")),
        (FusedMultiplyAdd, &[F64; 3], F64, host!("vfmadd213sd xmm0, xmm1, xmm2")),
        (SquareRoot, &[F32], F32, host!("sqrtss xmm0, xmm0")),
        (SquareRoot, &[F64], F64, host!("sqrtsd xmm0, xmm0")),
        (Resize, &[F32], F64, host!("cvtss2sd xmm0, xmm0")),
        (Resize, &[F64], F32, host!("cvtsd2ss xmm0, xmm0")),
        (FromSigned(F32), &[I32], F32, host!("cvtsi2ss xmm0, eax")),
        (FromSigned(F32), &[I64], F32, host!("cvtsi2ss xmm0, rax")),
        (FromSigned(F64), &[I64], F64, host!("cvtsi2sd xmm0, rax")),
        (FromUnsigned(F32), &[I32], F32, host!("cvtsi2ss xmm0, rax")),
    ];
    let random = &mut Rng::with_seed(1);
    for (pure, types, result, host) in rows {
        for mode in (0..16).map(FloatMode::from_bits).cycle().take(32_000) {
            let bits = [(); 3].map(|()| awkward_bits(random, types[0]));
            let operands = [&bits[..types.len()], &[mode.bits().into()]].concat();
            let [found, expected] = [evaluate::pure(pure, types[0], &operands), host(bits, mode)]
                .map(|bits| evaluate::normalise(result, bits & result.ones()));
            assert_eq!(found, expected, "{pure} of {types:?} {operands:x?} in {mode:?}");
        }
    }
}

#[test]
fn every_half_widens_as_on_the_host() {
    require_instructions();
    let host: Host = host!("vcvtph2ps xmm0, xmm0");
    for half in 0..=0xffff {
        let widen = |mode: FloatMode| {
            let bits = evaluate::pure(
                Pure::FromHalf,
                Type::I32,
                &[0xabcd_0000 | half, mode.bits().into()],
            );
            evaluate::normalise(Type::F32, bits)
        };
        let expected =
            evaluate::normalise(Type::F32, host([half; 3], FloatMode::IEEE) & 0xffff_ffff);
        assert_eq!(widen(FloatMode::IEEE), expected, "{half:#x}");
        let is_denormal = half & 0x7c00 == 0;
        assert_eq!(widen(FloatMode::FLUSH), if is_denormal { half >> 15 << 31 } else { expected });
    }
}

#[test]
fn singles_narrow_to_halves_as_on_the_host() {
    require_instructions();
    let host: Host = host!("vcvtps2ph xmm0, xmm0, 4");
    let random = &mut Rng::with_seed(2);
    for mode in (0..4).map(FloatMode::from_bits).cycle().take(100_000) {
        // Mostly at or next to a tie, within the range of halves.
        let near = random.u64(100 << 11..145 << 11) << 12 | random.u64(..2) << 31;
        let single = match random.u32(..4) {
            0 => awkward_bits(random, Type::F32),
            nudge => near + u64::from(nudge) - 2,
        };
        let expected = host([single; 3], mode) & 0xffff;
        let expected = if Format::Half.is_nan(expected) { Format::Half.nan() } else { expected };
        let double = f64::from(f32::from_bits(single as u32)).to_bits();
        for (ty, bits) in [(Type::F32, single), (Type::F64, double)] {
            let found = evaluate::pure(Pure::ToHalf, ty, &[bits, mode.bits().into()]);
            assert_eq!(found, expected, "{single:#x} as {ty:?} in {mode:?}");
        }
    }
}
