//! Checks of this crate's structures and numbers against HIP's own header, by the C++ compiler.

/// Defines a test that each structure has the size and the field offsets of its C counterpart, and
/// that each C expression has a value.
macro_rules! header_test {
    (
        $(struct $type:ty = $c_type:ident { $($($field:tt).+ = $c_field:ident),* $(,)? })*
        $(const { $($value:expr => $c_value:expr),* $(,)? })?
        $(for $more:expr)?
    ) => {
        #[test]
        fn the_header_agrees() {
            let facts = [
                $(
                    (concat!("sizeof(", stringify!($c_type), ")"), size_of::<$type>() as i64),
                    $((
                        concat!("offsetof(", stringify!($c_type, $c_field), ")"),
                        std::mem::offset_of!($type, $($field).+) as i64,
                    ),)*
                )*
                $($((stringify!($c_value), $value as i64),)*)?
            ];
            super::header::assert_agrees(facts.into_iter()$(.chain($more))?);
        }
    };
}

pub(super) use header_test;

#[cfg(test)]
pub fn assert_agrees<'a>(facts: impl Iterator<Item = (&'a str, i64)>) {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let mut source = String::from("#include <hip/hip_runtime_api.h>\n");
    source.extend(facts.map(|(c, value)| format!("static_assert((long)({c}) == {value});\n")));
    let mut compiler = Command::new("g++")
        .args(["-D__HIP_PLATFORM_AMD__", "-std=c++17", "-fsyntax-only", "-xc++", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("g++ starts; `cargo xtask test` installs the tests' tools");
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = compiler.wait_with_output().unwrap();
    let numbered: String =
        (1..).zip(source.lines()).map(|(n, it)| format!("{n}: {it}\n")).collect();
    assert!(output.status.success(), "{numbered}{}", String::from_utf8_lossy(&output.stderr));
}
