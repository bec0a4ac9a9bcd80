//! Tests of the IR that need no engine.

mod evaluate;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod float_modes;
mod passes;
mod samples;
mod text;
