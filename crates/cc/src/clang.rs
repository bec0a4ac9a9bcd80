//! Finds a clang that we can drive.

use std::env;
use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::process::Command;

use crate::Error;

const RELEASES: RangeInclusive<u32> = 19..=22;

pub struct Clang {
    program: OsString,
}

impl Clang {
    /// The clang that `WAVELIFT_CLANG` names, or else the oldest on the path: every libLLVM that
    /// is as new can read its IR.
    pub fn find() -> Result<Self, Error> {
        if let Some(program) = env::var_os("WAVELIFT_CLANG").filter(|name| !name.is_empty()) {
            let name = program.display().to_string();
            return match release(&program) {
                Some(release) if RELEASES.contains(&release) => Ok(Self { program }),
                Some(release) => Err(Error::NoClang(format!("{name} is release {release}"))),
                None => Err(Error::NoClang(format!("{name} does not run as a clang"))),
            };
        }
        RELEASES
            .map(|release| format!("clang++-{release}"))
            .chain(["clang++".to_owned()])
            .map(OsString::from)
            .find(|program| release(program).is_some_and(|release| RELEASES.contains(&release)))
            .map(|program| Self { program })
            .ok_or_else(|| Error::NoClang("none is on the path".to_owned()))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--driver-mode=g++", "-Qunused-arguments"]);
        command
    }
}

fn release(program: &OsStr) -> Option<u32> {
    let output = Command::new(program).arg("-dumpversion").output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().split('.').next()?.parse().ok()
}

/// Runs `command`, whose job is to do `task`.
pub fn run(command: &mut Command, task: impl FnOnce() -> String) -> Result<(), Error> {
    let status = command.status().map_err(Error::file("run", command.get_program()))?;
    if status.success() { Ok(()) } else { Err(Error::Failed(task())) }
}
