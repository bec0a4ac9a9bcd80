//! The named fields of an instruction word.

macro_rules! fields {
    ($($variant:ident $name:literal $meaning:literal)*) => {
        /// A run of bits with one purpose. Where it lies depends on the [`Format`](super::Format).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field {
            $(#[doc = $meaning] $variant,)*
        }

        impl Field {
            /// Every field.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in the table and, for a modifier, in assembly text.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// One sentence for the reference page.
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

fields! {
    Opcode    "op"         "Selects the row."
    Vdst      "vdst"       "The vector registers written."
    Sdst      "sdst"       "The scalar registers written; in SOPK and in SMEM stores, read."
    Src0      "src0"       "The first source."
    Src1      "src1"       "The second source."
    Src2      "src2"       "The third source."
    Src3      "src3"       "The fourth source of an export."
    Simm16    "simm16"     "A 16-bit constant."
    Literal   "literal"    "A 32-bit constant in the word after the instruction."
    Sbase     "sbase"      "The scalar registers that hold a base address or a buffer resource."
    Soffset   "soffset"    "A byte offset from a scalar source or, with `imm`, a constant."
    Srsrc     "srsrc"      "The scalar registers that hold a resource descriptor."
    Ssamp     "ssamp"      "The scalar registers that hold a sampler."
    Addr      "addr"       "The vector registers that hold the address."
    Data      "data"       "The vector registers that hold the data to store."
    Data1     "data1"      "The vector registers that hold the second data."
    Imm       "imm"        "The offset is a constant, not a register."
    Offset    "offset"     "A constant byte offset."
    Offset0   "offset0"    "The first element's offset, in elements."
    Offset1   "offset1"    "The second element's offset, in elements."
    Swizzle   "swizzle"    "The pattern by which lanes exchange values."
    Gds       "gds"        "Use the global data share, not the block's own."
    Glc       "glc"        "Globally coherent; an atomic returns the old value."
    Slc       "slc"        "System-level coherent: stream past the second-level cache."
    Lds       "lds"        "Move the data to or from LDS, not registers."
    Tfe       "tfe"        "Write a status word after the data."
    Idxen     "idxen"      "The address holds an index."
    Offen     "offen"      "The address holds an offset, after the index if there is one."
    Format    "format"     "The data format (low four bits) and the number format (high three)."
    Abs0      "abs0"       "Take the first source's absolute value."
    Abs1      "abs1"       "Take the second source's absolute value."
    Abs2      "abs2"       "Take the third source's absolute value."
    Neg0      "neg0"       "Negate the first source."
    Neg1      "neg1"       "Negate the second source."
    Neg2      "neg2"       "Negate the third source."
    Sext0     "sext0"      "Sign-extend the selected part of the first source."
    Sext1     "sext1"      "Sign-extend the selected part of the second source."
    Clamp     "clamp"      "Clamp a float result to 0..1, or saturate an integer result."
    Omod      "omod"       "Multiply the result by 1, 2, 4 or 0.5."
    DstSel    "dst_sel"    "The part of the destination to write."
    DstUnused "dst_unused" "What becomes of the rest of the destination."
    Src0Sel   "src0_sel"   "The part of the first source to read."
    Src1Sel   "src1_sel"   "The part of the second source to read."
    DppCtrl   "dpp_ctrl"   "The lane from which each lane takes its first source."
    RowMask   "row_mask"   "The rows of 16 lanes that are written."
    BankMask  "bank_mask"  "The banks of four lanes, in each row, that are written."
    BoundCtrl "bound_ctrl" "A lane with no source lane reads zero instead of being disabled."
    Dmask     "dmask"      "The image components to move."
    Unorm     "unorm"      "Coordinates count texels."
    Da        "da"         "The image is an array."
    R128      "r128"       "The resource descriptor has 128 bits."
    Lwe       "lwe"        "Report a level-of-detail warning."
    D16       "d16"        "The components have 16 bits."
    Attr      "attr"       "The attribute to interpolate."
    AttrChan  "attr_chan"  "The attribute's component."
    High      "high"       "Use the high half of the attribute."
    Target    "target"     "Where an export goes."
    Enable    "en"         "The components that are exported."
    Compr     "compr"      "Each register holds two 16-bit components."
    Done      "done"       "This is the last export of its kind."
    Vm        "vm"         "EXEC is the mask of valid pixels."
}

impl Field {
    /// The absolute-value, negation and sign-extension bits that belong to a source field.
    pub(crate) fn source_modifiers(self) -> [Option<Self>; 3] {
        match self {
            Self::Src0 => [Some(Self::Abs0), Some(Self::Neg0), Some(Self::Sext0)],
            Self::Src1 => [Some(Self::Abs1), Some(Self::Neg1), Some(Self::Sext1)],
            Self::Src2 => [Some(Self::Abs2), Some(Self::Neg2), None],
            _ => [None; 3],
        }
    }
}

/// A set of fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldSet(u64);

const _: () = assert!(Field::ALL.len() <= u64::BITS as usize);

impl FieldSet {
    /// Whether `field` is in the set.
    pub fn contains(self, field: Field) -> bool {
        self.0 >> field as u8 & 1 != 0
    }

    pub(crate) fn insert(&mut self, field: Field) {
        self.0 |= 1 << field as u8;
    }
}
