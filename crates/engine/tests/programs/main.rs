//! Runs each `.ir` file in this folder on every engine, with one thread and with two.
//!
//! `docs/ir.md` describes the files.

#[path = "../common/mod.rs"]
mod common;

use common::{Case, Way, difference};
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::Path;
use wavelift_ir::{Start, text};

fn main() -> std::io::Result<()> {
    let mut trials = Vec::new();
    for entry in Path::new("tests/programs").read_dir()? {
        let path = entry?.path();
        if path.extension() == Some("ir".as_ref()) {
            let name = path.file_stem().unwrap_or_default().display().to_string();
            trials.push(Trial::test(name, move || run(&std::fs::read_to_string(path)?)));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn run(file: &str) -> Result<(), Failed> {
    let mut parts = file.split("; function: ");
    let mut case = Case::new(text::parse(parts.next().unwrap_or_default(), &[])?);
    for part in parts {
        let (offset, function) = part.split_once('\n').ok_or("a function has no code")?;
        case.functions.insert(Start::Address(number(offset)?.into()), text::parse(function, &[])?);
    }
    let (mut expected, mut message) = (Vec::new(), Vec::new());
    for line in file.lines() {
        match line.strip_prefix("; ").and_then(|line| line.split_once(": ")) {
            Some(("grid", axes)) => case.grid = shape(axes)?,
            Some(("block", axes)) => case.block = shape(axes)?,
            Some(("shared", bytes)) => case.kernel.shared_bytes = number(bytes)?,
            Some(("private", bytes)) => case.kernel.private_bytes = number(bytes)?,
            Some(("given", list)) => case.buffers.push(words(list)?),
            Some(("expect", list)) => expected.push(words(list)?),
            Some(("fault", text)) => message.push(text),
            _ => {}
        }
    }
    if expected.is_empty() == message.is_empty() {
        return Err("a file must expect either buffers or a fault".into());
    }
    for way in Way::all() {
        let problem = match case.run(way) {
            Ok(_) if !message.is_empty() => Some("there was no fault".to_owned()),
            Ok(found) => difference(&found, &expected),
            Err(fault) => Some(fault.to_string()).filter(|text| {
                message.is_empty() || message.iter().any(|part| !text.contains(part))
            }),
        };
        if let Some(problem) = problem {
            return Err(format!("{way:?}: {problem}").into());
        }
    }
    Ok(())
}

fn number(word: &str) -> Result<u32, Failed> {
    let word = word.trim();
    Ok(word.strip_prefix("0x").map_or_else(|| word.parse(), |hex| u32::from_str_radix(hex, 16))?)
}

fn shape(axes: &str) -> Result<[u32; 3], Failed> {
    let mut shape = [1; 3];
    for (length, word) in shape.iter_mut().zip(axes.split(',')) {
        *length = number(word)?;
    }
    Ok(shape)
}

/// A list of numbers, in which `7*3` is `7 7 7` and `3..1` is `3 2 1`.
fn words(list: &str) -> Result<Vec<u32>, Failed> {
    let mut words = Vec::new();
    for item in list.split_whitespace() {
        let (run, count) = item.split_once('*').unwrap_or((item, "1"));
        let (first, last) = run.split_once("..").unwrap_or((run, run));
        let (first, last) = (number(first)?, number(last)?);
        let run: Vec<_> = (first..last).chain((last..=first.max(last)).rev()).collect();
        words.extend(run.repeat(number(count)? as usize));
    }
    Ok(words)
}
