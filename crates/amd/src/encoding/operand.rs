//! Operands: where a value lives, what type it has, and what a constant is worth.

use half::f16;

use super::Field;

macro_rules! types {
    ($($variant:ident $name:literal $bits:literal)*) => {
        /// How an instruction reads or writes an operand: as bits, unsigned, signed or float.
        /// A `Mask` has one bit for each lane.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Type {
            $(#[doc = $name] $variant,)*
        }

        impl Type {
            pub(super) fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            /// The name in the table.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The width.
            pub fn bits(self) -> u32 {
                match self { $(Self::$variant => $bits,)* }
            }
        }
    };
}

types! {
    B16 "b16" 16  U16 "u16" 16  I16 "i16" 16  F16 "f16" 16
    B32 "b32" 32  U32 "u32" 32  I32 "i32" 32  F32 "f32" 32
    B64 "b64" 64  U64 "u64" 64  I64 "i64" 64  F64 "f64" 64
    B96 "b96" 96  B128 "b128" 128  B256 "b256" 256  B512 "b512" 512
    Mask "mask" 64
}

impl Type {
    /// How many registers a value takes.
    pub fn dwords(self) -> u8 {
        self.bits().div_ceil(32) as u8
    }

    /// Whether it is a float.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64)
    }

    pub(crate) fn truncate(self, value: u64) -> u64 {
        value & (u64::MAX >> 64u32.saturating_sub(self.bits()))
    }
}

/// One of the 128 scalar registers that an instruction can name: an SGPR or a special register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScalarRegister(pub u8);

impl ScalarRegister {
    /// How many of the registers, from zero, are SGPRs.
    pub const SGPR_COUNT: u8 = 102;
    /// The low half of FLAT_SCRATCH.
    pub const FLAT_SCRATCH_LO: Self = Self(102);
    /// The low half of XNACK_MASK.
    pub const XNACK_MASK_LO: Self = Self(104);
    /// The low half of VCC.
    pub const VCC_LO: Self = Self(106);
    /// The low half of the trap handler's address.
    pub const TBA_LO: Self = Self(108);
    /// The low half of the trap handler's memory address.
    pub const TMA_LO: Self = Self(110);
    /// The first of the trap handler's twelve temporaries.
    pub const TTMP0: Self = Self(112);
    /// M0.
    pub const M0: Self = Self(124);
    /// The low half of EXEC.
    pub const EXEC_LO: Self = Self(126);

    /// Whether `dwords` registers from this one are aligned, and all of one kind.
    pub(crate) fn starts_run_of(self, dwords: u8) -> bool {
        let end = match self.0 {
            0..102 => 102,
            112..124 => 124,
            124 | 125 => 125,
            102..112 | 126 | 127 => (self.0 | 1) + 1,
            _ => 0,
        };
        self.0.is_multiple_of(dwords.next_power_of_two().min(4))
            && u16::from(self.0) + u16::from(dwords) <= end.into()
    }
}

/// One of the nine floats that have a selector of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineFloat(u8);

impl InlineFloat {
    /// The hardware's 1/(2π) is one unit below the nearest double.
    const VALUES: [f64; 9] =
        [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f64::from_bits(0x3fc4_5f30_6dc9_c882)];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..Self::VALUES.len() as u8).map(Self)
    }

    /// The value, as a double.
    pub fn value(self) -> f64 {
        Self::VALUES[usize::from(self.0)]
    }

    /// The bits that an operand of type `ty` reads.
    pub fn bits(self, ty: Type) -> u64 {
        match ty {
            Type::F16 => f16::from_f64(self.value()).to_bits().into(),
            // A 16-bit integer operand gets the low half of the single, not the half float.
            _ if ty.bits() <= 32 => ty.truncate((self.value() as f32).to_bits().into()),
            _ => self.value().to_bits(),
        }
    }
}

