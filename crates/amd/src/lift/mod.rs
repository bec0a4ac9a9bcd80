//! Lifts machine code to the wave IR.
//!
//! `walk` follows the control flow and shows each instruction to `semantics`, which says what it
//! does to a `Wave`. `operands` alone knows how values reach an instruction and leave it.

mod entry;
mod front_end;
mod idioms;
mod launch_data;
mod mode;
mod operands;
mod semantics;
mod walk;
mod wave;

pub use front_end::AmdFrontEnd;

/// The number of lanes in a wave.
const LANES: u32 = 64;
