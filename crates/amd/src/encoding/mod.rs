//! How instructions are laid out in bits.
//!
//! `instructions.txt` has a [`Row`] for each instruction, and [`Format`] says where each [`Field`]
//! lies. A row in one of its formats is a [`Form`]. An [`Instruction`] is a form and its bits.

mod field;
mod format;
mod instruction;
mod lane_controls;
mod operand;
mod table;

pub use field::{Field, FieldSet};
pub use format::{Coding, Format, Slot};
pub use instruction::{DecodeError, Instruction};
pub use lane_controls::{Dpp, DppControl, Sdwa, Select, Unused};
pub use operand::{InlineFloat, Operand, Place, ScalarRegister, Type};
pub use table::{Form, OperandKind, OperandSpec, Row, Table};
