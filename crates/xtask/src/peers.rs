//! Installs the OpenCL runtimes that the benchmark compares with, inside the target folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::Run;
use crate::{Result, build, python};

/// An installed OpenCL runtime.
pub struct Peer {
    /// Its heading in the benchmark's table.
    pub name: &'static str,
    /// The file to name in `OCL_ICD_VENDORS`.
    pub driver: PathBuf,
}

/// Debian packages no conda client, so the conda project's own library does that job.
const CONDA_INSTALL: &str = "import asyncio, sys, rattler; \
    machine = rattler.VirtualPackage.detect(); \
    solving = rattler.solve(['conda-forge'], [sys.argv[1]], virtual_packages=machine); \
    asyncio.run(rattler.install(asyncio.run(solving), sys.argv[2], show_progress=False))";

/// PoCL 7.1 from conda-forge. Debian's 3.1 is much slower, and would flatter wavelift.
pub fn pocl() -> Result<Peer> {
    install("PoCL 7.1", "pocl-7.1", |folder| {
        let python = python::with(&folder.join("installer"), &["py-rattler==0.30.0"])?;
        let prefix = folder.join("prefix");
        Command::new(python).args(["-c", CONDA_INSTALL, "pocl-cpu=7.1"]).arg(&prefix).run()?;
        Ok(prefix.join("lib/libpocl.so"))
    })
}

/// Intel's CPU OpenCL runtime from PyPI.
pub fn intel() -> Result<Peer> {
    install("Intel", "intel-2026.2.1", |folder| {
        python::with(folder, &["intel-opencl-rt==2026.2.1", "intel-cmplr-lib-rt==2026.2.1"])?;
        Ok(folder.join("lib/libintelocl.so"))
    })
}

/// Runs `fill`, which returns the runtime's library, unless an earlier call got to its end.
fn install(
    name: &'static str,
    folder: &str,
    fill: impl FnOnce(&Path) -> Result<PathBuf>,
) -> Result<Peer> {
    let folder = build::scratch()?.join(folder);
    let driver = folder.join("driver.icd");
    if !driver.exists() {
        eprintln!("Installing the missing OpenCL runtime, {name}, into {}", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let library = fill(&folder)?;
        fs::write(&driver, library.as_os_str().as_encoded_bytes())?;
    }
    Ok(Peer { name, driver })
}
