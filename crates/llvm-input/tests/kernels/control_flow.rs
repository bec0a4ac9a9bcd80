//! Seeded random control flow, irreducible too, against the host running each thread by itself.
//!
//! `WAVELIFT_SEEDS=1000..5000` picks other seeds.

use crate::run::{Way, kernel, run};
use fastrand::Rng;
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

/// The first variables start the same in all threads, and tend to stay so.
const UNIFORM: usize = 2;
const VARIABLES: usize = 5;
const THREADS: u32 = 45;

enum Statement {
    /// `to = a * factor + b + 1`.
    Mix { to: usize, a: usize, b: usize, factor: u32 },
    /// Adds a variable to the thread's word.
    Emit(usize),
    /// `to = fold(from & 3, to)`, which recurses.
    Call { to: usize, from: usize },
}

/// A block goes to the first of its targets unless a bit of a variable says otherwise. A thread that
/// has taken too many backward edges takes no more.
struct Block {
    statements: Vec<Statement>,
    test: (usize, u32),
    targets: [usize; 2],
}

fn generate(random: &mut Rng) -> Vec<Block> {
    let (count, calls) = (random.usize(2..14), random.u32(..4) == 0);
    let statement = |random: &mut Rng| {
        let to = random.usize(..VARIABLES);
        let mut source = || random.usize(..if to < UNIFORM { UNIFORM } else { VARIABLES });
        let (a, b) = (source(), source());
        match random.u32(..8) {
            0 => Statement::Emit(to),
            1 if calls => Statement::Call { to, from: a },
            _ => Statement::Mix { to, a, b, factor: random.u32(..) | 1 },
        }
    };
    let block = |number: usize| {
        let length = if random.u32(..6) == 0 { 14 } else { random.usize(..4) };
        let statements = (0..length).map(|_| statement(random)).collect();
        let next = random.usize(number + 1..=count.min(number + 3));
        let other = if random.u32(..3) == 0 {
            random.usize(..=number)
        } else {
            random.usize(number + 1..=count)
        };
        Block {
            statements,
            test: (random.usize(..VARIABLES), random.u32(..4)),
            targets: [next, other],
        }
    };
    (0..count).map(block).collect()
}

const LAPS: u32 = 9;

fn fold(depth: u32, value: u32) -> u32 {
    if depth == 0 {
        value
    } else {
        fold(depth - 1, value.wrapping_mul(3)).wrapping_add(value ^ depth)
    }
}

const FOLD: &str = "
    define i32 @fold(i32 %depth, i32 %value) {
        %done = icmp eq i32 %depth, 0
        br i1 %done, label %leaf, label %deeper
    leaf:
        ret i32 %value
    deeper:
        %less = sub i32 %depth, 1
        %triple = mul i32 %value, 3
        %inner = call i32 @fold(i32 %less, i32 %triple)
        %mixed = xor i32 %value, %depth
        %sum = add i32 %inner, %mixed
        ret i32 %sum
    }";

fn on_host(blocks: &[Block], thread: u32) -> u32 {
    let mut variables: [u32; VARIABLES] =
        std::array::from_fn(|at| if at < UNIFORM { at as u32 } else { thread });
    let (mut number, mut laps, mut word) = (0, 0, 0_u32);
    while let Some(Block { statements, test, targets }) = blocks.get(number) {
        for statement in statements {
            match *statement {
                Statement::Mix { to, a, b, factor } => {
                    variables[to] = variables[a]
                        .wrapping_mul(factor)
                        .wrapping_add(variables[b])
                        .wrapping_add(1);
                }
                Statement::Emit(from) => word = word.wrapping_add(variables[from]),
                Statement::Call { to, from } => {
                    variables[to] = fold(variables[from] & 3, variables[to])
                }
            }
        }
        let is_backward = targets[1] <= number;
        laps += u32::from(is_backward);
        let turns = variables[test.0] >> test.1 & 1 == 1 && (!is_backward || laps < LAPS);
        number = targets[usize::from(turns)];
    }
    word.wrapping_add(variables[VARIABLES - 1])
}

