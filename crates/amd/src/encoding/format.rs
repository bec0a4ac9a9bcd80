//! The instruction formats: how each is recognised, and where it keeps its fields.

use super::Field::{self, *};
use super::ScalarRegister;

/// How a field's bits name an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// As they are: a number, or a selector of a register or a constant.
    Plain,
    /// The number of a vector register.
    Vector,
    /// The selector of a scalar register, without this many low bits.
    Aligned(u8),
    /// The field has no bits, and the operand is always this register.
    Implied(ScalarRegister),
}

/// Where a format keeps a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The field.
    pub field: Field,
    /// Its lowest bit.
    pub low: u8,
    /// How many bits it has.
    pub width: u8,
    /// How they name an operand.
    pub coding: Coding,
}

impl Slot {
    /// The bits of an instruction that the field covers.
    pub const fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.low
    }

    pub(crate) fn read(self, bits: u64) -> u32 {
        ((bits & self.mask()) >> self.low) as u32
    }
}

const fn bits(field: Field, high: u8, low: u8) -> Slot {
    Slot { field, low, width: high - low + 1, coding: Coding::Plain }
}

const fn bit(field: Field, position: u8) -> Slot {
    bits(field, position, position)
}

const fn vgpr(field: Field, low: u8) -> Slot {
    Slot { field, low, width: 8, coding: Coding::Vector }
}

const fn aligned(field: Field, high: u8, low: u8, dropped: u8) -> Slot {
    Slot { coding: Coding::Aligned(dropped), ..bits(field, high, low) }
}

const fn vcc(field: Field) -> Slot {
    Slot { field, low: 0, width: 0, coding: Coding::Implied(ScalarRegister::VCC_LO) }
}

const LITERAL: Slot = bits(Literal, 63, 32);
const SOURCE: &[Slot] = &[bits(Src0, 8, 0), LITERAL];
const VOP1: &[Slot] = &[bits(Opcode, 16, 9), vgpr(Vdst, 17), bits(Sdst, 24, 17)];
const VOPC: &[Slot] = &[bits(Opcode, 24, 17), vcc(Sdst), vgpr(Src1, 9)];
const VOP2: &[Slot] = &[bits(Opcode, 30, 25), vgpr(Vdst, 17), vcc(Sdst), vgpr(Src1, 9), vcc(Src2)];

#[rustfmt::skip]
const VOP3: &[Slot] = &[
    bits(Opcode, 25, 16), vgpr(Vdst, 0), bits(Src1, 49, 41), bits(Src2, 58, 50),
    bit(Neg1, 62), bit(Neg2, 63), bit(Clamp, 15), bits(Omod, 60, 59),
];
const VOP3_SOURCE: &[Slot] = &[bits(Src0, 40, 32), bit(Neg0, 61)];
const VOP3_ABS: &[Slot] = &[bit(Abs0, 8), bit(Abs1, 9), bit(Abs2, 10)];
#[rustfmt::skip]
const SDWA: &[Slot] = &[
    vgpr(Src0, 32), bit(Sext0, 51), bit(Neg0, 52), bit(Abs0, 53),
    bit(Sext1, 59), bit(Neg1, 60), bit(Abs1, 61), bit(Clamp, 45),
    bits(DstSel, 42, 40), bits(DstUnused, 44, 43), bits(Src0Sel, 50, 48), bits(Src1Sel, 58, 56),
];
#[rustfmt::skip]
const DPP: &[Slot] = &[
    vgpr(Src0, 32), bit(Neg0, 52), bit(Abs0, 53), bit(Neg1, 54), bit(Abs1, 55),
    bits(DppCtrl, 48, 40), bits(RowMask, 63, 60), bits(BankMask, 59, 56), bit(BoundCtrl, 51),
];
const VECTOR_MEMORY: &[Slot] =
    &[vgpr(Vdst, 40), vgpr(Data, 40), vgpr(Addr, 32), aligned(Srsrc, 52, 48, 2)];
const BUFFER: &[Slot] =
    &[bits(Soffset, 63, 56), bit(Idxen, 13), bit(Offen, 12), bits(Offset, 11, 0), bit(Glc, 14)];

struct Layout {
    name: &'static str,
    size: u8,
    mask: u32,
    pattern: u32,
    groups: &'static [&'static [Slot]],
    by_field: [Option<Slot>; Field::ALL.len()],
}

