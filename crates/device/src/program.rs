//! The device code in a file, before any device has loaded it.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use wavelift_amd::loader::{self, CodeObject, DeviceCode, LoadError};
use wavelift_amd::{Bytes, Target, UnsupportedTarget};

use crate::{Error, KernelInfo, text};

/// The most that is read from a pipe, which cannot be mapped.
const MOST_PIPED_BYTES: u64 = 1 << 30;

/// The device code in a code object, an offload bundle, or a host program or library.
///
/// Opening one reads only its headers.
#[derive(Clone, Debug)]
pub struct Program {
    origin: Origin,
    code: Arc<[DeviceCode]>,
    chosen: Option<Target>,
}

/// The file that messages name, if the code came from one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin(Option<Arc<Path>>);

impl Origin {
    fn says(&self, message: impl Display) -> String {
        match &self.0 {
            Some(path) => format!("{}: {message}", path.display()),
            None => message.to_string(),
        }
    }

    pub(crate) fn error(&self, error: LoadError) -> Error {
        match error {
            LoadError::UnsupportedTarget(_) => Error::UnsupportedTarget(self.says(error)),
            _ => Error::InvalidCode(self.says(error)),
        }
    }
}

impl Program {
    /// Opens a file, which must not change while the program or a module of it is in use. A file
    /// whose name ends in `.s` is assembled.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("s")) {
            true => text::assemble(path, None)?.code_object().into(),
            false => read(path)?,
        };
        Self::new(bytes, Origin(Some(path.into())))
    }

    /// Takes a file's contents.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self, Error> {
        Self::new(Bytes::from_owner(bytes), Origin::default())
    }

    fn new(bytes: Bytes, origin: Origin) -> Result<Self, Error> {
        let code = loader::find_device_code(bytes).map_err(|error| origin.error(error))?;
        Ok(Self { origin, code: code.into(), chosen: None })
    }

    /// The GPUs that wavelift can be, such as `gfx803`.
    pub fn supported_targets() -> Vec<&'static str> {
        Target::ALL.map(Target::name).into()
    }

    /// The GPUs that the file has code for, supported or not.
    pub fn targets(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.code.iter().map(|code| code.processor.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Uses the code for the GPU `name`, where the default is the first that is supported.
    pub fn with_target(mut self, name: &str) -> Result<Self, Error> {
        let target = target_named(name)?;
        if !self.code.iter().any(|code| code.target() == Ok(target)) {
            // Code for no supported GPU at all has the better message.
            self.chosen_target()?;
            let message = format!("it has no code for {target}, only for {}", self.listed());
            return Err(Error::UnsupportedTarget(self.origin.says(message)));
        }
        self.chosen = Some(target);
        Ok(self)
    }

    /// The GPU whose code is used.
    pub fn target(&self) -> Result<&'static str, Error> {
        self.chosen_target().map(Target::name)
    }

    /// The kernels for [`Self::target`], in the file's order.
    pub fn kernels(&self) -> Result<Vec<KernelInfo>, Error> {
        let mut kernels = Vec::new();
        for object in self.code_objects()? {
            let own = object.kernels().map_err(|error| self.origin.error(error))?;
            kernels.extend(own.iter().map(KernelInfo::of));
        }
        Ok(kernels)
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    pub(crate) fn code_objects(&self) -> Result<Vec<CodeObject>, Error> {
        let target = self.chosen_target()?;
        let code = self.code.iter().filter(|code| code.target() == Ok(target));
        code.map(|code| code.parse().map_err(|error| self.origin.error(error))).collect()
    }

    fn chosen_target(&self) -> Result<Target, Error> {
        let first = || self.code.iter().find_map(|code| code.target().ok());
        let unsupported = || self.origin.error(UnsupportedTarget { name: self.listed() }.into());
        self.chosen.or_else(first).ok_or_else(unsupported)
    }

    fn listed(&self) -> String {
        self.targets().join(", ")
    }
}

pub(crate) fn target_named(name: &str) -> Result<Target, Error> {
    name.parse().map_err(|error: UnsupportedTarget| Error::UnsupportedTarget(error.to_string()))
}

pub(crate) fn read(path: &Path) -> Result<Bytes, Error> {
    map_or_read(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })
}

#[allow(unsafe_code)]
fn map_or_read(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    if file.metadata()?.is_file() {
        // SAFETY: `Program::open` asks that the file stays as it is, as loading a library does.
        return unsafe { memmap2::Mmap::map(&file) }.map(Bytes::from_owner);
    }
    let mut bytes = Vec::new();
    if file.take(MOST_PIPED_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_PIPED_BYTES {
        return Err(io::Error::other("it is a stream of more than 1 GiB; save it as a file first"));
    }
    Ok(bytes.into())
}
