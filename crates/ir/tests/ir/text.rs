//! The text form, and the verifier's complaints as they reach its reader.

use crate::samples::{awkward_bits, signatures};
use wavelift_ir::{Builder, Type, text};

#[test]
fn every_pure_operation_and_constant_reads_back() {
    let (mut code, random) = (Builder::new(32), &mut fastrand::Rng::with_seed(6));
    for (pure, mut types) in signatures() {
        types.extend(pure.has_mode().then_some(Type::I32));
        let operands: Vec<_> =
            types.iter().map(|&ty| code.constant(ty, awkward_bits(random, ty))).collect();
        code.value(pure, &operands);
    }
    let built = code.finish();
    let read = text::parse(&built.to_string(), &[]).unwrap();
    let contents = |function: &wavelift_ir::Function| -> Vec<_> {
        let constant = |&value| (function.type_of(value), function.as_constant(value));
        let instructions = function.blocks().flat_map(|block| &function[block].instructions);
        instructions
            .map(|it| (it.operation, it.operands.iter().map(constant).collect::<Vec<_>>()))
            .collect()
    };
    assert_eq!(contents(&read), contents(&built));
}

#[test]
fn a_function_prints_as_it_was_written() {
    let source = r#"wave 64
b0: steps 2
    %0: [i32] = thread_id.y
    %1: [bool] = launch_mask @0x10
    %2: [i32], %3: [i32] = load.shared.8.acquire.block.c1 %0, %1
    wait.c1.0
    %4: [i32] = atomic.compare_exchange.shared.4 %0, %1, %2, %3
    %5: bool = any %1
    branch %5, b1(%4), b2
b1(%6: [i32]):
    write.v3 %6 @0x18
    barrier b2
b2:
    stop true, "a \"reason\""
"#;
    assert_eq!(text::parse(source, &[]).unwrap().to_string(), source);
    let from_windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    assert_eq!(text::parse(&from_windows, &[]).unwrap().to_string(), source);
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let rows = [
        ("%a = frobnicate 1\nend", "line 3, column 6: `frobnicate` is not an operation"),
        ("%a = add 1, i64:2\nend", "line 3, column 6: `add` does not take (i32, i64)"),
        ("%a = add %b, 1\nend", "line 3, column 10: `%b` is not defined above"),
        ("%a = add 4294967296, 1\nend", "line 3, column 10: expected a value, or a constant"),
        ("%a = lane_id\n%a = lane_id\nend", "line 4, column 1: `%a` is defined twice"),
        ("%a = lane_id", "a block ends with goto"),
        ("goto nowhere", "line 3, column 6: `nowhere` is not a block"),
        ("goto entry", "an edge leads to the entry block"),
        ("goto b\nb(%p: i32):\nend", "takes 1 arguments and gets 0"),
        ("%m = launch_mask\nbranch %m, b, b\nb:\nend", "must be uniform"),
        ("%a = lane_id\nwrite.s0 %a\nend", "must be uniform"),
        ("%a = load.shared.8 0, true\nend", "the number of results must be 2"),
        ("%a = load.shared.3 0, true\nend", "does not take"),
        (
            "branch true, a, b\na:\n%x = lane_id\ngoto b\nb:\nwrite.v0 %x\nend",
            "not defined on every path",
        ),
    ];
    for (body, expected) in rows {
        let error = text::parse(&format!("wave 64\nentry:\n{body}"), &[]).unwrap_err().to_string();
        assert!(error.contains(expected), "{body:?} gives {error:?}");
    }
    assert!(text::parse("", &[]).unwrap_err().to_string().contains("starts with `wave 32`"));
}
