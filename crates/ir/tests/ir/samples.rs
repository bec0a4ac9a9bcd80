//! Operations and operands to test with. The engines' tests use them too.

use wavelift_ir::float::Format;
use wavelift_ir::{Named, Pure, Type};

/// Every pure operation with every list of operand types that it takes, without the mode.
pub fn signatures() -> Vec<(Pure, Vec<Type>)> {
    let mut lists = vec![Vec::new()];
    for shorter in 0..1 + Type::ALL.len() + Type::ALL.len().pow(2) {
        let longer: Vec<_> =
            Type::ALL.iter().map(|&ty| [&lists[shorter][..], &[ty]].concat()).collect();
        lists.extend(longer);
    }
    let fits = |pure: Pure, types: &[Type]| {
        let mode = pure.has_mode().then_some(Type::I32);
        pure.result_type(&[types, mode.as_slice()].concat()).is_some()
    };
    let pairs = Pure::all().flat_map(|pure| lists.iter().map(move |types| (pure, types.clone())));
    pairs.filter(|(pure, types)| fits(*pure, types)).collect()
}

/// A value's bits, which are often at an edge of some operation.
pub fn awkward_bits(random: &mut fastrand::Rng, ty: Type) -> u64 {
    let (width, format) = (ty.bits(), Format::of(ty));
    let power = |exponent: u64| format.infinity() / 2 / format.least_normal() + exponent;
    let centre = match (ty.is_float(), random.u32(..8)) {
        (_, 0 | 1) => random.u64(..),
        (_, 2) => 0,
        (false, 3 | 4) => random.u64(..70),
        (false, _) => 1 << random.u32(..width),
        (true, 3) => [format.least_normal(), format.infinity(), format.nan()][random.usize(..3)],
        (true, 4) => random.u64(..4 * format.least_normal()),
        (true, 5) => power([0, 23, 31, 32, 52, 63, 64][random.usize(..7)]) * format.least_normal(),
        (true, _) => {
            (power(0) - 2) * format.least_normal() + format.least_normal() / 8 * random.u64(..48)
        }
    };
    let bits = centre.wrapping_add_signed([-1, 0, 0, 1][random.usize(..4)]);
    let negated = if ty.is_float() { bits ^ format.sign() } else { bits.wrapping_neg() };
    ty.ones() & if random.u32(..4) == 0 { negated } else { bits }
}