const fn index(groups: &[&[Slot]]) -> [Option<Slot>; Field::ALL.len()] {
    let mut by_field = [None; Field::ALL.len()];
    let mut group = 0;
    while group < groups.len() {
        let mut position = 0;
        while position < groups[group].len() {
            let slot = groups[group][position];
            by_field[slot.field as usize] = Some(slot);
            position += 1;
        }
        group += 1;
    }
    by_field
}

macro_rules! formats {
    ($($variant:ident $name:literal $size:literal $mask:literal $pattern:literal $groups:expr;)*) => {
        /// An instruction format, named as in AMD's manuals.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Format {
            $(#[doc = $name] $variant,)*
        }

        impl Format {
            /// Every format, with the more specific patterns before those that they overlap.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        static LAYOUTS: &[Layout] = &[$(Layout {
            name: $name,
            size: $size,
            mask: $mask,
            pattern: $pattern,
            groups: &$groups,
            by_field: index(&$groups),
        }),*];
    };
}

// variant, name, bytes, then the mask and the pattern of the first word, then the fields
formats! {
    Vop1Sdwa "VOP1_SDWA" 8 0xfe0001ff 0x7e0000f9 [VOP1, SDWA];
    Vop1Dpp  "VOP1_DPP"  8 0xfe0001ff 0x7e0000fa [VOP1, DPP];
    Vop1     "VOP1"      4 0xfe000000 0x7e000000 [VOP1, SOURCE];
    VopcSdwa "VOPC_SDWA" 8 0xfe0001ff 0x7c0000f9 [VOPC, SDWA];
    VopcDpp  "VOPC_DPP"  8 0xfe0001ff 0x7c0000fa [VOPC, DPP];
    Vopc     "VOPC"      4 0xfe000000 0x7c000000 [VOPC, SOURCE];
    Vop2Sdwa "VOP2_SDWA" 8 0x800001ff 0x000000f9 [VOP2, SDWA];
    Vop2Dpp  "VOP2_DPP"  8 0x800001ff 0x000000fa [VOP2, DPP];
    Vop2     "VOP2"      4 0x80000000 0x00000000 [VOP2, SOURCE];
    Vop3     "VOP3"      8 0xfc000000 0xd0000000 [VOP3, VOP3_SOURCE, VOP3_ABS, &[bits(Sdst, 7, 0)]];
    Vop3b    "VOP3B"     8 0xfc000000 0xd0000000 [VOP3, VOP3_SOURCE, &[bits(Sdst, 14, 8)]];
    Vop3i    "VOP3I"     8 0xfc000000 0xd0000000
        [&[bits(Attr, 37, 32), bits(AttrChan, 39, 38), bit(High, 40)], VOP3, VOP3_ABS];
    Sopp     "SOPP"      4 0xff800000 0xbf800000 [&[bits(Opcode, 22, 16), bits(Simm16, 15, 0)]];
    Sopc     "SOPC"      4 0xff800000 0xbf000000
        [&[bits(Opcode, 22, 16), bits(Src0, 7, 0), bits(Src1, 15, 8), bits(Simm16, 15, 8), LITERAL]];
    Sop1     "SOP1"      4 0xff800000 0xbe800000
        [&[bits(Opcode, 15, 8), bits(Sdst, 22, 16), bits(Src0, 7, 0), LITERAL]];
    Sopk     "SOPK"      4 0xf0000000 0xb0000000
        [&[bits(Opcode, 27, 23), bits(Sdst, 22, 16), bits(Simm16, 15, 0), LITERAL]];
    Sop2     "SOP2"      4 0xc0000000 0x80000000
        [&[bits(Opcode, 29, 23), bits(Sdst, 22, 16), bits(Src0, 7, 0), bits(Src1, 15, 8), LITERAL]];
    Smem     "SMEM"      8 0xfc000000 0xc0000000 [&[
        bits(Opcode, 25, 18), bits(Sdst, 12, 6), aligned(Sbase, 5, 0, 1), bits(Soffset, 51, 32),
        bit(Imm, 17), bit(Glc, 16),
    ]];
    Ds       "DS"        8 0xfc000000 0xd8000000 [&[
        bits(Opcode, 24, 17), vgpr(Vdst, 56), vgpr(Addr, 32), vgpr(Data, 40), vgpr(Data1, 48),
        bits(Offset, 15, 0), bits(Swizzle, 15, 0), bits(Offset0, 7, 0), bits(Offset1, 15, 8),
        bit(Gds, 16),
    ]];
    Flat     "FLAT"      8 0xfc000000 0xdc000000 [&[
        bits(Opcode, 24, 18), vgpr(Vdst, 56), vgpr(Addr, 32), vgpr(Data, 40), bit(Glc, 16),
        bit(Slc, 17),
    ]];
    Mubuf    "MUBUF"     8 0xfc000000 0xe0000000 [
        &[bits(Opcode, 24, 18)], VECTOR_MEMORY, BUFFER, &[bit(Slc, 17), bit(Lds, 16), bit(Tfe, 55)],
    ];
    Mtbuf    "MTBUF"     8 0xfc000000 0xe8000000 [
        &[bits(Opcode, 18, 15), bits(Field::Format, 25, 19)], VECTOR_MEMORY, BUFFER, &[bit(Slc, 54)],
    ];
    Mimg     "MIMG"      8 0xfc000000 0xf0000000 [&[bits(Opcode, 24, 18)], VECTOR_MEMORY, &[
        aligned(Ssamp, 57, 53, 2), bits(Dmask, 11, 8), bit(Unorm, 12), bit(Glc, 13), bit(Slc, 25),
        bit(R128, 15), bit(Tfe, 16), bit(Lwe, 17), bit(Da, 14), bit(D16, 63),
    ]];
    Vintrp   "VINTRP"    4 0xfc000000 0xd4000000 [&[
        bits(Opcode, 17, 16), vgpr(Vdst, 18), vgpr(Src1, 0), bits(Attr, 15, 10), bits(AttrChan, 9, 8),
    ]];
    Exp      "EXP"       8 0xfc000000 0xc4000000 [&[
        bits(Target, 9, 4), bits(Enable, 3, 0), vgpr(Src0, 32), vgpr(Src1, 40), vgpr(Src2, 48),
        vgpr(Src3, 56), bit(Done, 11), bit(Compr, 10), bit(Vm, 12),
    ]];
}

