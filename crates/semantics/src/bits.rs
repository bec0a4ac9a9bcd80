//! Bit fields, searches for a bit, and arithmetic on the bytes of a word.

use wavelift_ir::Pure;

use crate::Term;

/// The bits of `new` where `mask` has ones, and those of `old` elsewhere.
pub fn blend<'a>(mask: Term<'a>, new: Term<'a>, old: Term<'a>) -> Term<'a> {
    (new & mask) | (old & !mask)
}

/// `width` bits of `value` from `offset` up, extended as its kind says.
///
/// The offset is taken modulo the value's width, and `width` is at most that.
pub fn extract<'a>(value: Term<'a>, offset: Term<'a>, width: Term<'a>) -> Term<'a> {
    let (shifted, unused) = (value >> offset, width.like(value.ty().bits()) - width);
    let field = match value.is_signed() {
        true => shifted << unused >> unused,
        false => shifted & (value.like(-1) >> unused),
    };
    field.unless(width.equals(0), 0)
}

/// The low word of `high:low >> count`, with the count taken modulo 32.
pub fn funnel_shift_right<'a>(high: Term<'a>, low: Term<'a>, count: Term<'a>) -> Term<'a> {
    ((low >> count) | (high << -count)).unless((count & 31).equals(0), low)
}

/// The position of the lowest set bit, or -1.
pub fn first_one(value: Term) -> Term {
    value.apply(Pure::TrailingZeros, &[]).unless(value.equals(0), -1)
}

/// How far below the top the first significant bit is, or -1. In a negative number that is a zero.
pub fn first_significant(value: Term) -> Term {
    let value = if value.is_signed() { value ^ (value >> (value.ty().bits() - 1)) } else { value };
    value.apply(Pure::LeadingZeros, &[]).unless(value.equals(0), -1)
}

/// The word whose parts of `width` bits are `part(offset)`, each of which must fit.
pub fn join<'a>(width: u32, mut part: impl FnMut(u32) -> Term<'a>) -> Term<'a> {
    let first = part(0);
    (1..32 / width).fold(first, |word, index| word | (part(index * width) << (index * width)))
}

/// Picks each byte of a word from the eight of `high:low`, by the bytes of `selectors`.
///
/// 8 to 11 repeat the sign of one of the four halves, 12 gives zeros, and more give ones.
pub fn permute_bytes<'a>(high: Term<'a>, low: Term<'a>, selectors: Term<'a>) -> Term<'a> {
    join(8, |offset| {
        let selector = selectors.field(offset, 8);
        let byte = (selector.bit(2).select(high, low) >> (selector << 3)) & 0xff;
        let is_negative = selector.bit(1).select(high, low).bit((selector << 4) + 15);
        let is_ones = selector.less(12).select(is_negative, selector.differs(12));
        selector.less(8).select(byte, is_ones.select(byte.like(0xff), 0))
    })
}

/// The sum of the distances between the parts of two words, each of `width` bits.
pub fn sum_of_distances<'a>(a: Term<'a>, b: Term<'a>, width: u32) -> Term<'a> {
    let distances = (0..32 / width).map(|index| {
        let [a, b] = [a, b].map(|word| word.field(index * width, width));
        a.max(b) - a.min(b)
    });
    distances.fold(a.like(0), |sum, distance| sum + distance)
}

/// The sum of the distances between bytes, without those where the reference is zero.
pub fn masked_sum_of_distances<'a>(word: Term<'a>, reference: Term<'a>) -> Term<'a> {
    let kept =
        join(8, |offset| word.field(offset, 8).unless(reference.field(offset, 8).equals(0), 0));
    sum_of_distances(kept, reference, 8)
}
