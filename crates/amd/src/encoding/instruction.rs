//! One instruction: decoding it, reading its operands and modifiers, and encoding it.

use super::{
    Coding, Dpp, DppControl, Field, Form, Format, Operand, OperandKind, OperandSpec, Place, Row,
    Sdwa, Select, Table, Unused,
};
use crate::Generation;

/// Why some bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The bytes end too soon.
    #[error("the code ends inside an instruction")]
    Truncated,
    /// No row has this opcode.
    #[error("the word {0:#010x} is not an instruction")]
    Unknown(u32),
    /// A field has a reserved value, or names registers that are misaligned or do not exist.
    #[error("{name} has an invalid {} field", field.name())]
    Invalid {
        /// The mnemonic.
        name: &'static str,
        /// The field.
        field: Field,
    },
}

/// A form and its bits. Everything else is read from them on demand.
#[derive(Clone, Copy)]
pub struct Instruction {
    form: &'static Form,
    bits: u64,
    has_literal: bool,
}

impl Instruction {
    /// Decodes the instruction at the start of `code`.
    ///
    /// Bits that mean nothing to the instruction are ignored, as the hardware ignores them.
    pub fn decode(generation: Generation, code: &[u8]) -> Result<Self, DecodeError> {
        let first = u32::from_le_bytes(*code.first_chunk().ok_or(DecodeError::Truncated)?);
        let form = Table::of(generation).recognise(first).ok_or(DecodeError::Unknown(first))?;
        let bits = code.first_chunk().map_or(first.into(), |bytes| u64::from_le_bytes(*bytes));
        let mut instruction = Self { form, bits, has_literal: false };
        if code.len() < instruction.size() {
            return Err(DecodeError::Truncated);
        }
        let invalid = |field| DecodeError::Invalid { name: form.row.name, field };
        for spec in &form.row.operands {
            let (place, dwords) = instruction.locate(spec);
            if !instruction.can_hold(spec, place, dwords) {
                return Err(invalid(spec.field));
            }
            instruction.has_literal |=
                matches!(place, Place::Literal(_)) || spec.field == Field::Literal;
        }
        if let Some(field) = instruction.reserved_modifier() {
            return Err(invalid(field));
        }
        match instruction.size() {
            4 => instruction.bits = first.into(),
            size if code.len() < size => return Err(DecodeError::Truncated),
            _ => {}
        }
        Ok(instruction)
    }

