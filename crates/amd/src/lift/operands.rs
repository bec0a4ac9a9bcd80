//! How values reach an instruction and leave it: registers, constants, SDWA, DPP and modifiers.

use std::ops::Range;

use wavelift_ir::{Access, Operation, Pure, Register, Space};
use wavelift_semantics::float::FLUSH_OUTPUT_BIT;
use wavelift_semantics::{Term, Terms, bits, lanes};

use super::mode;
use super::wave::{EXEC, M0, SCC, VCC, Wave};
use crate::encoding::{Dpp, Field, Operand, Place, ScalarRegister, Select, Type, Unused};

/// Why an operand that an instruction's meaning asks for is there.
const IN_TABLE: &str = "the instruction's row has this operand";

/// The bit of M0 that applies the register index to the first source. The others follow.
const INDEXES_SOURCE: u32 = 12;
const INDEXES_DESTINATION: u32 = 15;

/// TBA, TMA and the TTMPs. Hardware ignores a write to them outside a trap handler.
const TRAP_HANDLERS_OWN: Range<ScalarRegister> = ScalarRegister::TBA_LO..ScalarRegister::M0;

/// Sources.
impl<'a> Wave<'a> {
    pub fn source_operand(&self, index: usize) -> Operand {
        self.instruction.source(index).expect(IN_TABLE)
    }

    /// A source's value, of the kind that its type says. A half is a single, and a mask a boolean.
    pub fn source(&self, index: usize) -> Term<'a> {
        let operand = self.source_operand(index);
        if !operand.ty.is_float() {
            return self.typed(self.source_bits(index), operand.ty);
        }
        let value = self.typed(self.unmodified_source(index), operand.ty);
        let value = if operand.abs { value.abs() } else { value };
        if operand.neg { -value } else { value }
    }

    /// The first sources.
    pub fn sources<const COUNT: usize>(&self) -> [Term<'a>; COUNT] {
        std::array::from_fn(|index| self.source(index))
    }

    /// A source's bits, which keep a NaN as it is. A 16-bit source may have more bits above them.
    pub fn source_bits(&self, index: usize) -> Term<'a> {
        let operand = self.source_operand(index);
        let sign = 1u64 << (operand.ty.bits() - 1);
        let bits = self.unmodified_source(index);
        let bits = if operand.abs { bits & (sign - 1) } else { bits };
        if operand.neg { bits ^ sign } else { bits }
    }

    /// The words of a source of any size.
    pub fn source_words(&self, index: usize) -> Terms<'a> {
        self.fetch(&self.source_operand(index), self.register_index(INDEXES_SOURCE + index as u32))
    }

    /// The words of the operand in a field: none, if it is absent or off.
    pub fn words(&self, field: Field) -> Terms<'a> {
        self.instruction
            .operand(field)
            .map_or_else(Terms::new, |operand| self.fetch(&operand, None))
    }

    /// The operand of one or two words in a field.
    pub fn integer(&self, field: Field) -> Term<'a> {
        Term::from_words(&self.words(field))
    }

    /// What the destination holds before the instruction.
    pub fn old_destination(&self) -> Term<'a> {
        let operand = self.destination_operand();
        let words = self.fetch(&operand, self.register_index(INDEXES_DESTINATION));
        self.typed(Term::from_words(&words), operand.ty)
    }

    /// The value of type `ty` that these bits are.
    pub fn typed(&self, bits: Term<'a>, ty: Type) -> Term<'a> {
        match ty {
            Type::Mask => self.lanes(bits),
            Type::F16 => self.widen_half(bits, mode::of_format(self.mode(), ty)),
            Type::F32 | Type::F64 => bits.as_float(mode::of_format(self.mode(), ty)),
            Type::B16 | Type::U16 | Type::I16 => bits.signed_if(ty.is_signed()).field(0, 16),
            _ => bits.signed_if(ty.is_signed()),
        }
    }

    /// The single that a half is, read in `half_mode`.
    pub fn widen_half(&self, bits: Term, half_mode: Term) -> Term<'a> {
        let single = self.emitter.value(Pure::FromHalf, &[bits, half_mode]);
        single.in_mode(mode::of_arithmetic(self.mode(), Type::F16))
    }

    /// A source's bits before `abs` and `neg`.
    pub fn unmodified_source(&self, index: usize) -> Term<'a> {
        let bits = Term::from_words(&self.source_words(index));
        let part = self.instruction.sdwa().and_then(|sdwa| sdwa.sources.get(index).copied());
        match (part, self.instruction.dpp()) {
            (Some(part @ (Select::Byte(_) | Select::Word(_))), _) => {
                let (offset, width) = part.offset_and_width();
                bits.signed_if(self.source_operand(index).sext).field(offset, width).unsigned()
            }
            (_, Some(_)) if index == 0 => {
                let (lane, exists) = self.dpp_lane();
                exists.select(self.shuffle(bits, lane), 0)
            }
            _ => bits,
        }
    }

    fn fetch(&self, operand: &Operand, index: Option<Term<'a>>) -> Terms<'a> {
        let word = |number: u16| match (operand.place, index) {
            (Place::Scalar(first), _) => self.scalar(u16::from(first.0) + number),
            (Place::Vector(first), None) => self.read(Register::Vector(u16::from(first) + number)),
            (Place::Vector(first), Some(index)) => {
                self.read_indexed(Register::Vector(u16::from(first) + number), index)
            }
            (Place::Vccz, _) if number == 0 => (!self.has_lanes(VCC)).to_word(),
            (Place::Execz, _) if number == 0 => (!self.has_lanes(EXEC)).to_word(),
            (Place::Scc, _) if number == 0 => self.scalar(SCC),
            (Place::LdsDirect, _) => self.read_lds_directly(),
            _ => {
                let bits =
                    operand.constant().and_then(|bits| bits.checked_shr(32 * u32::from(number)));
                self.word(bits.unwrap_or(0) as u32)
            }
        };
        (0..operand.dwords.into()).map(word).collect()
    }

    /// The index that indexing mode adds to the operand that this bit of M0 stands for.
    fn register_index(&self, bit: u32) -> Option<Term<'a>> {
        self.vector_modes.indexing.then(|| {
            let m0 = self.scalar(M0);
            m0.bit(bit).select(m0 & 0xff, 0)
        })
    }

    /// The value at the address in M0. Bits 16 and 17 give its size, and bit 18 says it is signed.
    fn read_lds_directly(&self) -> Term<'a> {
        let m0 = self.scalar(M0);
        let size = m0.field(16, 2).min(2);
        let load = |bytes: u8| {
            let mask = self.exec() & size.equals(bytes.ilog2());
            self.emitter.load(Access::plain(Space::Shared, bytes), m0 & 0xffff, mask)[0]
        };
        let value = load(1) | load(2) | load(4);
        m0.bit(18).select(bits::extract(value.signed(), self.word(0), self.word(8) << size), value)
    }

    /// The lane from which each lane reads, and whether there is one.
    fn dpp_lane(&self) -> (Term<'a>, Term<'a>) {
        let control = self.instruction.field(Field::DppCtrl);
        lanes::dpp_source(self.lane(), control).expect("the decoder knows the same controls")
    }
}

