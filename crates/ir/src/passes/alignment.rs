//! Drops the rounding down of addresses that are aligned already.

use crate::{Function, Instruction, Operation, Pure, Value};

/// Makes each use read past an `and` that clears only low bits which are known to be zero.
pub(super) fn run(function: &mut Function) {
    let zeros = trailing_zeros(function);
    let mut replacements: Vec<_> = function.values().collect();
    for instruction in function.blocks().flat_map(|block| &function[block].instructions) {
        if let (Operation::Pure(Pure::And), &[value, mask]) =
            (instruction.operation, &instruction.operands[..])
            && let Some(kept) = function.as_constant(mask)
            && (kept ^ function.type_of(mask).ones()).unbounded_shr(zeros[value.index()]) == 0
        {
            replacements[instruction.results[0].index()] = replacements[value.index()];
        }
    }
    function.map_uses(|value| replacements[value.index()]);
}

/// More zeros than this are not worth another round through a loop.
const MOST_ZEROS: u32 = 4;

/// How many of each value's lowest bits are always zero. A parameter starts with the best guess.
fn trailing_zeros(function: &Function) -> Vec<u32> {
    let initial = |value| function.as_constant(value).unwrap_or(0).trailing_zeros().min(MOST_ZEROS);
    let mut zeros: Vec<_> = function.values().map(initial).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in function.blocks() {
            for instruction in &function[block].instructions {
                let count = of_result(function, instruction, |value| zeros[value.index()]);
                instruction.results.iter().for_each(|v| zeros[v.index()] = count.min(MOST_ZEROS));
            }
            for edge in function[block].terminator.edges() {
                let parameters = &function[edge.target].parameters;
                for (argument, parameter) in edge.arguments.iter().zip(parameters) {
                    if zeros[argument.index()] < zeros[parameter.index()] {
                        zeros[parameter.index()] = zeros[argument.index()];
                        changed |= edge.target <= block;
                    }
                }
            }
        }
    }
    zeros
}

fn of_result(function: &Function, instruction: &Instruction, zeros: impl Fn(Value) -> u32) -> u32 {
    let Operation::Pure(pure) = instruction.operation else { return 0 };
    match (pure, &instruction.operands[..]) {
        (Pure::Add | Pure::Subtract | Pure::Or | Pure::Xor, &[a, b])
        | (Pure::Select, &[_, a, b]) => zeros(a).min(zeros(b)),
        (Pure::And, &[a, b]) => zeros(a).max(zeros(b)),
        (Pure::Multiply, &[a, b]) => zeros(a) + zeros(b),
        (Pure::ShiftLeft, &[a, count]) => {
            let count = function.as_constant(count).unwrap_or(0) as u32;
            zeros(a) + count % function.type_of(a).bits()
        }
        (Pure::Pack | Pure::Low | Pure::SignExtend | Pure::ZeroExtend, &[low, ..]) => zeros(low),
        _ => 0,
    }
}