impl Format {
    fn layout(self) -> &'static Layout {
        &LAYOUTS[self as usize]
    }

    /// The name in the table.
    pub fn name(self) -> &'static str {
        self.layout().name
    }

    /// The size in bytes, without a literal.
    pub fn size(self) -> usize {
        self.layout().size.into()
    }

    /// The bits of the first word that identify the format, and their values.
    pub fn pattern(self) -> (u32, u32) {
        (self.layout().mask, self.layout().pattern)
    }

    /// Where `field` lies, if the format has it.
    pub fn slot(self, field: Field) -> Option<Slot> {
        self.layout().by_field[field as usize]
    }

    /// Every field. Fields that no instruction uses together may overlap.
    pub fn slots(self) -> impl Iterator<Item = Slot> {
        self.layout().groups.iter().copied().flatten().copied()
    }

    /// The format and the opcode offset of the encoding that the table calls `name`, for a row in
    /// this format.
    pub(super) fn variant(self, name: &str, has_carry_out: bool) -> Option<(Self, u16)> {
        Some(match (self, name) {
            (Self::Vopc, "e64") => (Self::Vop3, 0),
            (Self::Vop2, "e64") => (if has_carry_out { Self::Vop3b } else { Self::Vop3 }, 0x100),
            (Self::Vop1, "e64") => (Self::Vop3, 0x140),
            (Self::Vintrp, "e64") => (Self::Vop3i, 0x270),
            (Self::Vopc, "sdwa") => (Self::VopcSdwa, 0),
            (Self::Vop2, "sdwa") => (Self::Vop2Sdwa, 0),
            (Self::Vop1, "sdwa") => (Self::Vop1Sdwa, 0),
            (Self::Vopc, "dpp") => (Self::VopcDpp, 0),
            (Self::Vop2, "dpp") => (Self::Vop2Dpp, 0),
            (Self::Vop1, "dpp") => (Self::Vop1Dpp, 0),
            _ => return None,
        })
    }

    /// What follows a mnemonic to choose this format, in a vector instruction.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vintrp => "_e32",
            Self::Vop3 | Self::Vop3b | Self::Vop3i => "_e64",
            Self::Vop1Sdwa | Self::Vop2Sdwa | Self::VopcSdwa => "_sdwa",
            Self::Vop1Dpp | Self::Vop2Dpp | Self::VopcDpp => "_dpp",
            _ => "",
        }
    }
}
