//! Integers of any width.

use smallvec::smallvec;
use wavelift_ir::{Block, Pure, Type};
use wavelift_semantics::{Emitter, Term, Terms, bits};

/// One bit is a boolean, up to 32 are an `i32`, up to 64 an `i64`, and more are several `i32`, the
/// lowest first. Bits past the width are zero.
#[derive(Clone, Debug)]
pub struct Int<'a> {
    pub bits: u32,
    pub parts: Terms<'a>,
}

impl<'a> From<Term<'a>> for Int<'a> {
    fn from(term: Term<'a>) -> Self {
        Self { bits: term.ty().bits(), parts: smallvec![term.unsigned()] }
    }
}

impl<'a> Int<'a> {
    /// The low bits of an `i32`, or of an `i64` if there are more than 32.
    pub fn new(bits: u32, term: Term<'a>) -> Self {
        let part = match bits {
            1 => (term & 1).differs(0),
            32 | 64 => term,
            _ => term & (u64::MAX >> (64 - bits)),
        };
        Self { bits, parts: smallvec![part.unsigned()] }
    }

    /// The constant with these 64-bit parts, and zeros above them.
    pub fn constant(out: &'a Emitter, bits: u32, limbs: &[u64]) -> Self {
        let limb = |index: u32| limbs.get(index as usize).copied().unwrap_or(0);
        Self::made_of(bits, |ty, part| out.constant(ty, limb(part / 2) >> (32 * (part % 2))))
    }

    pub fn parameter(out: &'a Emitter, block: Block, bits: u32) -> Self {
        Self::made_of(bits, |ty, _| out.parameter(block, ty))
    }

    fn made_of(bits: u32, part: impl Fn(Type, u32) -> Term<'a>) -> Self {
        let (ty, count) = match bits {
            1 => (Type::Bool, 1),
            33..=64 => (Type::I64, 1),
            _ => (Type::I32, bits.div_ceil(32)),
        };
        Self { bits, parts: (0..count).map(|index| part(ty, index)).collect() }
    }

    /// The low bits of some words, with zeros above them.
    pub fn from_words(bits: u32, words: &[Term<'a>]) -> Self {
        let count = bits.div_ceil(32) as usize;
        let word = |index: usize| words.get(index).map_or(words[0].like(0), |word| word.unsigned());
        let mut parts: Terms = (0..count).map(word).collect();
        if bits <= 64 {
            return Self::new(bits, Term::from_words(&parts));
        }
        parts[count - 1] = parts[count - 1] & (u32::MAX >> (bits.wrapping_neg() % 32));
        Self { bits, parts }
    }

    fn out(&self) -> &'a Emitter {
        self.parts[0].emitter()
    }

    /// A number of the same width, which is cut to it.
    pub fn like(&self, number: u64) -> Self {
        Self::constant(self.out(), 64, &[number]).resize(self.bits, false)
    }

    pub fn is_wide(&self) -> bool {
        self.bits > 64
    }

