//! The instruction table: reads `instructions.txt`, and finds forms by opcode and rows by name.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::{Field, FieldSet, Format, ScalarRegister, Type};
use crate::Generation;

/// What an operand may be, and so how it is decoded and spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// Vector registers that are written.
    VectorDestination,
    /// Scalar registers that are written.
    ScalarDestination,
    /// Vector registers that an atomic writes when `glc` is set.
    Returned,
    /// Any register or constant.
    Source,
    /// Vector registers.
    VectorSource,
    /// Scalar registers or a constant.
    ScalarSource,
    /// Scalar registers.
    ScalarRegisters,
    /// A buffer's index and offset, as `idxen` and `offen` ask.
    BufferAddress,
    /// A scalar register, or a constant of the field's width.
    ScalarOffset,
    /// A constant that is always in the word after the instruction.
    Literal,
    /// A 16-bit constant, extended as its type says.
    Short,
    /// A number.
    Number,
    /// A number that is left out when it is zero.
    OptionalNumber,
    /// A branch's distance in words from the next instruction.
    Label,
    /// A run of bits in a hardware register.
    HardwareRegister,
    /// The counts to wait for.
    WaitCounts,
    /// A message, its operation and its stream.
    Message,
    /// The operands to which a register index applies.
    IndexMode,
    /// An attribute and its component.
    Attribute,
    /// An interpolation parameter.
    Parameter,
    /// Where an export goes.
    ExportTarget,
    /// A vector register to export, or `off`.
    ExportSource,
}

impl OperandKind {
    /// Whether the instruction writes the operand. It may read it too.
    pub fn is_destination(self) -> bool {
        matches!(self, Self::VectorDestination | Self::ScalarDestination | Self::Returned)
    }
}

/// The kind and the field of a role. Without a field, it takes the next source field.
fn role(name: &str) -> Option<(OperandKind, Option<Field>)> {
    use OperandKind::*;
    Some(match name {
        "vdst" => (VectorDestination, Some(Field::Vdst)),
        "sdst" => (ScalarDestination, Some(Field::Sdst)),
        "returned" => (Returned, Some(Field::Vdst)),
        "src" => (Source, None),
        "vsrc" => (VectorSource, None),
        "ssrc" => (ScalarSource, None),
        "sreg" => (ScalarRegisters, None),
        "sread" => (ScalarRegisters, Some(Field::Sdst)),
        "sbase" => (ScalarRegisters, Some(Field::Sbase)),
        "srsrc" => (ScalarRegisters, Some(Field::Srsrc)),
        "ssamp" => (ScalarRegisters, Some(Field::Ssamp)),
        "soffset" => (ScalarSource, Some(Field::Soffset)),
        "offset" => (ScalarOffset, Some(Field::Soffset)),
        "addr" => (VectorSource, Some(Field::Addr)),
        "vaddr" => (BufferAddress, Some(Field::Addr)),
        "data" => (VectorSource, Some(Field::Data)),
        "data1" => (VectorSource, Some(Field::Data1)),
        "literal" => (Literal, Some(Field::Literal)),
        "imm32" => (Number, Some(Field::Literal)),
        "simm" => (Short, Some(Field::Simm16)),
        "imm" => (Number, Some(Field::Simm16)),
        "code" => (OptionalNumber, Some(Field::Simm16)),
        "probe" => (Number, Some(Field::Sdst)),
        "label" => (Label, Some(Field::Simm16)),
        "hwreg" => (HardwareRegister, Some(Field::Simm16)),
        "waitcnt" => (WaitCounts, Some(Field::Simm16)),
        "sendmsg" => (Message, Some(Field::Simm16)),
        "gpr_idx" => (IndexMode, Some(Field::Simm16)),
        "attr" => (Attribute, Some(Field::Attr)),
        "parameter" => (Parameter, Some(Field::Src1)),
        "coordinate" => (Source, Some(Field::Src1)),
        "addend" => (Source, Some(Field::Src2)),
        "target" => (ExportTarget, Some(Field::Target)),
        "channel" => (ExportSource, None),
        _ => return None,
    })
}

/// An operand as the table describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandSpec {
    /// What it may be.
    pub kind: OperandKind,
    /// The field that holds it.
    pub field: Field,
    /// Its type.
    pub ty: Type,
}

