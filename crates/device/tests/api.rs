//! The public API, used as a Rust program uses it.

use std::process::Command;
use std::thread;

use wavelift_device::{
    Argument, Buffer, Device, Engine, Error, FaultKind, Kernel, Options, Program, Shape,
};

fn assembly() -> Program {
    Program::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels.s")).unwrap()
}

fn add_to_index(device: &Device) -> Kernel {
    device.load(&assembly()).unwrap().kernel("add_to_index").unwrap()
}

fn opencl_kernel(device: &Device) -> Kernel {
    let output = Command::new("clang-19")
        .args(["--target=amdgcn-amd-amdhsa", "-mcpu=gfx803", "-nogpulib", "-O2", "-c", "-o", "-"])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reverse.cl"))
        .output()
        .expect("clang-19 starts; `cargo xtask test` installs the tests' tools");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    device.load(&Program::from_bytes(output.stdout).unwrap()).unwrap().kernel("reverse").unwrap()
}

fn words(buffer: &Buffer) -> Vec<u32> {
    let mut bytes = vec![0; buffer.len()];
    buffer.read(0, &mut bytes).unwrap();
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn one_block(threads: u32) -> Shape {
    Shape::new([1; 3], [threads, 1, 1])
}

#[test]
fn threads_share_a_device_and_a_kernel() {
    let mut options = Options::default();
    options.engine = Engine::Interpreter;
    let device = Device::new(options);
    let kernel = add_to_index(&device);
    thread::scope(|scope| {
        for amount in [10u32, 2000, 30000] {
            let (kernel, out) = (&kernel, device.allocate(400).unwrap());
            scope.spawn(move || {
                let arguments = [Argument::Value(&amount.to_le_bytes()), Argument::Buffer(&out)];
                let statistics = kernel.launch(one_block(100), &arguments).unwrap();
                assert_eq!(words(&out), Vec::from_iter(amount..amount + 100));
                // Two waves run the kernel's nine instructions.
                assert_eq!(statistics.interpreted_instructions, 18);
            });
        }
    });
}

#[test]
fn each_module_has_variables_of_its_own_which_outlive_it() {
    let device = Device::new(Options::default());
    let [first, second] =
        [(); 2].map(|()| device.load(&assembly()).unwrap().variable("table").unwrap());
    first.write(4, &5u32.to_le_bytes()).unwrap();
    assert_eq!((words(&first), words(&second)), (vec![7, 5], vec![7, 9]));
    assert!(matches!(first.write(5, &[0; 4]), Err(Error::OutOfBounds { .. })));
    assert!(matches!(first.read(usize::MAX, &mut [0]), Err(Error::OutOfBounds { .. })));
}

#[test]
fn a_fault_names_its_thread_and_leaves_the_device_usable() {
    let device = Device::new(Options::default());
    let (kernel, out) = (add_to_index(&device), device.allocate(256).unwrap());
    let arguments = [Argument::Value(&[0; 4]), Argument::Buffer(&out)];
    let Err(Error::Fault(fault)) = kernel.launch(one_block(70), &arguments) else {
        panic!("no fault")
    };
    assert_eq!(fault.kind(), FaultKind::Access);
    assert_eq!(fault.block_and_thread(), Some(([0; 3], [64, 0, 0])));
    assert!(fault.to_string().contains("flat_store_dword v[1:2], v0"), "{fault}");
    kernel.launch(one_block(64), &arguments).unwrap();
}

#[test]
fn shared_arguments_get_memory_of_their_own() {
    let device = Device::new(Options::default());
    let values = device.allocate(512).unwrap();
    values.write(0, &Vec::from_iter((0..128).flat_map(u32::to_le_bytes))).unwrap();
    let arguments = [Argument::Buffer(&values), Argument::Shared(65), Argument::Shared(256)];
    opencl_kernel(&device).launch(one_block(128), &arguments).unwrap();
    assert_eq!(words(&values), Vec::from_iter((0..128).rev()));
}

#[test]
fn a_wrong_launch_is_refused_with_what_the_kernel_wants() {
    let [device, other] = [(); 2].map(|()| Device::new(Options::default()));
    let (own, foreign) = (device.allocate(512).unwrap(), other.allocate(512).unwrap());
    let (own, foreign, shared) =
        (Argument::Buffer(&own), Argument::Buffer(&foreign), Argument::Shared(256));
    let (reverse, undescribed) = (opencl_kernel(&device), add_to_index(&device));
    for (kernel, threads, arguments, expected) in [
        (
            &reverse,
            128,
            &[own][..],
            "is 1, not 3; the kernel is reverse, with:\n  1: a pointer (int*)",
        ),
        (
            &reverse,
            128,
            &[own, own, shared],
            "argument 2 is a buffer, not a pointer to shared memory",
        ),
        (&reverse, 128, &[foreign, shared, shared], "argument 1 is on another device"),
        (&reverse, 64, &[own, shared, shared], "only blocks of 128,1,1 threads"),
        (&reverse, 128, &[own, shared, Argument::Shared(u32::MAX)], "the most is 65536"),
        (&undescribed, 1, &[own, own, own], "24 bytes, more than 16"),
    ] {
        let message = kernel.launch(one_block(threads), arguments).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(matches!(device.allocate(usize::MAX), Err(Error::OutOfMemory(_))));
}

#[test]
fn llvm_ir_runs_as_text_and_as_bitcode() {
    let text = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels.ll");
    let bitcode = Command::new("llvm-as-22").args([text, "-o", "-"]).output().unwrap().stdout;
    for program in [Program::open(text).unwrap(), Program::from_bytes(bitcode).unwrap()] {
        assert_eq!(program.target().unwrap(), "nvptx64");
        let device = Device::new(Options::default());
        let (module, out) = (device.load(&program).unwrap(), device.allocate(160).unwrap());
        assert_eq!(words(&module.variable("offset").unwrap()), [100]);
        let arguments = [Argument::Value(&[7, 0, 0, 0]), Argument::Buffer(&out)];
        module.kernel("add_to_index").unwrap().launch(one_block(40), &arguments).unwrap();
        assert_eq!(words(&out), Vec::from_iter(107..147));
    }
}

#[test]
fn llvm_ir_that_cannot_run_is_refused_with_the_cause() {
    for (text, expected) in [
        ("target triple = \"x86_64-pc-linux-gnu\"", "must start with nvptx64 or amdgcn"),
        ("target triple = \"nvptx64\"\ndefine nonsense", "expected type"),
    ] {
        let message = Program::from_bytes(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
