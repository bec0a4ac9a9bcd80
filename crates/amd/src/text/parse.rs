//! Reads one instruction, and chooses the shortest of its encodings that can hold it.

use super::cursor::{Cursor, Number, Parsed, SyntaxError, is_word_byte};
use super::expression::{Expression, Scope};
use super::source_operand::{Value, Written};
use super::{modifiers, restrictions, symbolic};
use crate::encoding::{
    Coding, Field, FieldSet, Form, Format, Instruction, OperandKind, OperandSpec, Place,
    ScalarRegister, Table,
};

/// A part of an instruction whose value is known only once the sections are laid out.
#[derive(Clone, Debug)]
pub(crate) struct Pending {
    /// Whether it is a branch's target. If not, it is the literal.
    pub is_branch: bool,
    pub expression: Expression,
    /// Where the line has it.
    pub position: usize,
}

/// An instruction that was read.
pub(crate) struct Statement {
    pub instruction: Instruction,
    pub pending: Option<Pending>,
    /// One more than the highest SGPR that it names, and the same for VGPRs.
    pub next_free: [u32; 2],
}

/// Reads the instruction that fills the rest of the line.
pub(crate) fn instruction(
    mut cursor: Cursor,
    scope: &dyn Scope,
    table: &'static Table,
) -> Parsed<Statement> {
    let start = cursor;
    let mnemonic = cursor.word().to_ascii_lowercase();
    let Some((row, suffix)) = table.row_and_suffix(&mnemonic) else {
        return Err(match table.nearest_names(&mnemonic).first() {
            Some(name) => start.error(format!("unknown instruction `{mnemonic}`; is it `{name}`?")),
            None if mnemonic.is_empty() => start.expected("an instruction, a directive or a label"),
            None => start.error(format!("unknown instruction `{mnemonic}`")),
        });
    };
    let has_suffix = |form: &&Form| match (suffix, form.format.suffix()) {
        ("", _) | ("_e32", "") => true,
        (wanted, own) => wanted == own,
    };
    // Of the forms that fail, the one that got furthest is the likeliest to be the one meant.
    // The long form allows the most, so its reason wins a tie.
    let mut best: Option<((usize, bool), SyntaxError)> = None;
    for form in table.forms(row).iter().filter(has_suffix) {
        let mut reader = Reader::new(form, cursor, scope);
        let Err(error) = reader.read() else {
            let Reader { instruction, pending, next_free, .. } = reader;
            return Ok(Statement { instruction, pending, next_free });
        };
        let rank = (reader.progress, form.format.suffix() == "_e64");
        if best.as_ref().is_none_or(|(highest, _)| rank > *highest) {
            best = Some((rank, error));
        }
    }
    let no_form = || start.error(format!("{} has no {suffix} encoding", row.name));
    Err(best.map_or_else(no_form, |(_, error)| error))
}

/// An attempt to read an instruction as one form.
struct Reader<'a> {
    cursor: Cursor<'a>,
    scope: &'a dyn Scope,
    instruction: Instruction,
    pending: Option<Pending>,
    next_free: [u32; 2],
    /// The scalar registers or the literal that a vector instruction reads.
    scalar_source: Option<(Place, u8)>,
    literal: Option<Place>,
    /// How many operands and modifiers were read, and then encoded.
    progress: usize,
}

impl<'a> Reader<'a> {
    fn new(form: &'static Form, cursor: Cursor<'a>, scope: &'a dyn Scope) -> Self {
        let width = |register| if register == ScalarRegister::M0 { 1 } else { 2 };
        let unnamed = form.row.unnamed_source;
        Self {
            cursor,
            scope,
            instruction: Instruction::blank(form),
            pending: None,
            next_free: [0; 2],
            scalar_source: unnamed.map(|register| (Place::Scalar(register), width(register))),
            literal: None,
            progress: 0,
        }
    }

