//! Compares the meanings of operations with Rust's own, and with cases worked out from their docs.

use crate::samples::{awkward_bits, signatures};
use fastrand::Rng;
use wavelift_ir::{
    Atomic, FloatCondition, FloatMode, IntCondition, Pure, Rounding, Type, evaluate,
};

macro_rules! integer_test {
    ($name:ident, $ty:expr, $unsigned:ty, $signed:ty) => {
        #[test]
        fn $name() {
            use {IntCondition::*, Pure::*};
            let random = &mut Rng::with_seed(3);
            for _ in 0..20_000 {
                let [a, b] = [(); 2].map(|()| awkward_bits(random, $ty) as $unsigned);
                let (x, y, count) = (a as $signed, b as $signed, b as u32);
                // The signed product's high half is the unsigned one's, less each operand whose
                // partner is negative.
                let high = a.carrying_mul(b, 0).1;
                let excess = if x < 0 { b } else { 0 }.wrapping_add(if y < 0 { a } else { 0 });
                let rows: [(Pure, $unsigned); 26] = [
                    (Add, a.wrapping_add(b)),
                    (Subtract, a.wrapping_sub(b)),
                    (Multiply, a.wrapping_mul(b)),
                    (UnsignedMultiplyHigh, high),
                    (SignedMultiplyHigh, high.wrapping_sub(excess)),
                    (SignedMinimum, x.min(y) as _),
                    (SignedMaximum, x.max(y) as _),
                    (UnsignedMinimum, a.min(b)),
                    (UnsignedMaximum, a.max(b)),
                    (And, a & b),
                    (Or, a | b),
                    (Xor, a ^ b),
                    (Not, !a),
                    (ShiftLeft, a.wrapping_shl(count)),
                    (UnsignedShiftRight, a.wrapping_shr(count)),
                    (SignedShiftRight, x.wrapping_shr(count) as _),
                    (CountOnes, a.count_ones().into()),
                    (LeadingZeros, a.leading_zeros().into()),
                    (TrailingZeros, a.trailing_zeros().into()),
                    (ReverseBits, a.reverse_bits()),
                    (Compare(Equal), (a == b).into()),
                    (Compare(NotEqual), (a != b).into()),
                    (Compare(SignedLess), (x < y).into()),
                    (Compare(SignedLessEqual), (x <= y).into()),
                    (Compare(UnsignedLess), (a < b).into()),
                    (Compare(UnsignedLessEqual), (a <= b).into()),
                ];
                for (pure, expected) in rows {
                    let found = evaluate::pure(pure, $ty, &[a.into(), b.into()]);
                    assert_eq!(found, expected.into(), "{pure} of {a:#x} and {b:#x}");
                }
            }
        }
    };
}

integer_test!(words_compute_as_in_rust, Type::I32, u32, i32);
integer_test!(double_words_compute_as_in_rust, Type::I64, u64, i64);

#[test]
fn carries_and_borrows_are_rusts() {
    let random = &mut Rng::with_seed(4);
    for _ in 0..20_000 {
        let ([a, b], flag) =
            ([(); 2].map(|()| awkward_bits(random, Type::I32) as u32), random.bool());
        let of = |pure| evaluate::pure(pure, Type::I32, &[a.into(), b.into(), flag.into()]);
        let wide = |(word, flag): (u32, bool)| (u64::from(word), u64::from(flag));
        assert_eq!((of(Pure::AddWithCarry), of(Pure::Carry)), wide(a.carrying_add(b, flag)));
        assert_eq!(
            (of(Pure::SubtractWithBorrow), of(Pure::Borrow)),
            wide(a.borrowing_sub(b, flag))
        );
    }
}

#[test]
fn no_result_has_bits_past_its_type() {
    let random = &mut Rng::with_seed(5);
    for (pure, mut types) in signatures() {
        types.extend(pure.has_mode().then_some(Type::I32));
        let result = pure.result_type(&types).unwrap();
        for _ in 0..300 {
            let operands: Vec<_> = types.iter().map(|&ty| awkward_bits(random, ty)).collect();
            let bits = evaluate::pure(pure, types[0], &operands);
            assert_eq!(bits & !result.ones(), 0, "{pure} of {operands:x?}");
        }
    }
}

fn single(value: f32) -> u64 {
    value.to_bits().into()
}

