//! Runs kernels in LLVM IR on each engine.

mod control_flow;
mod messages;
mod run;
mod warps;
