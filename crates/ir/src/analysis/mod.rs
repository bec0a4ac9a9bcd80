//! Facts about a function, computed without changing it.

mod control_flow;
mod dominators;
mod formula;
mod liveness;
mod masks;

pub use control_flow::{ControlFlow, Loop};
pub use dominators::DominatorTree;
pub use formula::{Formula, Formulas};
pub use liveness::Liveness;
pub use masks::Masks;