#[test]
fn floats_keep_the_rules_on_zeros_nans_and_denormals() {
    use {FloatCondition::*, Pure::*, Rounding::*};
    let [ieee, flush] = [FloatMode::IEEE, FloatMode::FLUSH].map(|mode| u64::from(mode.bits()));
    let (nan, tiny, minus_zero) = (0xff80_0001, 0x8000_0001, single(-0.0));
    let rows: [(Pure, &[u64], u64); 22] = [
        (FloatMinimum, &[0, minus_zero, ieee], minus_zero),
        (FloatMaximum, &[minus_zero, 0, ieee], 0),
        (FloatMinimum, &[nan, single(2.0), ieee], single(2.0)),
        (FloatMaximum, &[single(2.0), nan, ieee], single(2.0)),
        (FloatMinimum, &[tiny, 0, ieee], tiny),
        (FloatMinimum, &[tiny, 0, flush], minus_zero),
        (FloatCompare(Less), &[tiny, 0, ieee], 1),
        (FloatCompare(Equal), &[tiny, 0, flush], 1),
        (FloatCompare(LessOrGreater), &[nan, 0, ieee], 0),
        (FloatCompare(LessEqual), &[0, minus_zero, ieee], 1),
        (FloatCompare(Ordered), &[0, nan, ieee], 0),
        (RoundToWhole(NearestEven), &[single(2.5), ieee], single(2.0)),
        (RoundToWhole(Up), &[single(-0.5), ieee], minus_zero),
        (RoundToWhole(Down), &[tiny, ieee], single(-1.0)),
        (RoundToWhole(Down), &[tiny, flush], minus_zero),
        (RoundToWhole(TowardZero), &[single(-7.9), ieee], single(-7.0)),
        (ToBits, &[nan], 0x7fc0_0000),
        (ToSigned(Type::I32), &[nan], 0),
        (ToSigned(Type::I32), &[single(-3e9)], 0x8000_0000),
        (ToSigned(Type::I64), &[single(-1.9)], u64::MAX),
        (ToUnsigned(Type::I32), &[single(-1.0)], 0),
        (ToUnsigned(Type::I32), &[single(5e9)], 0xffff_ffff),
    ];
    for (pure, operands, expected) in rows {
        assert_eq!(evaluate::pure(pure, Type::F32, operands), expected, "{pure} of {operands:x?}");
    }
}

#[test]
fn atomics_store_what_their_docs_say() {
    use Atomic::*;
    let minus_one = 0xffff_ffff;
    let rows = [
        (Exchange, [1, 2, 0], 2),
        (CompareExchange, [1, 1, 9], 9),
        (CompareExchange, [1, 2, 9], 1),
        (Add, [minus_one, 2, 0], 1),
        (Subtract, [0, 1, 0], minus_one),
        (ReverseSubtract, [1, 0, 0], minus_one),
        (SignedMinimum, [1, minus_one, 0], minus_one),
        (SignedMaximum, [1, minus_one, 0], 1),
        (UnsignedMinimum, [1, minus_one, 0], 1),
        (UnsignedMaximum, [1, minus_one, 0], minus_one),
        (And, [6, 3, 0], 2),
        (Or, [6, 3, 0], 7),
        (Xor, [6, 3, 0], 5),
        (MaskOr, [0xff, 0x0f, 0x100], 0x1f0),
        (Increment, [4, 5, 0], 5),
        (Increment, [5, 5, 0], 0),
        (Decrement, [0, 5, 0], 5),
        (Decrement, [6, 5, 0], 5),
        (Decrement, [5, 5, 0], 4),
        (Wrap, [7, 5, 100], 2),
        (Wrap, [4, 5, 100], 104),
        (FloatAdd, [single(1.5), single(2.0), 0], single(3.5)),
        (FloatAdd, [1, 1, 0], 2),
        (FloatMinimum, [single(-1.0), single(-2.0), 0], single(-2.0)),
        (FloatMaximum, [single(-1.0), single(-2.0), 0], single(-1.0)),
        (FloatCompareExchange, [single(-0.0), 0, 9], 9),
    ];
    for (atomic, [old, a, b], expected) in rows {
        assert_eq!(
            evaluate::atomic(atomic, Type::I32, old, a, b),
            expected,
            "{atomic:?} of {old:#x}"
        );
    }
}
