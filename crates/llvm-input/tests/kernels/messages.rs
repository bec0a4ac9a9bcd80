//! What is said of IR that cannot be read or run.

use crate::run::{NVPTX, Way, kernel, run};
use wavelift_llvm_input::Program;

fn refusal(module: &str) -> String {
    Program::parse(module.as_bytes()).err().expect("it is refused").to_string()
}

#[test]
fn malformed_text_is_refused_with_its_line_and_column() {
    let message = refusal(&format!("{NVPTX}define void @f() {{\n  ret i32\n}}\n"));
    assert!(message.contains("IR:4:1: error: expected value"), "{message}");
}

#[test]
fn another_machines_ir_is_refused_with_the_targets_that_are_read() {
    let message = refusal("target triple = \"x86_64-unknown-linux-gnu\"");
    assert!(message.contains("x86_64") && message.contains("nvptx64 or amdgcn"), "{message}");
}

#[test]
fn text_as_editors_save_it_is_read() {
    let saved = format!(
        "\u{feff}; größe\r\n{}",
        kernel("store i32 5, ptr %own\nret void", "").replace('\n', "\r\n")
    );
    assert!(Program::is_ir(saved.as_bytes()));
    assert_eq!(run(&saved, 1, &[0], Way::Interpreted).unwrap(), [5]);
}

#[test]
fn what_is_missing_stops_only_the_thread_that_reaches_it() {
    for (callee, words) in [
        ("llvm.nvvm.made.up", "intrinsic `llvm.nvvm.made.up` is not supported"),
        ("absent", "`absent` is declared but not defined"),
    ] {
        let body = format!(
            "%far = icmp eq i32 %id, 37\nbr i1 %far, label %call, label %done\ncall:\ncall void @{callee}()\nret void\ndone:\nret void"
        );
        let module = kernel(&body, &format!("declare void @{callee}()"));
        assert!(run(&module, 37, &[0], Way::Interpreted).is_ok());
        let fault = run(&module, 64, &[0], Way::Interpreted).unwrap_err();
        assert!(fault.cause.to_string().contains(words), "{fault}");
        assert_eq!(
            (fault.thread, fault.instruction),
            (Some([37, 0, 0]), format!("call void @{callee}()"))
        );
    }
}
