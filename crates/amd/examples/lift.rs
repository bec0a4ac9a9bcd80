//! Prints the wave IR of the kernels in a file, and verifies it before and after the passes.
//!
//! `lift [--raw] [--ragged] FILE [NAME]` takes the kernels whose names contain `NAME`. `--raw`
//! prints the IR as it is lifted, and `--ragged` optimises for waves that may lack some lanes.

use std::error::Error;
use std::io::{self, Write};
use std::sync::Arc;

use wavelift_amd::{AmdFrontEnd, loader};
use wavelift_ir::passes::{self, Assumptions};
use wavelift_ir::{FrontEnd, Start, verify};

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, operands): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let has = |flag| flags.iter().any(|given| given == flag);
    let path = operands.first().ok_or("usage: lift [--raw] [--ragged] FILE [NAME]")?;
    let name = operands.get(1).map_or("", String::as_str);

    for object in loader::load(std::fs::read(path)?.into(), None)?.into_iter().map(Arc::new) {
        for kernel in object.kernels()?.iter().filter(|kernel| kernel.name.contains(name)) {
            let front_end = AmdFrontEnd::new(object.clone(), 0, kernel);
            let assumptions = Assumptions {
                zeroed_registers: true,
                full_waves: !has("--ragged"),
                launch_data_bytes: front_end.kernel().launch_data_bytes,
                ..Assumptions::default()
            };
            let mut function = front_end.lift(Start::Entry);
            if !has("--raw") {
                verify(&function)?;
                function = passes::optimise(function, &assumptions, &|f| front_end.fuse_idioms(f));
            }
            writeln!(io::stdout(), "; {}\n{function}", kernel.name)?;
            verify(&function)?;
        }
    }
    Ok(())
}