/// One instruction of the table.
#[derive(Debug)]
pub struct Row {
    /// The mnemonic, without a suffix such as `_e32`.
    pub name: &'static str,
    /// Its position in [`Table::rows`].
    pub index: usize,
    /// Its first format.
    pub format: Format,
    /// Its opcode in that format.
    pub opcode: u16,
    /// Its operands, as the text orders them.
    pub operands: Vec<OperandSpec>,
    /// The modifiers that must be set.
    pub required: FieldSet,
    /// A scalar register that a vector instruction reads without naming it.
    pub unnamed_source: Option<ScalarRegister>,
    /// Its first format and its other ones, each with its opcode.
    formats: Vec<(Format, u16)>,
    modifiers: Vec<Field>,
    negates_bits: bool,
}

impl Row {
    /// Reads a line of the table, unless the generation lacks the instruction.
    fn parse(line: &'static str, index: usize, generation: Generation) -> Option<Self> {
        let (columns, options) = line.split_once('|').unwrap_or((line, ""));
        let mut columns = columns.split_ascii_whitespace();
        let name = columns.next().filter(|name| !name.starts_with('#'))?;
        let format = columns
            .next()
            .and_then(|column| Format::ALL.iter().copied().find(|format| format.name() == column));
        let format = format.expect("the second column is a format");
        let opcodes = [Generation::Gfx8].map(|_| columns.next());
        let opcode = opcodes[generation as usize]?.strip_prefix("0x")?;
        let opcode = u16::from_str_radix(opcode, 16).expect("an opcode is hexadecimal");

        let mut sources = [Field::Src0, Field::Src1, Field::Src2, Field::Src3].into_iter();
        let operands = columns.map(|column| {
            let (name, ty) = column.split_once(':').unwrap_or((column, "b32"));
            let (kind, field) = role(name)?;
            let field = field.or_else(|| sources.next())?;
            Some(OperandSpec { kind, field, ty: Type::from_name(ty)? })
        });
        let mut row = Self {
            name,
            index,
            format,
            opcode,
            operands: operands.collect::<Option<_>>().expect("operands are ROLE:TYPE"),
            required: FieldSet::default(),
            unnamed_source: None,
            formats: vec![(format, opcode)],
            modifiers: Vec::new(),
            negates_bits: false,
        };
        options.split_ascii_whitespace().for_each(|option| row.add_option(option));
        Some(row)
    }

    fn add_option(&mut self, option: &str) {
        let has_carry_out = self.operands.iter().any(|operand| operand.field == Field::Sdst);
        if let Some((format, offset)) = self.format.variant(option, has_carry_out) {
            self.formats.push((format, self.opcode + offset));
        } else if option == "neg" {
            self.negates_bits = true;
        } else if option == "+vcc" {
            self.unnamed_source = Some(ScalarRegister::VCC_LO);
        } else if option == "+m0" {
            self.unnamed_source = Some(ScalarRegister::M0);
        } else {
            let name = option.trim_end_matches('!');
            let field = Field::ALL.iter().find(|field| field.name() == name);
            let field = *field.expect("an option is an encoding or a modifier");
            self.modifiers.push(field);
            if name != option {
                self.required.insert(field);
            }
        }
    }
}

/// A row in one of its formats.
#[derive(Debug)]
pub struct Form {
    /// The instruction.
    pub row: &'static Row,
    /// The format.
    pub format: Format,
    /// The opcode in that format.
    pub opcode: u16,
    /// The fields that mean something here. The hardware ignores all other bits.
    pub fields: FieldSet,
    /// Those of them that follow the operands in the text, in order.
    pub modifiers: Vec<Field>,
}

impl Form {
    fn new(row: &'static Row, format: Format, opcode: u16) -> Self {
        let mut fields = FieldSet::default();
        let mut add = |field: Option<Field>| {
            if let Some(field) = field.filter(|&field| format.slot(field).is_some()) {
                fields.insert(field);
            }
        };
        add(Some(Field::Opcode));
        for operand in &row.operands {
            add(Some(operand.field));
            let [abs, neg, sext] = operand.field.source_modifiers();
            match operand.kind {
                OperandKind::Source if operand.ty.is_float() || row.negates_bits => {
                    add(abs);
                    add(neg);
                }
                OperandKind::Source => add(sext),
                OperandKind::ScalarOffset => add(Some(Field::Imm)),
                OperandKind::Attribute => add(Some(Field::AttrChan)),
                OperandKind::ExportTarget => add(Some(Field::Enable)),
                _ => {}
            }
        }
        let is_modifier = |field: &Field| match field {
            Field::DppCtrl | Field::RowMask | Field::BankMask | Field::BoundCtrl => true,
            Field::DstSel | Field::DstUnused => fields.contains(Field::Vdst),
            Field::Src0Sel => fields.contains(Field::Src0),
            Field::Src1Sel => fields.contains(Field::Src1),
            Field::Clamp if format.slot(Field::DstSel).is_some() => fields.contains(Field::Src0),
            _ => row.modifiers.contains(field),
        };
        let mut modifiers: Vec<_> =
            format.slots().map(|slot| slot.field).filter(is_modifier).collect();
        // The text has the row's modifiers in the row's order, and then the format's own.
        modifiers.sort_by_key(|field| row.modifiers.iter().take_while(|&own| own != field).count());
        modifiers.iter().for_each(|&field| fields.insert(field));
        Self { row, format, opcode, fields, modifiers }
    }

