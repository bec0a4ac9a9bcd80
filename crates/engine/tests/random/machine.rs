//! Builds a plan as a lifter would: all state is in registers, and a mask in two of them says which
//! lanes run.
//!
//! No result depends on the order of the waves. Each has a region of shared and of global memory to
//! itself, and at each barrier the waves of a block pass their regions on.

use crate::common::Case;
use crate::common::samples::{awkward_bits, signatures};
use crate::plan::Plan;
use fastrand::Rng;
use std::sync::LazyLock;
use wavelift_ir::Register::{Scalar, Vector};
use wavelift_ir::{
    Access, Axis, Block, Builder, Operation, Pure, Space, Start, Terminator, Type, Value,
};

/// The registers from zero that statements compute with, of each kind.
pub const DATA_REGISTERS: u16 = 6;
/// The pairs of scalar registers that hold masks.
pub const MASKS: [u16; 2] = [8, 10];
pub const EXEC: u16 = 14;
pub const FLAG: u16 = 16;
/// The barriers that the wave has passed.
pub const EPOCH: u16 = 17;
pub const MODE: u16 = 18;
pub const ROUNDS: u16 = 19;
/// From here on, each level of nesting has four scalar registers.
pub const NESTED_SCALARS: u16 = 20;
/// The first of the two vector registers that hold a pointer into the input.
pub const WALKER: u16 = 6;
/// The vector register that scalars are spilled to. Each level of nesting has one after it.
pub const SPILLS: u16 = 8;

pub const REGION_BYTES: u32 = 2048;
pub const PRIVATE_BYTES: u32 = 96;
pub const INPUT_WORDS: u32 = 1024;
const RESULT_WORDS: u32 = 16;

/// The pointers in the launch's data.
#[derive(Clone, Copy)]
pub enum Pointer {
    Input,
    Regions,
    Results,
    /// Words that all waves add to.
    Totals,
    /// A few bytes past [`Self::Regions`].
    Overlapping,
}

pub static SIGNATURES: LazyLock<Vec<(Pure, Vec<Type>)>> = LazyLock::new(signatures);

pub struct Machine {
    pub code: Builder,
    /// That of the statement being built.
    pub random: Rng,
    pub block: [u32; 3],
    pub wave_size: u32,
    pub depth: u16,
    pub is_in_long_loop: bool,
    pub jump_targets: Vec<Block>,
    /// Which kinds of statement this kernel has, as bits. Kernels that lack some go deeper into the
    /// engines' special cases than kernels that mix all.
    pub kinds: u64,
    steps: u64,
    /// Which registers are results, as bits. Others may be dead.
    results: u32,
}

const BLOCKS: [[u32; 3]; 16] = [
    [64, 1, 1],
    [64, 1, 1],
    [32, 1, 1],
    [128, 1, 1],
    [256, 1, 1],
    [1, 1, 1],
    [37, 1, 1],
    [100, 1, 1],
    [16, 4, 1],
    [16, 16, 1],
    [8, 8, 2],
    [32, 4, 1],
    [64, 2, 1],
    [24, 5, 1],
    [5, 7, 3],
    [1, 48, 1],
];

/// If `is_long`, the statements repeat until well after `auto` has taken up compiled code.
pub fn build(plan: &Plan, is_long: bool) -> Case {
    let mut random = Rng::with_seed(!plan.seed);
    let (block, wave_size) = (BLOCKS[random.usize(..16)], [32, 64, 64, 64][random.usize(..4)]);
    let mut machine = Machine {
        code: Builder::new(wave_size),
        block,
        wave_size,
        depth: 0,
        is_in_long_loop: false,
        jump_targets: Vec::new(),
        kinds: random.u64(..) | if random.bool() { random.u64(..) } else { 0 },
        steps: 0,
        results: random.u32(..) | 1,
        random: random.fork(),
    };
    let start = machine.code.add_block();
    machine.go_on_at(start);
    machine.start();
    machine.start_walk();
    let (blocks, lanes) = (random.u32(1..4), machine.waves() * wave_size);
    let heavy = machine.code.add_block();
    match is_long {
        true => machine.long_loop(heavy, &plan.body, 46_000 / blocks / machine.waves()),
        false => machine.statements(&plan.body),
    }
    machine.end();

    let region_words = machine.waves() * REGION_BYTES / 4;
    let mut function = machine.code.finish();
    // How often this block runs then decides when compiling pays.
    function[heavy].steps = 1 << 20;
    let mut case = Case::new(function);
    for target in machine.jump_targets {
        let mut function = case.functions[&Start::Entry].clone();
        function[Block::ENTRY].terminator = Terminator::Goto(target.into());
        case.functions.insert(Start::Address(target.index() as u64), function);
    }
    let mut words = |count: u32| -> Vec<u32> {
        let word = |_| {
            let ty = if random.bool() { Type::I32 } else { Type::F32 };
            awkward_bits(&mut random, ty) as u32
        };
        (0..count).map(word).collect()
    };
    let results = vec![0; (blocks * lanes * RESULT_WORDS) as usize];
    case.buffers = vec![words(INPUT_WORDS), words(blocks * region_words), results, words(64)];
    case.inner_pointers.push((Pointer::Regions as usize, 8 * random.u64(..3)));
    (case.kernel.shared_bytes, case.kernel.private_bytes) = (4 * region_words, PRIVATE_BYTES);
    (case.grid, case.block) = ([blocks, 1, 1], block);
    case
}

