//! A wave's registers, as one instruction sees them.

use std::cell::OnceCell;

use wavelift_ir::{Operation, Register, Space, Terminator, Type};
use wavelift_semantics::{Emitter, Term};

use crate::encoding::{Instruction, ScalarRegister};

/// The scalar condition code, as 0 or 1. It and the next two follow the registers that have selectors.
pub const SCC: u16 = 128;
/// The MODE register.
pub const MODE: u16 = 129;
/// The TRAPSTS register.
pub const TRAP_STATUS: u16 = 130;
/// The number of scalar registers.
pub const SCALAR_COUNT: u16 = 131;
pub const VCC: u16 = ScalarRegister::VCC_LO.0 as u16;
pub const M0: u16 = ScalarRegister::M0.0 as u16;
pub const EXEC: u16 = ScalarRegister::EXEC_LO.0 as u16;

/// What the kernel around an instruction decides about its meaning.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings {
    /// How many VGPRs a wave has.
    pub vector_registers: u16,
    /// What a flat address can name.
    pub flat_space: Space,
    /// Where the runtime's structures lie in the launch's data.
    pub layout: super::launch_data::Layout,
}

/// The two bits of MODE that change what every vector instruction means.
///
/// Code is lifted once for each setting in which it is reached, so it never has to test them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct VectorModes {
    pub indexing: bool,
    pub skipping: bool,
}

/// A wave at one instruction.
pub struct Wave<'a> {
    pub emitter: &'a Emitter,
    pub instruction: Instruction,
    pub address: u64,
    pub surroundings: Surroundings,
    pub vector_modes: VectorModes,
    exec: OnceCell<Term<'a>>,
    mode: OnceCell<Term<'a>>,
}

impl<'a> Wave<'a> {
    pub fn new(
        emitter: &'a Emitter,
        instruction: Instruction,
        address: u64,
        surroundings: Surroundings,
        vector_modes: VectorModes,
    ) -> Self {
        let (exec, mode) = Default::default();
        Self { emitter, instruction, address, surroundings, vector_modes, exec, mode }
    }

    /// The mnemonic without the types at its end, which the operands know: `v_add` for `v_add_f32`.
    pub fn stem(&self) -> &'static str {
        let mut stem = self.instruction.name();
        while let Some((rest, last)) = stem.rsplit_once('_')
            && let Some("16" | "32" | "64" | "96" | "128") = last.strip_prefix(['b', 'i', 'u', 'f'])
        {
            stem = rest;
        }
        stem
    }

    pub fn word(&self, bits: u32) -> Term<'a> {
        self.emitter.word(bits)
    }

    pub fn lane(&self) -> Term<'a> {
        self.emitter.value(Operation::LaneId, &[])
    }

    /// The global address of a place in the image.
    pub fn code_address(&self, offset: u64) -> Term<'a> {
        self.emitter.value(Operation::ImageBase, &[]) + offset
    }

    /// The offset of the next instruction.
    pub fn next_address(&self) -> u64 {
        self.address.wrapping_add(self.instruction.size() as u64)
    }

    pub fn read(&self, register: Register) -> Term<'a> {
        self.emitter.value(Operation::ReadRegister(register), &[])
    }

    pub fn write(&self, register: Register, word: Term) {
        self.emitter.append(Operation::WriteRegister(register), &[word]);
    }

    pub fn scalar(&self, number: u16) -> Term<'a> {
        self.read(Register::Scalar(number))
    }

    pub fn set_scalar(&self, number: u16, word: Term) {
        self.write(Register::Scalar(number), word);
    }

    pub fn pair(&self, number: u16) -> Term<'a> {
        self.scalar(number).pack(self.scalar(number + 1))
    }

    pub fn set_pair(&self, number: u16, bits: Term) {
        self.set_scalar(number, bits.low());
        self.set_scalar(number + 1, bits.high());
    }

    pub fn scc(&self) -> Term<'a> {
        self.scalar(SCC).differs(0)
    }

    pub fn set_scc(&self, condition: Term) {
        self.set_scalar(SCC, condition.to_word());
    }

    /// MODE, as the instruction found it.
    pub fn mode(&self) -> Term<'a> {
        *self.mode.get_or_init(|| self.scalar(MODE))
    }

    /// The lanes of EXEC, as the instruction found them.
    pub fn exec(&self) -> Term<'a> {
        *self.exec.get_or_init(|| self.lanes(self.pair(EXEC)))
    }

    /// The mask whose lanes are these bits.
    pub fn lanes(&self, bits: Term) -> Term<'a> {
        self.emitter.value(Operation::Lanes, &[bits])
    }

    /// The bits of a mask.
    pub fn ballot(&self, mask: Term) -> Term<'a> {
        self.emitter.value(Operation::Ballot, &[mask])
    }

    /// Whether the pair of registers has any lane.
    pub fn has_lanes(&self, number: u16) -> Term<'a> {
        self.emitter.value(Operation::Any, &[self.lanes(self.pair(number))])
    }

    /// The number of the first lane of EXEC, or 64, which names lane 0.
    pub fn first_lane(&self) -> Term<'a> {
        self.ballot(self.exec()).apply(wavelift_ir::Pure::TrailingZeros, &[])
    }

    /// What the lane that each lane names has in `word`, or zero if it is not in EXEC.
    pub fn shuffle(&self, word: Term<'a>, lane: Term) -> Term<'a> {
        self.emitter.value(Operation::Shuffle, &[self.exec().select(word, 0), lane])
    }

    /// The register at `first + index`. One that the wave lacks reads as the first of its kind.
    pub fn read_indexed(&self, first: Register, index: Term<'a>) -> Term<'a> {
        let fallback = self.read(match first {
            Register::Scalar(_) => Register::Scalar(0),
            Register::Vector(_) => Register::Vector(0),
        });
        let candidates = self.indexable(first, index);
        candidates.fold(fallback, |found, (register, hit)| hit.select(self.read(register), found))
    }

    /// Sets the register at `first + index`, if the wave has it, where `mask` holds.
    pub fn write_indexed(&self, first: Register, index: Term<'a>, mask: Term<'a>, word: Term<'a>) {
        for (register, hit) in self.indexable(first, index) {
            self.write(register, (mask & hit).select(word, self.read(register)));
        }
    }

    /// Each register from `first` on, and whether the unsigned `index` leads to it.
    fn indexable(
        &self,
        first: Register,
        index: Term<'a>,
    ) -> impl Iterator<Item = (Register, Term<'a>)> {
        let (register, first, count): (fn(u16) -> Register, _, _) = match first {
            Register::Scalar(first) => (Register::Scalar, first, ScalarRegister::SGPR_COUNT.into()),
            Register::Vector(first) => {
                (Register::Vector, first, self.surroundings.vector_registers)
            }
        };
        (first..count)
            .map(move |number| (register(number), index.equals(u32::from(number - first))))
    }

    /// Stops the launch here if a uniform condition holds.
    pub fn stop_if(&self, condition: Term, reason: &str) {
        debug_assert_eq!(condition.ty(), Type::Bool);
        let message = format!("{} {reason}", self.instruction.name());
        let culprits = self.exec().value();
        let mut builder = self.emitter.builder();
        let [stop, next] = [builder.add_block(), builder.add_block()];
        builder.terminate(Terminator::Branch(condition.value(), [stop.into(), next.into()]));
        builder.switch_to(stop);
        builder.terminate(Terminator::Stop(culprits, message.into()));
        builder.switch_to(next);
    }
}