/// Where an operand's value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// Scalar registers, from this one up.
    Scalar(ScalarRegister),
    /// Vector registers, from this one up.
    Vector(u8),
    /// An inline integer, from -16 to 64.
    Integer(i8),
    /// An inline float.
    Float(InlineFloat),
    /// The word after the instruction.
    Literal(u32),
    /// A number in a field of the instruction. A signed one is already extended.
    Immediate(u32),
    /// 1 when VCC is zero.
    Vccz,
    /// 1 when EXEC is zero.
    Execz,
    /// The scalar condition code.
    Scc,
    /// A value read from LDS, at the address and of the type that M0 gives.
    LdsDirect,
    /// The instruction's modifiers switch the operand off.
    Off,
    /// A selector that means nothing. No decoded instruction has one.
    Reserved(u32),
}

impl Place {
    pub(crate) const LITERAL_SELECTOR: u32 = 255;

    pub(crate) fn from_selector(selector: u32, literal: u32) -> Self {
        match selector {
            0..128 => Self::Scalar(ScalarRegister(selector as u8)),
            128..=192 => Self::Integer((selector - 128) as i8),
            193..=208 => Self::Integer(-((selector - 192) as i8)),
            240..=248 => Self::Float(InlineFloat((selector - 240) as u8)),
            251 => Self::Vccz,
            252 => Self::Execz,
            253 => Self::Scc,
            254 => Self::LdsDirect,
            Self::LITERAL_SELECTOR => Self::Literal(literal),
            256..512 => Self::Vector(selector as u8),
            _ => Self::Reserved(selector),
        }
    }

    /// The inverse of [`Self::from_selector`].
    pub(crate) fn selector(self) -> Option<u32> {
        Some(match self {
            Self::Scalar(register) => register.0.into(),
            Self::Integer(value @ 0..) => 128 + value as u32,
            Self::Integer(value) => 192 + u32::from(value.unsigned_abs()),
            Self::Float(float) => 240 + u32::from(float.0),
            Self::Vccz => 251,
            Self::Execz => 252,
            Self::Scc => 253,
            Self::LdsDirect => 254,
            Self::Literal(_) => Self::LITERAL_SELECTOR,
            Self::Vector(register) => 256 + u32::from(register),
            Self::Immediate(_) | Self::Off | Self::Reserved(_) => return None,
        })
    }

    /// The inline constant that gives an operand of type `ty` these bits, if there is one.
    pub(crate) fn inline(bits: u64, ty: Type) -> Option<Self> {
        let unused = 64u32.saturating_sub(ty.bits());
        let signed = (bits << unused) as i64 >> unused;
        if (-16..=64).contains(&signed) {
            return Some(Self::Integer(signed as i8));
        }
        let takes_floats = ty.is_float() || ty.bits() > 16;
        InlineFloat::all().find(|float| takes_floats && float.bits(ty) == bits).map(Self::Float)
    }
}

/// An operand of a decoded instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Where its value lives.
    pub place: Place,
    /// Its type, from the instruction's row.
    pub ty: Type,
    /// How many registers it spans. Buffer and image modifiers make this differ from the type's.
    pub dwords: u8,
    /// The field that holds it.
    pub field: Field,
    /// Clear the sign bit. Set only where the instruction honours it, as are the next two.
    pub abs: bool,
    /// Flip the sign bit, after `abs`.
    pub neg: bool,
    /// Sign-extend the part that SDWA selects.
    pub sext: bool,
}

impl Operand {
    /// The bits of a constant at the operand's width, before `abs` and `neg`.
    ///
    /// A literal is the high half of a double, is sign-extended to a signed 64-bit integer, and is
    /// zero-extended to any other 64-bit type.
    pub fn constant(&self) -> Option<u64> {
        let bits = match self.place {
            Place::Integer(value) => i64::from(value) as u64,
            Place::Float(float) => float.bits(self.ty),
            Place::Literal(word) if self.ty == Type::F64 => u64::from(word) << 32,
            Place::Literal(word) if self.ty == Type::I64 => i64::from(word as i32) as u64,
            Place::Literal(word) | Place::Immediate(word) => word.into(),
            _ => return None,
        };
        Some(self.ty.truncate(bits))
    }
}