impl Machine {
    pub fn waves(&self) -> u32 {
        self.block.iter().product::<u32>().div_ceil(self.wave_size)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    /// Starts a machine instruction.
    pub fn step(&mut self) {
        self.steps += 1;
        self.code.step(4 * self.steps);
    }

    pub fn go_on_at(&mut self, block: Block) {
        self.code.terminate(Terminator::Goto(block.into()));
        self.code.switch_to(block);
    }

    /// An operation on an `i32` and a constant.
    pub fn with(&mut self, operation: impl Into<Operation>, a: Value, constant: u32) -> Value {
        let b = self.code.i32(constant);
        self.code.value(operation, &[a, b])
    }

    pub fn pair(&mut self, first: u16) -> Value {
        let [low, high] = [first, first + 1].map(|number| self.code.read(Scalar(number)));
        self.code.pack(low, high)
    }

    pub fn set_pair(&mut self, first: u16, bits: Value) {
        let (low, high) = (self.code.low(bits), self.code.high(bits));
        self.code.write(Scalar(first), low);
        self.code.write(Scalar(first + 1), high);
    }

    pub fn mask(&mut self, first: u16) -> Value {
        let bits = self.pair(first);
        self.code.value(Operation::Lanes, &[bits])
    }

    /// The running lanes in which a condition holds, as bits.
    pub fn ballot(&mut self, condition: Value) -> Value {
        let exec = self.mask(EXEC);
        let running = self.code.and(condition, exec);
        self.code.value(Operation::Ballot, &[running])
    }

    /// Sets a vector register in the running lanes.
    pub fn set_vector(&mut self, number: u16, word: Value) {
        let (exec, old) = (self.mask(EXEC), self.code.read(Vector(number)));
        let blend = self.code.select(exec, word, old);
        self.code.write(Vector(number), blend);
    }

    pub fn pointer(&mut self, pointer: Pointer) -> Value {
        let (data, offset) = (self.code.value(Operation::LaunchData, &[]), 8 * pointer as u64);
        let (offset, always) = (self.code.i64(offset), self.code.bool(true));
        let address = self.code.add(data, offset);
        let halves = self.code.load(Access::plain(Space::Global, 8), address, always);
        self.code.pack(halves[0], halves[1])
    }

    /// The thread's number in its block, from its position.
    pub fn thread(&mut self) -> Value {
        let [x, y, z] =
            [Axis::X, Axis::Y, Axis::Z].map(|axis| self.code.value(Operation::ThreadId(axis), &[]));
        let [width, height, depth] = self.block;
        let mut thread = x;
        for (id, stride, length) in [(y, width, height), (z, width * height, depth)] {
            if length > 1 {
                let term = self.with(Pure::Multiply, id, stride);
                thread = self.code.add(thread, term);
            }
        }
        thread
    }

    fn start(&mut self) {
        self.step();
        let launched = self.code.value(Operation::LaunchMask, &[]);
        let bits = self.code.value(Operation::Ballot, &[launched]);
        self.set_pair(EXEC, bits);
        let mode = self.pick(&[0, 12, 12]);
        let (mode, always) = (self.code.i32(mode), self.code.bool(true));
        self.code.write(Scalar(MODE), mode);
        for number in 0..DATA_REGISTERS {
            let thread = self.thread();
            let word = if number == 0 { thread } else { self.input(thread, number, launched) };
            self.code.write(Vector(number), word);
            let wave = self.code.value(Operation::WaveId, &[]);
            let word = self.input(wave, 7 + number, always);
            self.code.write(Scalar(number), word);
        }
    }

    fn input(&mut self, index: Value, row: u16, mask: Value) -> Value {
        let offset = self.with(Pure::Add, index, 57 * u32::from(row));
        let offset = self.with(Pure::ShiftLeft, offset, 2);
        let address = self.offset_pointer(Pointer::Input, offset);
        self.code.load(Access::plain(Space::Global, 4), address, mask)[0]
    }

    /// Stores some registers and some of the wave's shared memory, and ends the wave.
    pub fn end(&mut self) {
        self.step();
        let registers = (0..DATA_REGISTERS).flat_map(|number| [Vector(number), Scalar(number)]);
        let registers = registers.chain([Scalar(MASKS[0]), Scalar(FLAG)]).enumerate();
        let (exec, results) = (self.mask(EXEC), self.results);
        let chosen = registers.filter(|(bit, _)| results >> bit & 1 != 0);
        let mut words: Vec<_> = chosen.map(|(_, register)| self.code.read(register)).collect();
        if results >> 31 != 0 {
            let (region, lane) = (self.region(), self.code.value(Operation::LaneId, &[]));
            let offset = self.with(Pure::ShiftLeft, lane, 3);
            let address = self.code.add(region, offset);
            words.extend(self.code.load(Access::plain(Space::Shared, 8), address, exec));
        }
        let block = self.code.value(Operation::BlockId(Axis::X), &[]);
        let (first, thread) =
            (self.with(Pure::Multiply, block, self.waves() * self.wave_size), self.thread());
        let thread = self.code.add(first, thread);
        let offset = self.with(Pure::Multiply, thread, 4 * RESULT_WORDS);
        let address = self.offset_pointer(Pointer::Results, offset);
        self.code.store(Access::plain(Space::Global, 4 * words.len() as u8), address, exec, &words);
        self.code.terminate(Terminator::End);
    }
}
