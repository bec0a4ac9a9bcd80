//! `wavelift run`: launches one kernel on numbers and `.npy` arrays.

mod argument;
mod array;
mod source_types;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use wavelift_device::{self as device, Buffer, Device, Program, Shape};

use self::argument::{Argument, NumberType};
use self::array::Layout;
use crate::input::Input;
use crate::settings::Settings;
use crate::whole_file::{WholeFile, cannot_write};

const ARGUMENTS_HELP: &str = "\
Kernel arguments:
  TYPE:VALUE           A number. TYPE is i8 to i64, u8 to u64, f16, f32 or f64
  in:PATH              An array from a .npy file
  inout:PATH           The same, written back after the launch
  out:PATH:TYPE:COUNT  An array of zeros, written as a .npy file after the launch
  shared:BYTES         Shared memory, for a __local pointer of OpenCL

Example:
  wavelift run saxpy.co --grid 4 --block 256 inout:y.npy in:x.npy f32:2.5 i32:1000";

/// Launch one kernel on numbers and .npy arrays
#[derive(clap::Args)]
#[command(after_help = ARGUMENTS_HELP)]
pub struct Run {
    #[command(flatten)]
    input: Input,
    /// The kernel's name, mangled or not [default: the only one]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The grid's size, in blocks
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = argument::extent)]
    grid: [u32; 3],
    /// A block's size, in threads
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = argument::extent)]
    block: [u32; 3],
    /// The dynamic shared memory of a block
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: u32,
    #[command(flatten)]
    settings: Settings,
    /// The kernel's arguments, in order
    #[arg(value_name = "ARG")]
    arguments: Vec<Argument>,
}

/// An argument that is ready to be passed.
enum Prepared<'a> {
    Scalar(NumberType, &'a [u8]),
    Shared(u32),
    Input(Buffer, Layout),
    Output(Output<'a>),
}

/// An array that is written to a file after the launch.
struct Output<'a> {
    buffer: Buffer,
    layout: Layout,
    path: &'a Path,
    file: WholeFile,
}

impl Run {
    /// Launches the kernel, and writes its outputs if it ran to its end.
    pub fn perform(self) -> Result<ExitCode> {
        let program = self.input.open()?;
        let device = Device::new(self.settings.options());
        let kernel = device.load(&program)?.kernel(&self.kernel_name(&program)?)?;

        let prepared = self.arguments.iter().map(|argument| prepare(argument, &device));
        let prepared = prepared.collect::<Result<Vec<_>>>()?;
        check_outputs_differ(&prepared)?;
        source_types::check(kernel.info(), &Vec::from_iter(prepared.iter().map(Prepared::kind)))?;
        let arguments: Vec<_> = prepared.iter().map(Prepared::as_argument).collect();
        kernel
            .launch(Shape::new(self.grid, self.block).with_shared_bytes(self.shared), &arguments)?;

        // No file is replaced until all have been written, so a full disk changes none.
        let outputs = prepared.into_iter().filter_map(|argument| match argument {
            Prepared::Output(output) => Some(output.write()),
            _ => None,
        });
        for (path, file) in outputs.collect::<Result<Vec<_>>>()? {
            file.commit().with_context(|| cannot_write(path))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn kernel_name(&self, program: &Program) -> Result<String> {
        const MOST_LISTED: usize = 8;
        if let Some(name) = &self.kernel {
            return Ok(name.clone());
        }
        let file = self.input.file.display();
        match &program.kernels()?[..] {
            [] => bail!("{file} has no kernels"),
            [only] => Ok(only.name.clone()),
            all => {
                let mut names: Vec<_> =
                    all.iter().take(MOST_LISTED).map(|it| it.demangled_name()).collect();
                names.extend(
                    (all.len() > MOST_LISTED).then(|| "(`wavelift info` lists all)".to_owned()),
                );
                bail!(
                    "{file} has {} kernels; choose one with --kernel:\n  {}",
                    all.len(),
                    names.join("\n  ")
                )
            }
        }
    }
}

fn prepare<'a>(argument: &'a Argument, device: &Device) -> Result<Prepared<'a>> {
    let (buffer, layout, path) = match argument {
        Argument::Scalar(kind, bytes) => return Ok(Prepared::Scalar(*kind, bytes)),
        Argument::Shared(bytes) => return Ok(Prepared::Shared(*bytes)),
        Argument::Stored { path, is_updated } => {
            let (layout, bytes) =
                array::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let buffer = device.allocate(bytes.len())?;
            buffer.write(0, &bytes)?;
            if !is_updated {
                return Ok(Prepared::Input(buffer, layout));
            }
            (buffer, layout, path)
        }
        Argument::New { path, element, count } => {
            let buffer = device.allocate(count.saturating_mul(element.size));
            let buffer = buffer.with_context(|| format!("{} is too large", path.display()))?;
            (buffer, Layout::vector(&element.numpy_name(), *count)?, path)
        }
    };
    let file = WholeFile::create(path).with_context(|| cannot_write(path))?;
    Ok(Prepared::Output(Output { buffer, layout, path, file }))
}

fn check_outputs_differ(arguments: &[Prepared]) -> Result<()> {
    let mut destinations = std::collections::HashSet::new();
    for argument in arguments {
        if let Prepared::Output(Output { file, path, .. }) = argument {
            ensure!(
                destinations.insert(file.destination()),
                "two arguments write {}, so one would be lost; give each its own file",
                path.display()
            );
        }
    }
    Ok(())
}

impl Prepared<'_> {
    fn kind(&self) -> Option<NumberType> {
        match self {
            Self::Scalar(kind, _) => Some(*kind),
            Self::Shared(_) => None,
            Self::Input(_, layout) | Self::Output(Output { layout, .. }) => layout.number_type(),
        }
    }

    fn as_argument(&self) -> device::Argument<'_> {
        match self {
            Self::Scalar(_, bytes) => device::Argument::Value(bytes),
            Self::Shared(bytes) => device::Argument::Shared(*bytes),
            Self::Input(buffer, _) | Self::Output(Output { buffer, .. }) => {
                device::Argument::Buffer(buffer)
            }
        }
    }
}

impl<'a> Output<'a> {
    /// Fills the file, which is then ready to be committed.
    fn write(mut self) -> Result<(&'a Path, WholeFile)> {
        let mut bytes = vec![0; self.buffer.len()];
        self.buffer.read(0, &mut bytes)?;
        self.layout.write(bytes, &mut self.file).with_context(|| cannot_write(self.path))?;
        Ok((self.path, self.file))
    }
}