    /// What the text adds to the row's name.
    pub fn suffix(&self) -> &'static str {
        let is_bare = self.row.formats.len() == 1
            || self.row.operands.is_empty()
            // Compares are known to be SDWA by their selectors alone.
            || self.format == Format::VopcSdwa;
        if is_bare { "" } else { self.format.suffix() }
    }
}

/// The instructions of one generation.
#[derive(Debug)]
pub struct Table {
    rows: &'static [Row],
    /// For each row, its forms.
    forms: Vec<Vec<Form>>,
    /// For each format and opcode, the row and which of its forms.
    by_opcode: Vec<Vec<Option<(u16, u8)>>>,
    by_name: OnceLock<FxHashMap<&'static str, &'static Row>>,
}

impl Table {
    /// The table of a generation, which is read on first use.
    pub fn of(generation: Generation) -> &'static Self {
        static GFX8: LazyLock<Table> = LazyLock::new(|| Table::read(Generation::Gfx8));
        match generation {
            Generation::Gfx8 => &GFX8,
        }
    }

    fn read(generation: Generation) -> Self {
        let mut rows = Vec::new();
        for line in include_str!("instructions.txt").lines() {
            rows.extend(Row::parse(line, rows.len(), generation));
        }
        let rows: &'static [Row] = rows.leak();
        let mut by_opcode = vec![Vec::new(); Format::ALL.len()];
        let mut forms = Vec::with_capacity(rows.len());
        for row in rows {
            for (position, &(format, opcode)) in row.formats.iter().enumerate() {
                let opcodes = &mut by_opcode[format as usize];
                opcodes.resize(opcodes.len().max(usize::from(opcode) + 1), None);
                opcodes[usize::from(opcode)] = Some((row.index as u16, position as u8));
            }
            let formats = row.formats.iter();
            forms.push(formats.map(|&(format, opcode)| Form::new(row, format, opcode)).collect());
        }
        Self { rows, forms, by_opcode, by_name: OnceLock::new() }
    }

    /// Every instruction.
    pub fn rows(&self) -> &'static [Row] {
        self.rows
    }

    /// The instruction of this name, which has no suffix.
    pub fn row(&self, name: &str) -> Option<&'static Row> {
        let index = || self.rows.iter().map(|row| (row.name, row)).collect();
        self.by_name.get_or_init(index).get(name).copied()
    }

    /// The instruction that a mnemonic names, and its suffix, such as `_e64`, if it has one.
    pub fn row_and_suffix(&self, mnemonic: &str) -> Option<(&'static Row, &'static str)> {
        let mut suffixes = ["_e32", "_e64", "_sdwa", "_dpp", ""].into_iter();
        suffixes.find_map(|suffix| Some((self.row(mnemonic.strip_suffix(suffix)?)?, suffix)))
    }

    /// The few names that an unknown one may be a slip for, the nearest first.
    pub fn nearest_names(&self, name: &str) -> Vec<&'static str> {
        let rows = self.rows.iter().filter(|row| row.name.len().abs_diff(name.len()) <= 4);
        let distances = rows.map(|row| (strsim::osa_distance(name, row.name), row.name));
        let mut near: Vec<_> =
            distances.filter(|&(distance, _)| distance <= name.len() / 3).collect();
        near.sort_by_key(|&(distance, _)| distance);
        near.into_iter().take(5).map(|(_, name)| name).collect()
    }

    /// A row's encodings, the shortest first.
    pub fn forms(&self, row: &Row) -> &[Form] {
        &self.forms[row.index]
    }

    /// The form of the instruction that starts with `word`.
    pub(super) fn recognise(&self, word: u32) -> Option<&Form> {
        Format::ALL.iter().find_map(|&format| {
            let (mask, pattern) = format.pattern();
            if word & mask != pattern {
                return None;
            }
            let opcode = format.slot(Field::Opcode).map_or(0, |slot| slot.read(word.into()));
            let (row, form) = (*self.by_opcode[format as usize].get(opcode as usize)?)?;
            Some(&self.forms[usize::from(row)][usize::from(form)])
        })
    }
}
