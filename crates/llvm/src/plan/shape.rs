//! How a value varies over the lanes of a slice, and how that is held in memory.

use wavelift_ir::Type;

/// No slice has more lanes.
pub const MOST_SLICE_LANES: usize = 16;

/// A form that a value has in every slice, in inactive lanes too. Compiled code holds only its
/// parts, so that most address arithmetic is scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// `first + stride * lane`, wrapping. The one part is `first`.
    Affine(i64),
    /// The `i64` `base + extend(index) * scale`. The parts are the `i32` `index` and `base`.
    ///
    /// This is not affine even where the index is, since the index may wrap.
    Indexed {
        /// The index's stride, if it is affine.
        stride: Option<i64>,
        /// Whether the index is extended by its sign.
        signed: bool,
        /// The factor of the index.
        scale: i64,
    },
    /// Anything. The one part is a vector, in which a boolean is an `i32` of all ones or zeros.
    Varying,
}

/// One scalar or vector of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub ty: Type,
    pub is_vector: bool,
    /// Where it lies among the bytes of one slice's value.
    pub offset: usize,
}

impl Part {
    pub fn lane_bytes(self) -> usize {
        match self.ty {
            Type::Bool if self.is_vector => 4,
            ty => ty.bits().div_ceil(8) as usize,
        }
    }

    fn read(self, bytes: &[u8], lane: usize) -> u64 {
        let (size, mut word) = (self.lane_bytes(), [0; 8]);
        word[..size].copy_from_slice(&bytes[self.offset + lane * size..][..size]);
        u64::from_le_bytes(word) & self.ty.ones()
    }

    fn write(self, bytes: &mut [u8], lane: usize, value: u64) {
        let size = self.lane_bytes();
        let value = if self.is_vector { self.ty.signed(value) as u64 } else { value };
        bytes[self.offset + lane * size..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
}

impl Shape {
    /// The same in every lane of a slice.
    pub const SAME: Self = Self::Affine(0);

    /// An affine shape, or a varying one where there is no stride.
    pub(crate) fn with_stride(stride: Option<i64>) -> Self {
        stride.map_or(Self::Varying, Self::Affine)
    }

    pub(crate) fn stride(self) -> Option<i64> {
        if let Self::Affine(stride) = self { Some(stride) } else { None }
    }

    /// The step from lane to lane, unless an index wraps within the slice.
    pub(crate) fn distance(self) -> Option<i64> {
        match self {
            Self::Indexed { stride, scale, .. } => stride?.checked_mul(scale),
            _ => self.stride(),
        }
    }

    /// The most exact shape that covers both.
    pub(crate) fn meet(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Indexed { signed, scale, .. }, Self::Indexed { signed: s, scale: c, .. })
                if (signed, scale) == (s, c) =>
            {
                Self::Indexed { stride: None, signed, scale }
            }
            _ => Self::Varying,
        }
    }

    pub(crate) fn parts(self, ty: Type, width: u32) -> impl Iterator<Item = Part> {
        let (first, base_offset) = match self {
            Self::Indexed { stride: Some(_), .. } => ((Type::I32, false), Some(8)),
            Self::Indexed { .. } => ((Type::I32, true), Some(4 * width as usize)),
            _ => ((ty, self == Self::Varying), None),
        };
        let base = base_offset.map(|offset| Part { ty: Type::I64, is_vector: false, offset });
        std::iter::once(Part { ty: first.0, is_vector: first.1, offset: 0 }).chain(base)
    }

    /// The size of one slice's parts. Vectors stay aligned to 32 bytes from slice to slice.
    pub(crate) fn bytes(self, ty: Type, width: u32) -> usize {
        match self {
            Self::Affine(_) => 8,
            Self::Indexed { stride: Some(_), .. } => 16,
            Self::Indexed { .. } => 4 * width as usize + 32,
            Self::Varying => ty.bits().max(32) as usize / 8 * width as usize,
        }
    }

    /// Sets each lane of a slice from the parts in `bytes`.
    pub fn expand(self, ty: Type, bytes: &[u8], lanes: &mut [u64]) {
        let mut parts = self.parts(ty, lanes.len() as u32);
        let (Some(first), base) = (parts.next(), parts.next()) else { return };
        let base = base.map_or(0, |base| base.read(bytes, 0));
        let stride = if let Self::Indexed { stride, .. } = self { stride } else { self.stride() };
        let start = first.read(bytes, 0);
        for (lane, value) in lanes.iter_mut().enumerate() {
            let own = stride.map_or_else(
                || first.read(bytes, lane),
                |stride| {
                    start.wrapping_add((stride as u64).wrapping_mul(lane as u64)) & first.ty.ones()
                },
            );
            *value = match self {
                Self::Indexed { signed, scale, .. } => {
                    let index = if signed { first.ty.signed(own) as u64 } else { own };
                    base.wrapping_add(index.wrapping_mul(scale as u64))
                }
                _ => own,
            };
        }
    }

    /// Writes the parts of a slice's lanes, which must have this shape to come back the same.
    pub fn write_parts(self, ty: Type, lanes: &[u64], bytes: &mut [u8]) {
        let mut parts = self.parts(ty, lanes.len() as u32);
        let (Some(first), base) = (parts.next(), parts.next()) else { return };
        let held = if first.is_vector { lanes } else { &lanes[..1] };
        let origin = lanes.iter().copied().min().unwrap_or(0);
        base.inspect(|base| base.write(bytes, 0, origin));
        for (lane, &value) in held.iter().enumerate() {
            let own = match self {
                Self::Indexed { scale, .. } => ((value - origin) as i64).wrapping_div(scale) as u64,
                _ => value,
            };
            first.write(bytes, lane, own);
        }
    }

    /// Writes parts that give these lanes of a slice, and says whether it found any.
    pub fn compress(self, ty: Type, lanes: &[u64], bytes: &mut [u8]) -> bool {
        self.write_parts(ty, lanes, bytes);
        let again = &mut [0; MOST_SLICE_LANES][..lanes.len()];
        self.expand(ty, bytes, again);
        again == lanes
    }
}
