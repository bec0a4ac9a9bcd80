//! The options by which commands say how kernels are run.

use std::num::NonZeroUsize;

use wavelift_device::{Engine, Options};

/// The engine and its threads.
#[derive(clap::Args)]
pub struct Settings {
    /// How kernels are run: auto, jit or interp
    #[arg(long, default_value = "auto")]
    pub engine: Engine,
    /// How many host threads run blocks [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

impl Settings {
    /// The same, for a device in this process.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.engine, options.threads) = (self.engine, self.threads);
        options
    }
}
