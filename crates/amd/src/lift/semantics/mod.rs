//! What each instruction does to a wave. A family of instructions is one arm or one function.

mod buffer;
mod compare;
mod control;
mod data_share;
mod memory;
mod scalar_alu;
mod vector_float;
mod vector_integer;
mod wave_sync;

pub use control::may_fall_through;
use wavelift_semantics::Term;

use super::wave::Wave;
use crate::encoding::{Format, Place};

/// Where a wave goes after an instruction.
pub enum Flow<'a> {
    Next,
    Goto(u64),
    Branch(Term<'a>, u64),
    /// To a global address that is known only when the wave runs.
    Jump(Term<'a>),
    /// On, with the indexing of vector registers on or off.
    Index(bool),
    /// On, and past every vector instruction if the condition holds.
    SkipIf(Term<'a>),
    Barrier,
    Yield,
    End,
}

/// Why an instruction stops the launch. The message follows the instruction's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("is not supported")]
    Unsupported,
    #[error("is not supported {0}")]
    UnsupportedUse(&'static str),
    #[error("is a graphics or image instruction, and wavelift runs only compute instructions")]
    Graphics,
    #[error("is for trap handlers and debuggers, and the device has neither")]
    Privileged,
    #[error("2: the kernel aborted, as a failed assert, abort() or __builtin_trap() does")]
    Abort,
    #[error("{0}: the kernel trapped")]
    Trap(u32),
    #[error("names v{last}, but the kernel's descriptor allocates only {count} VGPRs")]
    MissingRegister { last: u16, count: u16 },
}

/// Appends the IR of the wave's instruction.
pub fn run<'a>(wave: &Wave<'a>) -> Result<Flow<'a>, Stop> {
    let (name, format) = (wave.instruction.name(), wave.instruction.row().format);
    let is_scalar = name.starts_with("s_");
    if wave.vector_modes.skipping && !is_scalar {
        return Ok(Flow::Next);
    }
    if name.starts_with("v_interp") || matches!(format, Format::Mimg | Format::Exp) {
        return Err(Stop::Graphics);
    }
    check_registers(wave)?;
    let has_floats = wave.instruction.row().operands.iter().any(|operand| operand.ty.is_float());
    match format {
        Format::Smem => memory::scalar(wave),
        Format::Flat => memory::flat(wave),
        Format::Mubuf | Format::Mtbuf => buffer::run(wave),
        Format::Ds => data_share::run(wave),
        Format::Vopc => compare::vector(wave),
        _ if is_scalar && wave.stem().starts_with("s_cmp") => compare::scalar(wave),
        _ if is_scalar => {
            return scalar_alu::run(wave).map(|()| Flow::Next).or_else(|_| control::run(wave));
        }
        _ if has_floats => vector_float::run(wave),
        _ => vector_integer::run(wave),
    }
    .map(|()| Flow::Next)
}

/// Hardware would quietly use v0 or drop the result, which is never what the code's author meant.
fn check_registers(wave: &Wave) -> Result<(), Stop> {
    let count = wave.surroundings.vector_registers;
    for operand in wave.instruction.operands() {
        if let Place::Vector(first) = operand.place
            && let last = u16::from(first) + u16::from(operand.dwords) - 1
            && last >= count
        {
            return Err(Stop::MissingRegister { last, count });
        }
    }
    Ok(())
}
