//! Runs the device's maths on the host, against the C library's long double.

use std::path::Path;
use std::process::Command;

#[test]
fn every_function_is_as_accurate_as_cuda_promises() {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("accuracy");
    let mut clang = Command::new("clang++-19");
    clang.args(["-std=c++17", "-Iinclude", "tests/accuracy.cpp", "-o"]).arg(&program);
    assert!(clang.status().expect("`cargo xtask test` installs clang").success());
    let output = Command::new(program).arg("20000").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
