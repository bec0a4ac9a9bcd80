//! Prints what the runtimes send, and keeps what the exit status and `--stats` need.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;
use wavelift_device::session::Message;

use crate::say;

/// The messages of one `exec` so far.
pub struct Report {
    is_json: bool,
    has_fault: bool,
    totals: BTreeMap<String, Totals>,
}

/// The sums over one kernel's launches.
#[derive(Default)]
struct Totals {
    launches: u64,
    seconds: f64,
    interpreted_instructions: u64,
    is_compiled: bool,
}

impl Totals {
    fn engine(&self) -> &'static str {
        match (self.is_compiled, self.interpreted_instructions) {
            (false, _) => "interp",
            (true, 0) => "jit",
            (true, _) => "both",
        }
    }
}

impl Report {
    /// An empty report, to be printed as text or as one JSON object a line.
    pub fn new(is_json: bool) -> Self {
        Self { is_json, has_fault: false, totals: BTreeMap::new() }
    }

    /// Whether any process had a fault.
    pub fn has_fault(&self) -> bool {
        self.has_fault
    }

    /// Takes in one line from a runtime.
    pub fn receive(&mut self, line: &[u8]) {
        match serde_json::from_slice(line) {
            Ok(Message::Fault { message }) => self.fault(&message),
            Ok(Message::Notice { message }) => self.notice(&message),
            Ok(Message::Statistics { kernel, interpreted_instructions, is_compiled, seconds }) => {
                let totals = self.totals.entry(kernel).or_default();
                totals.launches += 1;
                totals.seconds += seconds;
                totals.interpreted_instructions += interpreted_instructions;
                totals.is_compiled |= is_compiled;
            }
            // It may have been a fault.
            Err(error) => self.fault(&format!("cannot read a message of the runtime: {error}")),
        }
    }

    /// Prints something that does not change the exit status.
    pub fn notice(&self, message: &str) {
        self.print("notice", message);
    }

    fn fault(&mut self, message: &str) {
        self.has_fault = true;
        self.print("fault", message);
    }

    fn print(&self, kind: &str, message: &str) {
        match self.is_json {
            true => print_line(json!({ "kind": kind, "message": message }).to_string()),
            false => say(message),
        }
    }

    /// Prints each kernel's totals, the slowest first.
    pub fn print_statistics(&self) {
        let mut rows: Vec<_> = self.totals.iter().collect();
        rows.sort_by(|(_, a), (_, b)| b.seconds.total_cmp(&a.seconds));
        if !self.is_json {
            print_line("launches       seconds  engine   interpreted  kernel".to_owned());
        }
        for (kernel, totals) in rows {
            let Totals { launches, seconds, interpreted_instructions: count, .. } = totals;
            let engine = totals.engine();
            print_line(match self.is_json {
                true => json!({
                    "kind": "statistics",
                    "kernel": kernel,
                    "launches": launches,
                    "seconds": seconds,
                    "engine": engine,
                    "interpreted_instructions": count,
                })
                .to_string(),
                false => format!("{launches:8}  {seconds:12.6}  {engine:6}  {count:12}  {kernel}"),
            });
        }
    }
}

fn print_line(line: String) {
    let _ = io::stderr().write_all((line + "\n").as_bytes());
}
