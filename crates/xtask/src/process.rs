//! Runs other programs, and turns their failures into sentences.

use std::process::{Command, ExitStatus, Output, Stdio};

use crate::Result;

/// Ways to run a command to its end.
pub trait Run {
    /// Shows the command, then runs it on this terminal.
    fn run(&mut self) -> Result;
    /// Runs the command and keeps what it prints, which is shown only if it fails.
    fn capture(&mut self) -> Result<Output>;
    /// Whether the command exists and succeeds. What it prints is dropped.
    fn succeeds(&mut self) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> Result {
        eprintln!("$ {}", spelling(self));
        let status = self.status().map_err(|error| not_started(self, &error))?;
        check(self, status)
    }

    fn capture(&mut self) -> Result<Output> {
        let output = self.output().map_err(|error| not_started(self, &error))?;
        if !output.status.success() {
            eprint!("{}", String::from_utf8_lossy(&output.stdout));
            eprint!("{}", String::from_utf8_lossy(&output.stderr));
        }
        check(self, output.status).map(|()| output)
    }

    fn succeeds(&mut self) -> bool {
        let status = self.stdout(Stdio::null()).stderr(Stdio::null()).status();
        status.is_ok_and(|status| status.success())
    }
}

fn spelling(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

fn not_started(command: &Command, error: &std::io::Error) -> String {
    format!("cannot start {}: {error}", command.get_program().display())
}

fn check(command: &Command, status: ExitStatus) -> Result {
    match status.success() {
        true => Ok(()),
        false => Err(format!("`{}` failed ({status})", spelling(command)).into()),
    }
}