fn as_ir(blocks: &[Block]) -> String {
    let mut text = String::from("%laps = alloca i32\nstore i32 0, ptr %laps\n");
    for at in 0..VARIABLES {
        let first = if at < UNIFORM { at.to_string() } else { "%id".into() };
        writeln!(text, "%x{at} = alloca i32\nstore i32 {first}, ptr %x{at}").unwrap();
    }
    text += "br label %b0\n";
    let emit = |n: &str, from: usize| {
        format!(
            "{n}a = load i32, ptr %x{from}\n{n}b = load i32, ptr %own\n{n}c = add i32 {n}a, {n}b\nstore i32 {n}c, ptr %own\n"
        )
    };
    for (number, Block { statements, test: (tested, bit), targets: [next, other] }) in
        blocks.iter().enumerate()
    {
        writeln!(text, "b{number}:").unwrap();
        for (index, statement) in statements.iter().enumerate() {
            let n = format!("%s{number}.{index}");
            let loads = |a, b| format!("{n}a = load i32, ptr %x{a}\n{n}b = load i32, ptr %x{b}\n");
            text += &match *statement {
                Statement::Mix { to, a, b, factor } => format!(
                    "{}{n}c = mul i32 {n}a, {factor}\n{n}d = add i32 {n}c, {n}b\n{n}e = add i32 {n}d, 1\nstore i32 {n}e, ptr %x{to}\n",
                    loads(a, b)
                ),
                Statement::Emit(from) => emit(&n, from),
                Statement::Call { to, from } => format!(
                    "{}{n}c = and i32 {n}a, 3\n{n}d = call i32 @fold(i32 {n}c, i32 {n}b)\nstore i32 {n}d, ptr %x{to}\n",
                    loads(from, to)
                ),
            };
        }
        let n = format!("%t{number}");
        writeln!(text, "{n}a = load i32, ptr %x{tested}\n{n}b = lshr i32 {n}a, {bit}\n{n}c = trunc i32 {n}b to i1").unwrap();
        if *other <= number {
            writeln!(
                text,
                "{n}d = load i32, ptr %laps\n{n}e = add i32 {n}d, 1\nstore i32 {n}e, ptr %laps"
            )
            .unwrap();
            writeln!(text, "{n}f = icmp ult i32 {n}e, {LAPS}\n{n}g = and i1 {n}c, {n}f").unwrap();
        }
        let turns = if *other <= number { 'g' } else { 'c' };
        writeln!(text, "br i1 {n}{turns}, label %b{other}, label %b{next}").unwrap();
    }
    writeln!(text, "b{}:\n{}ret void", blocks.len(), emit("%last", VARIABLES - 1)).unwrap();
    in_ssa_form(&kernel(&text, FOLD))
}

fn in_ssa_form(module: &str) -> String {
    let mut opt = Command::new("opt-22");
    let mut opt = opt
        .args(["-S", "-passes=mem2reg"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    opt.stdin.take().unwrap().write_all(module.as_bytes()).unwrap();
    String::from_utf8(opt.wait_with_output().unwrap().stdout).unwrap()
}

fn check(quick: std::ops::Range<u64>, ways: &[Way]) {
    let seeds = std::env::var("WAVELIFT_SEEDS").map_or(quick, |seeds| {
        let (first, end) = seeds.split_once("..").expect("WAVELIFT_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    for seed in seeds {
        let blocks = generate(&mut Rng::with_seed(seed));
        let expected: Vec<_> = (0..THREADS).map(|thread| on_host(&blocks, thread)).collect();
        let module = as_ir(&blocks);
        for &way in ways {
            let found = run(&module, THREADS, &[0; THREADS as usize], way);
            assert_eq!(found.as_ref(), Ok(&expected), "seed {seed}, {way:?}\n{module}");
        }
    }
}

#[test]
fn each_interpreted_thread_takes_its_own_path() {
    check(0..150, &[Way::AsLowered, Way::Interpreted]);
}

#[test]
fn each_compiled_thread_takes_its_own_path() {
    check(0..25, &[Way::Compiled]);
}