    /// How many registers an operand spans can depend on modifiers, so operands are encoded last.
    fn read(&mut self) -> Parsed<()> {
        let first = self.cursor;
        for &field in &self.instruction.form().modifiers {
            self.set(field, modifiers::default_value(field));
        }
        let mut operands = Vec::new();
        for spec in &self.instruction.row().operands {
            if self.is_left_out(spec) {
                continue;
            }
            if self.progress > 0 {
                self.cursor.eat(",");
            }
            let start = self.cursor;
            operands.extend(self.read_operand(spec)?.map(|written| (spec, written, start)));
            self.progress += 1;
        }
        self.read_modifiers()?;
        for (spec, written, start) in operands {
            self.encode(spec, written, start.position()).map_err(|message| start.error(message))?;
            self.progress += 1;
        }
        restrictions::violation(&self.instruction).map_or(Ok(()), |reason| Err(first.error(reason)))
    }

    /// Sets a field that the form is known to have, to a value that is known to fit.
    fn set(&mut self, field: Field, value: u32) {
        let is_set = self.instruction.set_field(field, value);
        debug_assert!(is_set, "{field:?} cannot be {value}");
    }

    fn is_left_out(&mut self, spec: &OperandSpec) -> bool {
        let form = self.instruction.form();
        let has_word = |word: &str| {
            let mut words = self.cursor.rest().as_bytes().split(|&byte| !is_word_byte(byte));
            words.any(|next| next == word.as_bytes())
        };
        match (spec.kind, spec.field, form.format) {
            (OperandKind::Returned, ..) => !has_word("glc"),
            (_, Field::Vdst, Format::Mubuf) => form.fields.contains(Field::Lds) && has_word("lds"),
            (OperandKind::OptionalNumber, ..) => self.cursor.is_at_end(),
            (OperandKind::ScalarOffset, ..) if self.cursor.is_at_end() => {
                self.set(Field::Imm, 1);
                true
            }
            // VCC goes without saying in a compare and in a select.
            (_, Field::Sdst, Format::Vopc) => self.cursor.rest().matches(',').count() == 1,
            (_, Field::Src2, Format::Vop2) if self.cursor.is_at_end() => {
                !form.fields.contains(Field::Sdst) && self.scalar_source_is_free()
            }
            _ => false,
        }
    }

    /// Claims the one scalar source for an unwritten VCC, before any other operand is encoded.
    fn scalar_source_is_free(&mut self) -> bool {
        self.scalar_source.replace((Place::Scalar(ScalarRegister::VCC_LO), 2)).is_none()
    }

    /// Reads an operand. One that needs no modifier to be understood is encoded at once.
    fn read_operand(&mut self, spec: &OperandSpec) -> Parsed<Option<Written>> {
        use OperandKind::*;
        if self.cursor.is_at_end() {
            let (name, count) = (self.instruction.name(), self.instruction.row().operands.len());
            return Err(self.cursor.error(format!("too few operands: {name} takes {count}")));
        }
        match spec.kind {
            Label => {
                let start = self.cursor;
                match self.cursor.expression(self.scope)? {
                    Expression::Number(_) => self.cursor = start,
                    expression => {
                        let position = start.position();
                        self.pending = Some(Pending { is_branch: true, expression, position });
                        return Ok(None);
                    }
                }
            }
            Short | Number | OptionalNumber | HardwareRegister | WaitCounts | Message
            | IndexMode | Attribute | Parameter | ExportTarget => {}
            _ => {
                if spec.field == Field::Soffset && self.instruction.format() == Format::Mtbuf {
                    self.read_numbered_format()?;
                }
                return Written::parse(&mut self.cursor, self.scope).map(Some);
            }
        }
        symbolic::parse(&mut self.cursor, self.scope, &mut self.instruction, spec).map(|()| None)
    }

    /// The older spelling of a typed buffer's format, which comes before the last operand.
    fn read_numbered_format(&mut self) -> Parsed<()> {
        loop {
            let old = self.instruction.field(Field::Format);
            let new = if self.cursor.eat_pair("dfmt", ":") {
                old & !15 | self.cursor.bounded(self.scope, 0..=15)?
            } else if self.cursor.eat_pair("nfmt", ":") {
                old & 15 | self.cursor.bounded(self.scope, 0..=7)? << 4
            } else if self.cursor.eat_pair("format", ":") {
                self.cursor.bounded(self.scope, 0..=127)?
            } else {
                return Ok(());
            };
            self.set(Field::Format, new);
            self.cursor.eat(",");
        }
    }

