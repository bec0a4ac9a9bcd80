//! Checks of this crate's structures and numbers against the APIs' headers, by the C++ compiler.

/// Defines a test that each structure has the size and the field offsets of its C counterpart, and
/// that each C expression has a value.
macro_rules! header_test {
    (
        $api:ident:
        $(struct $type:ty = $c_type:ident { $($($field:tt).+ = $c_field:ident),* $(,)? })*
        $(const { $($value:expr => $c_value:expr),* $(,)? })?
        $(for $more:expr)?
    ) => {
        #[test]
        fn the_header_agrees() {
            let facts: [(&str, i64); _] = [
                $(
                    (concat!("sizeof(", stringify!($c_type), ")"), size_of::<$type>() as i64),
                    $((
                        concat!("offsetof(", stringify!($c_type, $c_field), ")"),
                        std::mem::offset_of!($type, $($field).+) as i64,
                    ),)*
                )*
                $($((stringify!($c_value), $value as i64),)*)?
            ];
            crate::header::Api::$api.assert_agrees(facts.into_iter()$(.chain($more))?);
        }
    };
}

pub(crate) use header_test;

#[cfg(test)]
pub enum Api {
    Hip,
    Cuda,
}

#[cfg(test)]
impl Api {
    pub fn assert_agrees<'a>(self, facts: impl Iterator<Item = (&'a str, i64)>) {
        use std::io::Write;
        use std::process::{Command, Stdio};

        let (header, flag) = match self {
            Self::Hip => ("hip/hip_runtime_api.h", "-D__HIP_PLATFORM_AMD__"),
            Self::Cuda => {
                ("cuda_runtime_api.h", concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../cc/include"))
            }
        };
        let mut source = format!("#include <{header}>\n");
        source.extend(facts.map(|(c, value)| format!("static_assert((long)({c}) == {value});\n")));
        let mut compiler = Command::new("g++")
            .args([flag, "-std=c++17", "-fsyntax-only", "-xc++", "-"])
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
}