    /// The row and format.
    pub fn form(&self) -> &'static Form {
        self.form
    }

    /// The row of the table.
    pub fn row(&self) -> &'static Row {
        self.form.row
    }

    /// The mnemonic, without a suffix such as `_e32`.
    pub fn name(&self) -> &'static str {
        self.form.row.name
    }

    /// The format in which it is encoded. [`Row::format`] is the one in the table.
    pub fn format(&self) -> Format {
        self.form.format
    }

    /// The size in bytes, with the literal.
    pub fn size(&self) -> usize {
        if self.has_literal { 8 } else { self.format().size() }
    }

    /// The encoded bytes.
    pub fn bytes(&self) -> impl Iterator<Item = u8> + use<> {
        self.bits.to_le_bytes().into_iter().take(self.size())
    }

    /// The value of a field, or zero where the field means nothing to this instruction.
    pub fn field(&self, field: Field) -> u32 {
        match self.format().slot(field) {
            Some(slot) if self.form.fields.contains(field) => slot.read(self.bits),
            _ => 0,
        }
    }

    /// Whether a one-bit modifier, such as [`Field::Glc`], is set and means something.
    pub fn flag(&self, field: Field) -> bool {
        self.field(field) != 0
    }

    /// Every operand, as the text orders them.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.row().operands.iter().map(|spec| self.resolve(spec))
    }

    /// The operand in a field, such as [`Field::Addr`].
    pub fn operand(&self, field: Field) -> Option<Operand> {
        self.row().operands.iter().find(|spec| spec.field == field).map(|spec| self.resolve(spec))
    }

    /// The operands that are not destinations, as the text orders them.
    pub fn source(&self, index: usize) -> Option<Operand> {
        let mut sources = self.row().operands.iter().filter(|spec| !spec.kind.is_destination());
        sources.nth(index).map(|spec| self.resolve(spec))
    }

    /// The result, then the carry out. An atomic on a buffer returns its result in its data.
    pub fn destination(&self, index: usize) -> Option<Operand> {
        let mut destinations = self.row().operands.iter().filter(|spec| spec.kind.is_destination());
        destinations.nth(index).map(|spec| self.resolve(spec))
    }

    /// Where a branch goes, if the instruction at `address` is one with a label.
    pub fn branch_target(&self, address: u64) -> Option<u64> {
        self.row().operands.iter().any(|spec| spec.kind == OperandKind::Label).then(|| {
            let words = self.field(Field::Simm16) as i16;
            address.wrapping_add_signed(4 + 4 * i64::from(words))
        })
    }

    /// The sub-dword selections, in an SDWA form.
    pub fn sdwa(&self) -> Option<Sdwa> {
        self.format().slot(Field::DstSel)?;
        let select = |field| match self.form.fields.contains(field) {
            true => Select::from_bits(self.field(field)),
            false => Some(Select::Dword),
        };
        Some(Sdwa {
            destination: select(Field::DstSel)?,
            unused: Unused::from_bits(self.field(Field::DstUnused))?,
            sources: [select(Field::Src0Sel)?, select(Field::Src1Sel)?],
        })
    }

    /// The lane movement, in a DPP form.
    pub fn dpp(&self) -> Option<Dpp> {
        self.format().slot(Field::DppCtrl)?;
        Some(Dpp {
            control: DppControl::from_bits(self.field(Field::DppCtrl))?,
            row_mask: self.field(Field::RowMask) as u8,
            bank_mask: self.field(Field::BankMask) as u8,
            bound_control: self.flag(Field::BoundCtrl),
        })
    }

    pub(crate) fn resolve(&self, spec: &OperandSpec) -> Operand {
        let (place, dwords) = self.locate(spec);
        let [abs, neg, sext] =
            spec.field.source_modifiers().map(|field| field.is_some_and(|field| self.flag(field)));
        Operand { place, ty: spec.ty, dwords, field: spec.field, abs, neg, sext }
    }

    /// An operand's place, and how many registers it spans.
    fn locate(&self, spec: &OperandSpec) -> (Place, u8) {
        use OperandKind::*;
        let dwords = self.dwords(spec);
        let value = self.field(spec.field);
        let place = match spec.kind {
            _ if dwords == 0 => Place::Off,
            ScalarOffset if self.flag(Field::Imm) => Place::Immediate(value),
            ScalarOffset => Place::from_selector(value & 0x7f, 0),
            ExportSource if self.flag(Field::Compr) => {
                let is_low = matches!(spec.field, Field::Src0 | Field::Src1);
                Place::Vector(self.field(if is_low { Field::Src0 } else { Field::Src1 }) as u8)
            }
            VectorDestination | ScalarDestination | Returned | Source | VectorSource
            | ScalarSource | ScalarRegisters | BufferAddress | ExportSource => {
                match self.format().slot(spec.field).map(|slot| slot.coding) {
                    Some(Coding::Vector) => Place::Vector(value as u8),
                    Some(Coding::Aligned(dropped)) => Place::from_selector(value << dropped, 0),
                    Some(Coding::Implied(register)) => Place::Scalar(register),
                    _ => Place::from_selector(value, (self.bits >> 32) as u32),
                }
            }
            Literal => Place::Literal(value),
            Short if spec.ty.is_signed() => Place::Immediate(value as i16 as u32),
            _ => Place::Immediate(value),
        };
        (place, dwords)
    }

    /// How many registers an operand spans under the instruction's modifiers: none, if it is off.
    pub(crate) fn dwords(&self, spec: &OperandSpec) -> u8 {
        let count = |field| self.field(field).count_ones() as u8;
        match (spec.kind, spec.field, self.format()) {
            (OperandKind::Returned, ..) => spec.ty.dwords() * count(Field::Glc),
            (OperandKind::BufferAddress, ..) => count(Field::Idxen) + count(Field::Offen),
            (OperandKind::ExportSource, field, _) => {
                (self.field(Field::Enable) >> (field as u8 - Field::Src0 as u8) & 1) as u8
            }
            (_, Field::Vdst, Format::Mubuf) if self.flag(Field::Lds) => 0,
            (_, Field::Vdst | Field::Data, Format::Mubuf) => spec.ty.dwords() + count(Field::Tfe),
            (_, Field::Vdst | Field::Data, Format::Mimg) => {
                spec.ty.dwords().max(count(Field::Dmask)) + count(Field::Tfe)
            }
            _ => spec.ty.dwords(),
        }
    }

    /// Whether the hardware gives this operand a meaning.
    fn can_hold(&self, spec: &OperandSpec, place: Place, dwords: u8) -> bool {
        use OperandKind::*;
        match place {
            Place::Off | Place::Immediate(_) => true,
            Place::Reserved(_) => false,
            Place::Scalar(register) => spec.kind != VectorSource && register.starts_run_of(dwords),
            Place::Vector(first) => {
                !matches!(spec.kind, ScalarSource | ScalarRegisters)
                    && usize::from(first) + usize::from(dwords) <= 256
            }
            Place::LdsDirect => {
                matches!(spec.kind, Source | VectorSource)
                    && spec.field == Field::Src0
                    && dwords == 1
            }
            Place::Literal(_) if self.format().slot(Field::Literal).is_none() => false,
            _ => matches!(spec.kind, Source | ScalarSource | ScalarRegisters | Literal),
        }
    }

    fn reserved_modifier(&self) -> Option<Field> {
        self.form.modifiers.iter().copied().find(|&field| match field {
            Field::DstSel | Field::Src0Sel | Field::Src1Sel => {
                Select::from_bits(self.field(field)).is_none()
            }
            Field::DppCtrl => DppControl::from_bits(self.field(field)).is_none(),
            Field::DstUnused => Unused::from_bits(self.field(field)).is_none(),
            _ => self.row().required.contains(field) && !self.flag(field),
        })
    }
}

