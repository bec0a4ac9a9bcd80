//! `wavelift exec`: runs an unmodified program, and its children, with wavelift as its GPU.

mod child;
mod library;
mod listener;
mod report;

use std::ffi::OsString;
use std::fs::Permissions;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, io};

use anyhow::{Context, Result, anyhow, ensure};
use nix::sys::signal::Signal;
use tempfile::TempDir;
use wavelift_device::{raw, session, text};

use self::child::Child;
use self::listener::Listener;
use self::report::Report;
use crate::settings::Settings;

/// Run an unmodified program, and its children, with wavelift as its GPU
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wavelift exec --engine jit ./program --size 1024")]
pub struct Exec {
    #[command(flatten)]
    settings: Settings,
    /// The GPU to present [default: one that the program has code for]
    #[arg(long)]
    arch: Option<String>,
    /// At the end, list each kernel's launches, time, engine and interpreted instructions
    #[arg(long)]
    stats: bool,
    /// Print faults, notices and statistics as JSON, one object a line
    #[arg(long)]
    json: bool,
    /// The program, and then its own arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Exec {
    /// Runs the program, and returns the status to exit with.
    pub fn perform(self) -> Result<ExitCode> {
        self.arch.as_deref().map(text::check_target).transpose()?;
        let mut report = Report::new(self.json);
        let status = self.supervise(&mut report)?;
        if self.stats {
            report.print_statistics();
        }
        let Some(number) = status.signal() else {
            let code = status.code().unwrap_or_default() as u8;
            return Ok(if code == 0 && report.has_fault() { crate::FAULT } else { code }.into());
        };
        match Signal::try_from(number) {
            Ok(Signal::SIGINT) => child::end_as_interrupted()?,
            // Shells keep quiet about this one too.
            Ok(Signal::SIGPIPE) => {}
            _ => report.notice(&format!("{} was ended by {status}", self.command[0].display())),
        }
        Ok((128 + number as u8).into())
    }

    fn supervise(&self, report: &mut Report) -> Result<ExitStatus> {
        let path = Path::new(&self.command[0]);
        ensure!(!raw::is_built_by_nvcc(path), "{}: {}", path.display(), raw::BUILT_BY_NVCC);
        let folder = private_folder().context("cannot make a temporary folder")?;
        let socket = folder.path().join("socket");
        let mut listener = Listener::bind(&socket).context("cannot listen for the runtime")?;
        let mut program = self.program(&socket);
        library::substitute(&mut program, folder.path())?;
        let mut child = Child::start(&mut program).map_err(|error| self.not_started(&error))?;
        loop {
            // In this order, all that the program sent before it ended is read.
            let status = child.attend()?;
            listener.drain(|line| report.receive(line))?;
            match status {
                Some(status) => return Ok(status),
                None => listener.wait(child.as_fd())?,
            }
        }
    }

    fn program(&self, socket: &Path) -> Command {
        let mut program = Command::new(&self.command[0]);
        program.args(&self.command[1..]).env(session::SOCKET, socket);
        for (name, value) in [
            (session::ENGINE, Some(self.settings.engine.to_string())),
            (session::THREADS, self.settings.threads.map(|threads| threads.to_string())),
            (session::ARCH, self.arch.clone()),
            (session::STATISTICS, self.stats.then(|| "1".to_owned())),
        ] {
            match value {
                Some(value) => program.env(name, value),
                None => program.env_remove(name),
            };
        }
        program
    }

    fn not_started(&self, error: &io::Error) -> anyhow::Error {
        let path = Path::new(&self.command[0]);
        let name = path.display();
        match error.kind() {
            io::ErrorKind::NotFound if path.components().count() == 1 && path.is_file() => {
                anyhow!("cannot start {name}: it is not on PATH; write ./{name}")
            }
            io::ErrorKind::PermissionDenied if path.is_file() => anyhow!(
                "cannot start {name}: it is not executable (for a kernel file, use `wavelift run`)"
            ),
            _ => anyhow!("cannot start {name}: {error}"),
        }
    }
}

/// A new folder that only this user can enter, for the socket and the links to the library.
fn private_folder() -> io::Result<TempDir> {
    // A socket's path has at most 107 bytes, and the loader gives these characters a meaning.
    let suits = |folder: &PathBuf| {
        let path = folder.as_os_str().as_encoded_bytes();
        folder.is_absolute() && path.len() <= 80 && !path.iter().any(|byte| b" :;$".contains(byte))
    };
    let parent = Some(env::temp_dir()).filter(suits).unwrap_or("/tmp".into());
    tempfile::Builder::new()
        .prefix("wavelift-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent)
}