/// Destinations.
impl<'a> Wave<'a> {
    pub fn destination_operand(&self) -> Operand {
        self.instruction.destination(0).expect(IN_TABLE)
    }

    /// Writes the result: a value as [`Self::source`] gives them, or the bits of any type.
    pub fn set_destination(&self, value: Term<'a>) {
        let operand = self.destination_operand();
        let bits = match operand.ty {
            Type::Mask => self.result_mask(value),
            ty if value.ty().is_float() => {
                let (value, mode) =
                    (self.modify_float(value, ty), mode::of_format(self.mode(), ty));
                match ty {
                    Type::F16 => self.emitter.value(Pure::ToHalf, &[value, mode]),
                    _ => value.to_bits(),
                }
            }
            // This generation clears the high half of a 16-bit result's register.
            ty if ty.bits() == 16 => value & 0xffff,
            _ => value,
        };
        self.set_words(&operand, &self.place_part(bits, &operand).words());
    }

    /// Writes an integer result or, under `clamp`, the nearest one to its 64-bit `exact` value.
    pub fn set_saturating(&self, wrapped: Term<'a>, exact: impl FnOnce() -> Term<'a>) {
        let ty = self.destination_operand().ty;
        self.set_destination(match self.instruction.flag(Field::Clamp) {
            false => wrapped,
            true if ty.bits() == 64 => exact(),
            true => saturate(exact().signed(), ty).low(),
        });
    }

