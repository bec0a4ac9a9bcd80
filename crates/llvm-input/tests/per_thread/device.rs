//! Runs a kernel of a module on an engine.

use std::num::NonZeroUsize;
use std::sync::Arc;

use wavelift_engine::{
    DeviceAddress, Engine, Fault, Hooks, Mode, Options, PreparedKernel, Purpose,
};
use wavelift_ir::Launch;
use wavelift_llvm_input::{IrFrontEnd, Program, Target};

pub const ENGINES: [Mode; 2] = [Mode::Interpreter, Mode::Jit];

/// The start of a module, and a function `@thread` that gives the thread's number in its block.
pub fn prelude(target: Target) -> String {
    let (triple, intrinsic) = match target {
        Target::Nvptx => ("nvptx64-nvidia-cuda", "llvm.nvvm.read.ptx.sreg.tid.x"),
        Target::Amdgcn => ("amdgcn-amd-amdhsa", "llvm.amdgcn.workitem.id.x"),
    };
    format!(
        "target triple = \"{triple}\"
        define i32 @thread() {{\n%id = call i32 @{intrinsic}()\nret i32 %id\n}}\n"
    )
}

pub fn kernel_convention(target: Target) -> &'static str {
    match target {
        Target::Nvptx => "ptx_kernel",
        Target::Amdgcn => "amdgpu_kernel",
    }
}

pub struct Device {
    engine: Engine,
    program: Arc<Program>,
    image: DeviceAddress,
}

impl Device {
    pub fn new(text: &str, mode: Mode) -> Self {
        let program = Program::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
        let engine = Engine::new(Options { mode, threads: NonZeroUsize::MIN });
        let mut bytes = vec![0; program.image_size()];
        let image = engine.memory().allocate(bytes.len() as u64 + 1, Purpose::Image).unwrap();
        program.write_image(image.0, &mut bytes);
        engine.memory().write(image, &bytes).unwrap();
        Self { engine, program: Arc::new(program), image }
    }

    /// Runs one block of a kernel whose argument points to `data`, and gives what it leaves there.
    pub fn run(&self, name: &str, threads: u32, data: &[u8]) -> Result<Vec<u8>, Box<Fault>> {
        let signature = self.program.kernels().iter().find(|kernel| kernel.name == name).unwrap();
        let front_end = IrFrontEnd::new(self.program.clone(), self.image.0, signature);
        let memory = self.engine.memory();
        let buffer = memory.allocate(data.len() as u64, Purpose::Allocation).unwrap();
        memory.write(buffer, data).unwrap();
        let launch = Launch {
            grid: [1; 3],
            block: [threads, 1, 1],
            stack_bytes: 4096,
            arguments: buffer.0.to_le_bytes().into(),
            ..Launch::default()
        };
        let kernel = PreparedKernel::new(Arc::new(front_end));
        self.engine.run(&kernel, &launch, Hooks::default()).unwrap()?;
        let mut result = vec![0; data.len()];
        memory.read(buffer, &mut result).unwrap();
        Ok(result)
    }
}