/// Encoding: start from a blank instruction, then set its modifiers, then its operands.
impl Instruction {
    /// The instruction whose fields are all zero.
    pub fn blank(form: &'static Form) -> Self {
        let opcode = form.format.slot(Field::Opcode);
        let opcode = opcode.map_or(0, |slot| u64::from(form.opcode) << slot.low);
        let has_literal = form.fields.contains(Field::Literal);
        Self { form, bits: u64::from(form.format.pattern().1) | opcode, has_literal }
    }

    /// Sets a field, and says whether the instruction has it and the value fits.
    #[must_use]
    pub fn set_field(&mut self, field: Field, value: u32) -> bool {
        let slot = self.format().slot(field).filter(|_| self.form.fields.contains(field));
        let Some(slot) = slot.filter(|slot| u64::from(value) >> slot.width == 0) else {
            return false;
        };
        self.bits = self.bits & !slot.mask() | u64::from(value) << slot.low;
        true
    }

    /// Sets an operand that is a register or a constant, and says whether it can be there.
    #[must_use]
    pub fn set_place(&mut self, spec: &OperandSpec, place: Place) -> bool {
        let (Some(slot), Some(selector)) = (self.format().slot(spec.field), place.selector())
        else {
            return false;
        };
        if !self.can_hold(spec, place, self.dwords(spec)) {
            return false;
        }
        if let Place::Literal(word) = place {
            self.has_literal = true;
            self.bits = self.bits & u64::from(u32::MAX) | u64::from(word) << 32;
        }
        match slot.coding {
            _ if spec.field == Field::Literal => matches!(place, Place::Literal(_)),
            Coding::Plain => self.set_field(spec.field, selector),
            Coding::Vector => selector >= 256 && self.set_field(spec.field, selector - 256),
            Coding::Aligned(dropped) => self.set_field(spec.field, selector >> dropped),
            Coding::Implied(register) => place == Place::Scalar(register),
        }
    }
}

impl std::fmt::Debug for Instruction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}{} ({:#x})", self.name(), self.form.suffix(), self.bits)
    }
}