    fn read_modifiers(&mut self) -> Parsed<()> {
        let form = self.instruction.form();
        let mut given = FieldSet::default();
        while !self.cursor.is_at_end() {
            self.cursor.eat(",");
            let start = self.cursor;
            let field = modifiers::field_named(form, start.peek_word());
            let Some(slot) = field.and_then(|field| form.format.slot(field)) else {
                return Err(start.expected(&format!("the end, or a modifier of {}", form.row.name)));
            };
            if given.contains(slot.field) {
                return Err(start.error(format!("{} is given twice", slot.field.name())));
            }
            given.insert(slot.field);
            self.progress += 1;
            let value = modifiers::parse(&mut self.cursor, self.scope, slot.field, slot.width)?;
            self.set(slot.field, value);
        }
        let is_missing = |&&field: &&Field| {
            (field == Field::DppCtrl || form.row.required.contains(field)) && !given.contains(field)
        };
        match form.modifiers.iter().find(is_missing) {
            Some(Field::DppCtrl) => Err(self.cursor.expected("a lane control such as row_shr:1")),
            Some(field) => Err(self.cursor.expected(&format!("`{}`", field.name()))),
            None => Ok(()),
        }
    }

    fn encode(
        &mut self,
        spec: &OperandSpec,
        written: Written,
        position: usize,
    ) -> Result<(), String> {
        let fields = self.instruction.form().fields;
        let [abs, neg, sext] = spec
            .field
            .source_modifiers()
            .map(|field| field.filter(|&field| fields.contains(field)));
        let folds_signs =
            neg.is_none() && spec.ty.is_float() && matches!(written.value, Value::Number(_));
        let flags =
            [(written.abs, abs, "abs"), (written.neg, neg, "neg"), (written.sext, sext, "sext")];
        for (is_written, field, name) in flags {
            match field {
                Some(field) => self.set(field, is_written.into()),
                None if !is_written || folds_signs && name != "sext" => {}
                None => return Err(format!("this operand does not take {name}")),
            }
        }
        if let Value::Registers(place, Some(count)) = written.value {
            self.count_registers(place, count);
        }
        if spec.kind == OperandKind::ExportSource {
            return self.encode_export(spec, &written.value);
        }
        let dwords = self.instruction.dwords(spec);
        let place = match written.value {
            Value::Off if dwords == 0 => return Ok(()),
            Value::Registers(place, count) if self.takes_count(spec, count, dwords) => place,
            Value::Number(Number::Integer(offset)) if spec.kind == OperandKind::ScalarOffset => {
                self.set(Field::Imm, 1);
                let is_set = u32::try_from(offset)
                    .is_ok_and(|offset| self.instruction.set_field(spec.field, offset));
                return is_set.then_some(()).ok_or("an offset is 0 to 0xfffff".into());
            }
            Value::Number(number) if spec.kind == OperandKind::Literal => {
                Written { is_literal: true, ..written }.constant(number, spec.ty, folds_signs)?
            }
            Value::Number(number) if takes_constants(spec) => {
                written.constant(number, spec.ty, folds_signs)?
            }
            Value::Pending(expression) if takes_constants(spec) && self.literal.is_none() => {
                self.pending = Some(Pending { is_branch: false, expression, position });
                Place::Literal(0)
            }
            _ => return Err(self.expectation(spec, dwords)),
        };
        if !self.instruction.set_place(spec, place) {
            return Err(self.refusal(spec, place, dwords));
        }
        self.count_scalar_source(spec, place, dwords)
    }

    fn count_registers(&mut self, place: Place, count: u8) {
        let (file, first) = match place {
            Place::Scalar(ScalarRegister(first @ ..ScalarRegister::SGPR_COUNT)) => (0, first),
            Place::Vector(first) => (1, first),
            _ => return,
        };
        self.next_free[file] = self.next_free[file].max(u32::from(first) + u32::from(count));
    }

    fn takes_count(&self, spec: &OperandSpec, count: Option<u8>, dwords: u8) -> bool {
        // An image's address is as long as the resource's dimensions need, and no bit says so.
        let is_open = self.instruction.format() == Format::Mimg && spec.field == Field::Addr;
        count.is_none_or(|count| count == dwords || is_open && count > dwords)
    }

