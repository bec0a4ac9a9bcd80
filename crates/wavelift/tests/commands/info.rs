//! `wavelift info`.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{self, Outcome};
use crate::{FOREIGN_PROGRAM, PROGRAM, assert_quiet_success, assert_refused, source};

fn info(file: &Path, options: &[&str]) -> Outcome {
    support::run(support::wavelift().arg("info").arg(file).args(options))
}

#[test]
fn the_text_describes_each_kernel() {
    let text = assert_quiet_success(info(&PROGRAM, &[]));
    assert!(text.starts_with("targets: gfx803\nkernels for gfx803: 8\n"), "{text}");
    let add_index = "\nadd_index\n  argument 1: a pointer\n  block: at most 64 threads\n";
    assert!(text.contains(add_index), "{text}");
    let mangled = "add_scalars(double*, signed char, unsigned short, long long, double)\n  symbol: _Z11add_scalarsPdatxd\n";
    assert!(text.contains(mangled), "{text}");
}

#[test]
fn the_json_gives_the_layout_of_the_source() {
    let all: Value =
        serde_json::from_str(&assert_quiet_success(info(&PROGRAM, &["--json"]))).unwrap();
    assert_eq!((&all["targets"], &all["target"]), (&json!(["gfx803"]), &json!("gfx803")));
    let kernels = all["kernels"].as_array().unwrap();
    let kernel = kernels.iter().find(|kernel| kernel["name"] == "_Z11add_scalarsPdatxd").unwrap();
    let arguments = kernel["arguments"].as_array().unwrap().iter();
    let layout: Value =
        arguments.map(|it| json!([it["kind"], it["offset"], it["bytes"]])).collect();
    let expected = json!([
        ["pointer", 0, 8],
        ["value", 8, 1],
        ["value", 10, 2],
        ["value", 16, 8],
        ["value", 24, 8]
    ]);
    assert_eq!(layout, expected);
    assert_eq!((&kernel["shared_bytes"], &kernel["most_threads"]), (&json!(0), &json!(1024)));
}

#[test]
fn a_file_without_code_for_us_is_refused() {
    assert_refused(&info(&source("kernels.hip"), &[]), 2, &["kernels.hip", "code object"]);
    assert_refused(&info(&source(""), &[]), 2, &["sources", "directory"]);
    assert_refused(&info(&FOREIGN_PROGRAM, &["--json"]), 2, &["gfx701", "gfx803"]);
    assert_refused(&info(&PROGRAM, &["--arch", "sm_90"]), 2, &["sm_90", "gfx803"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_quiet_success(support::run(
        support::wavelift().arg("info").arg(&*PROGRAM).stdout(writer),
    ));
}
