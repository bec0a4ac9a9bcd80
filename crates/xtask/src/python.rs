//! Virtual environments, and the checks of the project's Python.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::Run;
use crate::{Result, build};

const CHECKERS: [&str; 2] = ["ruff==0.14.0", "mypy==1.18.2"];

/// Makes a virtual environment that has `packages`, and returns its interpreter.
pub fn with(folder: &Path, packages: &[&str]) -> Result<PathBuf> {
    Command::new("python3").args(["-m", "venv"]).arg(folder).run()?;
    let python = folder.join("bin/python");
    Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(packages).run()?;
    Ok(python)
}

/// Runs ruff and mypy on every Python file.
pub fn check() -> Result {
    let folder = build::scratch()?.join(CHECKERS.join("-"));
    if !folder.join("bin/mypy").exists() {
        eprintln!("Installing the missing Python checkers: {}", CHECKERS.join(" "));
        with(&folder, &CHECKERS)?;
    }
    let checker = |name: &str| {
        let mut command = Command::new(folder.join("bin").join(name));
        command.current_dir(build::root());
        command
    };
    checker("ruff").args(["check", "--no-cache", "."]).run()?;
    // mpmath has no types of its own.
    let options = ["--strict", "--ignore-missing-imports", "--cache-dir=/dev/null"];
    checker("mypy").args(options).arg("crates").run()
}
