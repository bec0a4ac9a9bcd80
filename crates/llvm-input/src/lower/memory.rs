//! Loads, stores and copies of any size.

use super::Held;
use super::address::Pointer;
use super::integer::Int;
use super::procedure::Writer;
use crate::Lowered;
use crate::layout::{Leaf, leaves};
use crate::llvm::Type;
use smallvec::smallvec;
use wavelift_ir::{Access, Ordering};
use wavelift_semantics::{Term, Terms};

/// A longer copy is a loop.
const MOST_UNROLLED_BYTES: u64 = 256;

/// The words that hold these scalars, each at its offset. The bits between them are zero.
pub fn to_words<'a>(leaves: &[Leaf], scalars: &[Int<'a>]) -> Terms<'a> {
    let Some((last, first)) = leaves.last().zip(scalars.first()) else { return Terms::new() };
    let count = (last.offset + u64::from(last.bits)).div_ceil(32) as usize;
    let mut words = vec![None; count];
    for (leaf, scalar) in leaves.iter().zip(scalars) {
        let shift = (leaf.offset % 32) as u32;
        let shifted = match shift {
            0 => scalar.clone(),
            _ => scalar
                .resize(leaf.bits + shift, false)
                .shift_left(first.parts[0].emitter().word(shift)),
        };
        for (word, part) in words[leaf.offset as usize / 32..].iter_mut().zip(shifted.words()) {
            *word = Some(word.map_or(part, |earlier| part | earlier));
        }
    }
    words.into_iter().map(|word| word.unwrap_or(first.parts[0].emitter().word(0))).collect()
}

/// The scalars that lie at these offsets in some words.
pub fn from_words<'a>(words: &[Term<'a>], leaves: &[Leaf]) -> Held<'a> {
    let read = |leaf: &Leaf| {
        let (words, shift) = (&words[leaf.offset as usize / 32..], (leaf.offset % 32) as u32);
        let around = Int::from_words(leaf.bits + shift, words);
        if shift == 0 {
            around
        } else {
            around.shift_right(words[0].emitter().word(shift), false).resize(leaf.bits, false)
        }
    };
    leaves.iter().map(read).collect()
}

/// The offsets and sizes of the accesses that move some bytes.
fn pieces(bytes: u64) -> impl Iterator<Item = (u64, u8)> {
    let size = move |offset: u64| match bytes - offset {
        left @ 4.. => left.min(16) as u8 & !3,
        left => left.min(2) as u8,
    };
    std::iter::successors(Some((0, size(0))), move |&(offset, own)| {
        let next = offset + u64::from(own);
        Some((next, size(next)))
    })
    .take_while(|&(_, size)| size > 0)
}

/// The runs of scalars that have no padding between them, each with its offset in bytes.
fn runs(ty: Type) -> Lowered<Vec<(u64, Vec<Leaf>)>> {
    let leaves = leaves(ty)?;
    let rebased = |run: &[Leaf]| {
        (
            run[0].offset / 8,
            run.iter().map(|it| Leaf { offset: it.offset - run[0].offset, ..*it }).collect(),
        )
    };
    Ok(leaves.chunk_by(|a, b| a.offset + u64::from(a.bits) == b.offset).map(rebased).collect())
}

fn bytes_of(run: &[Leaf]) -> u64 {
    run.last().map_or(0, |last| (last.offset + u64::from(last.bits)).div_ceil(8))
}

impl<'a> Writer<'a, '_> {
    pub fn load_words(&self, from: Pointer<'a>, bytes: u64, ordering: Ordering) -> Terms<'a> {
        let mut words = Terms::new();
        for (offset, bytes) in pieces(bytes) {
            let access = Access { ordering, ..Access::plain(from.space, bytes) };
            let loaded = self.out.load(access, from.plus(offset).address, self.out.bool(true));
            match words.last_mut().filter(|_| offset % 4 != 0) {
                Some(last) => *last = *last | (loaded[0] << 16),
                None => words.extend(loaded),
            }
        }
        words
    }

    pub fn store_words(&self, to: Pointer<'a>, bytes: u64, words: &[Term<'a>], ordering: Ordering) {
        for (offset, bytes) in pieces(bytes) {
            let access = Access { ordering, ..Access::plain(to.space, bytes) };
            let own = &words[offset as usize / 4..][..access.words()];
            let own = if offset % 4 == 0 { own } else { &[own[0] >> 16] };
            self.out.store(access, to.plus(offset).address, self.out.bool(true), own);
        }
    }

    pub fn load(&self, from: Pointer<'a>, ty: Type, ordering: Ordering) -> Lowered<Held<'a>> {
        let read = |(offset, run): (u64, Vec<Leaf>)| {
            from_words(&self.load_words(from.plus(offset), bytes_of(&run), ordering), &run)
        };
        Ok(runs(ty)?.into_iter().flat_map(read).collect())
    }

    pub fn store(
        &self,
        to: Pointer<'a>,
        ty: Type,
        mut scalars: &[Int<'a>],
        ordering: Ordering,
    ) -> Lowered<()> {
        for (offset, run) in runs(ty)? {
            self.store_words(to.plus(offset), bytes_of(&run), &to_words(&run, scalars), ordering);
            scalars = &scalars[run.len()..];
        }
        Ok(())
    }

    /// Calls `piece` with the offset and size of each piece of some bytes, in a loop. Both numbers
    /// are `i64`. It goes from the end where `backward` holds.
    fn for_each_piece(&self, bytes: Term<'a>, backward: Term<'a>, piece: impl Fn(Term<'a>, u64)) {
        let size = bytes.as_constant().map_or(1, |bytes| 1 << bytes.trailing_zeros().min(4));
        self.when(bytes.differs(0), || {
            self.repeat(&[bytes.like(0)], |done| {
                let next = done[0] + size;
                piece(done[0].unless(backward, bytes - next), size);
                (next.less(bytes), smallvec![next])
            });
        });
    }

    /// Copies an `i64` number of bytes. The two runs may overlap.
    pub fn copy(&self, to: Pointer<'a>, from: Pointer<'a>, bytes: Term<'a>) {
        let copy = |to, from, bytes| {
            self.store_words(
                to,
                bytes,
                &self.load_words(from, bytes, Ordering::Plain),
                Ordering::Plain,
            )
        };
        if let Some(bytes @ ..=MOST_UNROLLED_BYTES) = bytes.as_constant() {
            return copy(to, from, bytes);
        }
        // Where runs overlap, they do in their low words too.
        let distance = to.address.words()[0] - from.address.words()[0];
        let backward = match to.address.ty() == from.address.ty() {
            true => from.address.less(to.address),
            false => distance.widen().less(bytes),
        };
        self.for_each_piece(bytes, backward, |offset, size| {
            copy(to.advanced(offset), from.advanced(offset), size)
        });
    }

    /// Sets an `i64` number of bytes to the byte in an `i32`.
    pub fn fill(&self, to: Pointer<'a>, byte: Term<'a>, bytes: Term<'a>) {
        let words = [byte * 0x0101_0101; MOST_UNROLLED_BYTES as usize / 4];
        let fill = |to, bytes| self.store_words(to, bytes, &words, Ordering::Plain);
        match bytes.as_constant() {
            Some(bytes @ ..=MOST_UNROLLED_BYTES) => fill(to, bytes),
            _ => self.for_each_piece(bytes, self.out.bool(false), |offset, size| {
                fill(to.advanced(offset), size)
            }),
        }
    }
}