    fn encode_export(&mut self, spec: &OperandSpec, value: &Value) -> Result<(), String> {
        let index = spec.field as usize - Field::Src0 as usize;
        let register = match *value {
            Value::Off => return Ok(()),
            Value::Registers(Place::Vector(register), Some(1)) => register.into(),
            _ => return Err("expected a vector register or `off`".into()),
        };
        let enabled = self.instruction.field(Field::Enable);
        self.set(Field::Enable, enabled | 1 << index);
        // Compressed, each register is named twice: once for each of its halves.
        let is_compressed = self.instruction.flag(Field::Compr);
        let field = if is_compressed { [Field::Src0, Field::Src1][index / 2] } else { spec.field };
        let is_second_half = is_compressed && index % 2 == 1 && enabled >> (index - 1) & 1 != 0;
        if is_second_half && self.instruction.field(field) != register {
            return Err("with compr, both halves of a pair name the same register".into());
        }
        self.set(field, register);
        Ok(())
    }

    /// An instruction has one literal, and the vector unit has one port for scalar values.
    fn count_scalar_source(
        &mut self,
        spec: &OperandSpec,
        place: Place,
        dwords: u8,
    ) -> Result<(), String> {
        let is_literal = matches!(place, Place::Literal(_));
        if is_literal
            && let Some(earlier) = self.literal.replace(place)
            && (earlier != place || self.pending.is_some())
        {
            return Err("an instruction has room for only one literal".into());
        }
        let is_scalar = matches!(place, Place::Scalar(_) | Place::Vccz | Place::Execz | Place::Scc);
        let selects_lane = place == Place::Scalar(ScalarRegister::M0)
            && (spec.kind, spec.field) == (OperandKind::ScalarSource, Field::Src1);
        let is_vector_unit = !self.instruction.format().suffix().is_empty();
        if !is_vector_unit
            || spec.kind.is_destination()
            || selects_lane
            || !(is_scalar || is_literal)
        {
            return Ok(());
        }
        match self.scalar_source.replace((place, dwords)) {
            Some(earlier) if earlier != (place, dwords) => Err(
                "a vector instruction can read only one scalar register or literal, with any VCC \
                 or M0 that it implies; move this one to a vector register"
                    .into(),
            ),
            _ => Ok(()),
        }
    }

    fn expectation(&self, spec: &OperandSpec, dwords: u8) -> String {
        let coding = self.instruction.format().slot(spec.field).map(|slot| slot.coding);
        let registers = |file: &str| match dwords {
            1 => format!("a {file}register"),
            _ => format!("{dwords} {file}registers"),
        };
        let wanted = match (spec.kind, coding) {
            _ if dwords == 0 => "`off`, since there is neither idxen nor offen".into(),
            (_, Some(Coding::Implied(_))) => "vcc".into(),
            (OperandKind::VectorSource, _) | (_, Some(Coding::Vector)) => registers("vector "),
            (OperandKind::Literal, _) => "a constant".into(),
            (OperandKind::Source, _) => registers("") + " or a constant",
            (OperandKind::ScalarSource | OperandKind::ScalarOffset, _) => {
                registers("scalar ") + " or a constant"
            }
            _ => registers("scalar "),
        };
        format!("expected {wanted}")
    }

    fn refusal(&self, spec: &OperandSpec, place: Place, dwords: u8) -> String {
        match place {
            Place::Scalar(register) if !register.starts_run_of(dwords) => {
                format!("{dwords} scalar registers start at a multiple of {}", dwords.min(4))
            }
            Place::Literal(_) if self.instruction.format().slot(Field::Literal).is_none() => {
                "this encoding has no room for a literal: use a register, an integer from -16 to \
                 64, or ±0.5, ±1.0, ±2.0 or ±4.0"
                    .into()
            }
            _ => self.expectation(spec, dwords),
        }
    }
}

fn takes_constants(spec: &OperandSpec) -> bool {
    matches!(spec.kind, OperandKind::Source | OperandKind::ScalarSource | OperandKind::Literal)
}