    /// One of up to 64 bits, extended with zeros.
    pub fn unsigned(&self) -> Term<'a> {
        if self.bits == 1 { self.parts[0].to_word() } else { self.parts[0] }
    }

    /// One of up to 64 bits, extended with its sign.
    pub fn signed(&self) -> Term<'a> {
        self.unsigned().signed().field(0, self.bits)
    }

    pub fn extended(&self, signed: bool) -> Term<'a> {
        if signed { self.signed() } else { self.unsigned() }
    }

    pub fn words(&self) -> Terms<'a> {
        if self.is_wide() { self.parts.clone() } else { self.unsigned().words() }
    }

    /// The words, with the last one extended to its end.
    fn extended_words(&self, signed: bool) -> Terms<'a> {
        let mut words = self.words();
        let last = words.len() - 1;
        words[last] =
            words[last].signed_if(signed).field(0, self.bits - 32 * last as u32).unsigned();
        words
    }

    pub fn is_negative(&self) -> Term<'a> {
        self.words()[(self.bits as usize - 1) / 32].bit(self.bits - 1)
    }

    pub fn resize(&self, bits: u32, signed: bool) -> Self {
        match (self.bits, bits) {
            (from, to) if from == to => self.clone(),
            (..=32, ..=32) | (33..=64, 33..=64) => {
                Self::new(bits, self.extended(signed && bits > self.bits))
            }
            (..=32, 33..=64) => Self::new(bits, self.extended(signed).widen()),
            _ => {
                let mut words = self.extended_words(signed);
                let fill =
                    if signed { words[words.len() - 1].signed() >> 31 } else { words[0].like(0) };
                words.resize(bits.div_ceil(32) as usize, fill);
                Self::from_words(bits, &words)
            }
        }
    }

    /// Combines two part by part, in a way that keeps zeros zero.
    pub fn zip(&self, other: &Self, combine: impl Fn(Term<'a>, Term<'a>) -> Term<'a>) -> Self {
        Self {
            bits: self.bits,
            parts: self.parts.iter().zip(&other.parts).map(|(&a, &b)| combine(a, b)).collect(),
        }
    }

    /// This, or `other` where a condition holds.
    pub fn unless(&self, condition: Term<'a>, other: &Self) -> Self {
        self.zip(other, |own, other| own.unless(condition, other))
    }

    pub fn not(&self) -> Self {
        self.zip(&Self::constant(self.out(), 1, &[1]).resize(self.bits, true), |a, b| a ^ b)
    }

    fn chain(&self, other: &Self, [result, flag]: [Pure; 2]) -> (Self, Term<'a>) {
        let mut carry = self.out().bool(false);
        let step = |(a, b): (Term<'a>, Term<'a>)| {
            let word = a.apply(result, &[b, carry]);
            carry = a.apply(flag, &[b, carry]);
            word
        };
        let words: Terms = self.words().into_iter().zip(other.words()).map(step).collect();
        (Self::from_words(self.bits, &words), carry)
    }

    pub fn add(&self, other: &Self) -> Self {
        match self.is_wide() {
            true => self.chain(other, [Pure::AddWithCarry, Pure::Carry]).0,
            false => Self::new(self.bits, self.unsigned() + other.unsigned()),
        }
    }

    pub fn subtract(&self, other: &Self) -> Self {
        match self.is_wide() {
            true => self.chain(other, [Pure::SubtractWithBorrow, Pure::Borrow]).0,
            false => Self::new(self.bits, self.unsigned() - other.unsigned()),
        }
    }

    /// Negated where a condition holds.
    pub fn negated_if(&self, condition: Term<'a>) -> Self {
        self.unless(condition, &self.like(0).subtract(self))
    }

    pub fn magnitude(&self) -> Self {
        self.negated_if(self.is_negative())
    }

    pub fn multiply(&self, other: &Self) -> Self {
        if !self.is_wide() {
            return Self::new(self.bits, self.unsigned() * other.unsigned());
        }
        let mut product = self.like(0).parts;
        for (row, &a) in self.parts.iter().enumerate() {
            let mut carry = a.like(0);
            for (sum, &b) in product[row..].iter_mut().zip(&other.parts) {
                let both = a.widen() * b.widen() + sum.widen() + carry.widen();
                (*sum, carry) = (both.low(), both.high());
            }
        }
        Self::from_words(self.bits, &product)
    }

    pub fn equals(&self, other: &Self) -> Term<'a> {
        if self.bits == 1 {
            return !(self.parts[0] ^ other.parts[0]);
        }
        let parts = self.parts.iter().zip(&other.parts).map(|(a, &b)| a.equals(b));
        parts.reduce(|a, b| a & b).expect("there is a part")
    }

    pub fn less(&self, other: &Self, signed: bool) -> Term<'a> {
        if !self.is_wide() {
            return self.extended(signed).less(other.extended(signed));
        }
        let below = self.chain(other, [Pure::SubtractWithBorrow, Pure::Borrow]).1;
        if signed { below ^ self.is_negative() ^ other.is_negative() } else { below }
    }

    /// Shifts by an `i32` that is less than the width.
    pub fn shift_left(&self, count: Term<'a>) -> Self {
        if !self.is_wide() {
            return Self::new(self.bits, self.unsigned() << count);
        }
        let zero = count.like(0);
        let mut words: Terms = self.parts.iter().rev().copied().collect();
        drop_words(&mut words, count, zero);
        words.push(zero);
        let shifted = |pair: &[Term<'a>]| (pair[0] << count) | (pair[1] >> 1 >> !count);
        Self::from_words(self.bits, &words.windows(2).rev().map(shifted).collect::<Terms>())
    }

    pub fn shift_right(&self, count: Term<'a>, signed: bool) -> Self {
        if !self.is_wide() {
            return Self::new(self.bits, self.extended(signed) >> count);
        }
        let mut words = self.extended_words(signed);
        let fill =
            if signed { (words[words.len() - 1].signed() >> 31).unsigned() } else { count.like(0) };
        drop_words(&mut words, count, fill);
        words.push(fill);
        let shifted = |pair: &[Term<'a>]| bits::funnel_shift_right(pair[1], pair[0], count);
        Self::from_words(self.bits, &words.windows(2).map(shifted).collect::<Terms>())
    }

    /// The number of set bits, as an `i32`.
    pub fn count_ones(&self) -> Term<'a> {
        self.words()
            .into_iter()
            .map(Term::count_ones)
            .reduce(|a, b| a + b)
            .expect("there is a word")
    }

    /// The number of zeros above the highest one, as an `i32`.
    pub fn leading_zeros(&self) -> Term<'a> {
        zeros(self.words().into_iter(), Pure::LeadingZeros) - self.bits.wrapping_neg() % 32
    }

    pub fn trailing_zeros(&self) -> Term<'a> {
        zeros(self.words().into_iter().rev(), Pure::TrailingZeros).min(self.bits)
    }

    /// The words in reverse order, each mirrored by `mirror`.
    pub fn mirrored(&self, mirror: impl Fn(Term<'a>) -> Term<'a>) -> Self {
        let words: Terms = self.words().into_iter().rev().map(mirror).collect();
        let whole = Self::from_words(32 * words.len() as u32, &words);
        whole.shift_right(self.out().word(whole.bits - self.bits), false).resize(self.bits, false)
    }
}

/// Takes away as many of the first words as `count` has whole ones, and fills up the end.
fn drop_words<'a>(words: &mut Terms<'a>, count: Term<'a>, fill: Term<'a>) {
    for stage in 0..words.len().next_power_of_two().ilog2() {
        for index in 0..words.len() {
            words[index] = words[index].unless(
                count.bit(5 + stage),
                words.get(index + (1 << stage)).copied().unwrap_or(fill),
            );
        }
    }
}

/// Counts zeros from the last word on, into the ones before it while it is all zeros.
fn zeros<'a>(words: impl Iterator<Item = Term<'a>>, count: Pure) -> Term<'a> {
    let counts = words.map(|word| word.apply(count, &[]));
    counts.reduce(|further, own| own.unless(own.equals(32), further + 32)).expect("there is a word")
}
