//! The device, and what a caller chooses about it.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::sync::Arc;

use wavelift_engine::{self as engine, Mode, Purpose};

use crate::allocation::Allocation;
use crate::host_call::Services;
use crate::{Buffer, Error, Module, Program};

/// How kernels are run. All engines give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Interprets a kernel until compiling it pays. It is spelled `auto`.
    #[default]
    Auto,
    /// Compiles each kernel before it runs. It is spelled `jit`.
    Jit,
    /// Never compiles. It is spelled `interp`.
    Interpreter,
}

impl Engine {
    fn mode(self) -> Mode {
        match self {
            Self::Auto => Mode::Auto,
            Self::Jit => Mode::Jit,
            Self::Interpreter => Mode::Interpreter,
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.mode().fmt(formatter)
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut all = [Self::Auto, Self::Jit, Self::Interpreter].into_iter();
        all.find(|engine| engine.to_string() == name).ok_or(Error::UnknownEngine(name.to_owned()))
    }
}

/// How a [`Device`] runs its launches. Start from the default, and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How kernels are run.
    pub engine: Engine,
    /// How many host threads run blocks. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// A GPU, with memory of its own. A clone is the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) engine: Arc<engine::Engine>,
    pub(crate) services: Arc<Services>,
}

impl Device {
    /// Makes a device. Its threads start when a launch needs them.
    pub fn new(options: Options) -> Self {
        let mut chosen = engine::Options { mode: options.engine.mode(), ..Default::default() };
        chosen.threads = options.threads.unwrap_or(chosen.threads);
        let engine = Arc::new(engine::Engine::new(chosen));
        let services = Services::new(engine.memory().clone(), chosen.threads.get());
        Self { engine, services: Arc::new(services) }
    }

    /// Loads a program, with variables of its own. Only the kernels that are launched get decoded.
    pub fn load(&self, program: &Program) -> Result<Module, Error> {
        Module::new(self, program)
    }

    /// Allocates zeroed memory, aligned to 256 bytes. An access past its last word is a fault.
    pub fn allocate(&self, bytes: usize) -> Result<Buffer, Error> {
        let allocation = Allocation::new(self.engine.memory(), bytes, Purpose::Buffer)?;
        Ok(Buffer::new(Arc::new(allocation), 0, bytes))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Device").field(&self.engine.options()).finish()
    }
}