    /// Writes the second result, a mask.
    pub fn set_carry(&self, mask: Term<'a>) {
        let operand = self.instruction.destination(1).expect(IN_TABLE);
        self.set_words(&operand, &self.result_mask(mask).words());
    }

    /// The bits of a mask result: zero for the lanes that do not run.
    pub fn result_mask(&self, mask: Term<'a>) -> Term<'a> {
        self.ballot(mask & self.active())
    }

    /// Writes an operand's registers; vector registers only in the lanes that run.
    pub fn set_words(&self, operand: &Operand, words: &[Term<'a>]) {
        let is_arithmetic = self.instruction.name().starts_with("v_");
        let index = self.register_index(INDEXES_DESTINATION).filter(|_| is_arithmetic);
        for (number, &word) in (0..operand.dwords.into()).zip(words) {
            match operand.place {
                Place::Scalar(first) if TRAP_HANDLERS_OWN.contains(&first) => {}
                Place::Scalar(first) => self.set_scalar(u16::from(first.0) + number, word),
                Place::Vector(first) => {
                    let register = Register::Vector(u16::from(first) + number);
                    match index {
                        None => {
                            self.write(register, self.active().select(word, self.read(register)))
                        }
                        Some(index) => self.write_indexed(register, index, self.active(), word),
                    }
                }
                // A write to a constant has no effect.
                _ => {}
            }
        }
    }

    /// Sets one lane of the destination, whatever EXEC says.
    pub fn set_destination_lane(&self, lane: Term, word: Term) {
        let Place::Vector(number) = self.destination_operand().place else { return };
        let register = Register::Vector(number.into());
        let new = self.emitter.value(Operation::WriteLane, &[self.old_destination(), word, lane]);
        match self.register_index(INDEXES_DESTINATION) {
            None => self.write(register, new),
            Some(index) => self.write_indexed(register, index, self.emitter.bool(true), new),
        }
    }

    /// The lanes that run: those of EXEC that DPP does not switch off.
    fn active(&self) -> Term<'a> {
        let Some(Dpp { row_mask, bank_mask, bound_control, .. }) = self.instruction.dpp() else {
            return self.exec();
        };
        let enabled = lanes::dpp_enabled(row_mask.into(), bank_mask.into());
        let active =
            self.exec() & self.lanes(self.emitter.constant(wavelift_ir::Type::I64, enabled));
        if bound_control {
            return active;
        }
        let (lane, exists) = self.dpp_lane();
        active & exists & self.shuffle(self.word(1), lane).differs(0)
    }

    /// Applies `omod`, then `clamp`.
    fn modify_float(&self, mut value: Term<'a>, ty: Type) -> Term<'a> {
        if let Some(factor) =
            [None, Some(2.0), Some(4.0), Some(0.5)][self.instruction.field(Field::Omod) as usize]
        {
            let flushes = mode::of_format(self.mode(), ty).bit(FLUSH_OUTPUT_BIT);
            let scaled = value * factor;
            value = value.unless(
                flushes & !self.mode().bit(mode::IEEE),
                scaled.unless(scaled.equals(0.0), 0.0),
            );
        }
        if self.instruction.flag(Field::Clamp) {
            let keeps_nan = !self.mode().bit(mode::DX10_CLAMP) & !value.is_ordered_with(value);
            value = keeps_nan.select(value, value.clamp(0.0, 1.0));
        }
        value
    }

    /// Moves a result to the part of its register that SDWA selects.
    fn place_part(&self, bits: Term<'a>, operand: &Operand) -> Term<'a> {
        let Some(sdwa) = self.instruction.sdwa().filter(|sdwa| sdwa.destination != Select::Dword)
        else {
            return bits;
        };
        let (offset, width) = sdwa.destination.offset_and_width();
        let part = bits.signed_if(sdwa.unused == Unused::SignExtend).field(0, width) << offset;
        if sdwa.unused != Unused::Preserve {
            return part;
        }
        let old = self.fetch(operand, self.register_index(INDEXES_DESTINATION))[0];
        part | (old & !(((1u32 << width) - 1) << offset))
    }
}

/// The nearest number that the narrower integer type `ty` can hold.
pub fn saturate(value: Term, ty: Type) -> Term {
    let most = u32::MAX >> (32 - ty.bits() + u32::from(ty.is_signed()));
    match (value.is_signed(), ty.is_signed()) {
        (false, _) => value.min(most),
        (true, false) => value.clamp(0, most),
        (true, true) => value.clamp(!(most as i32), most),
    }
}
