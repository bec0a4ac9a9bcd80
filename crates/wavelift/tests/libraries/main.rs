//! Runs each case of the programs that use rocRAND, rocPRIM, rocSPARSE and Thrust, on both engines.

#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod support;

use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Trial};

const PROGRAMS: [(&str, &[&str]); 4] = [
    ("rocrand.hip", &["-lrocrand"]),
    ("rocprim.hip", &[]),
    ("rocsparse.hip", &["-lrocsparse"]),
    ("thrust.cu", &[]),
];

fn main() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut trials = Vec::new();
    for (name, libraries) in PROGRAMS {
        let source = tests.join(format!("libraries/sources/{name}"));
        let text = fs::read_to_string(&source).unwrap();
        let headers = format!("-I{}", tests.join("programs/sources").display());
        let build = move || support::build(&source, &[&["-O2", &headers], libraries].concat());
        let program = Arc::new(LazyLock::new(build));
        for case in text.lines().filter_map(|line| line.strip_prefix("CASE(")?.split(')').next()) {
            for engine in ["interp", "jit"] {
                let (program, case) = (program.clone(), case.to_owned());
                trials.push(Trial::test(format!("{name}::{case}::{engine}"), move || {
                    let mut command = support::wavelift();
                    command.args(["exec", "--engine", engine]).arg(&**program).arg(case);
                    let outcome = support::run(&mut command);
                    let is_right = outcome.status == 0 && outcome.stderr.is_empty();
                    if is_right { Ok(()) } else { Err(outcome.into()) }
                }));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
