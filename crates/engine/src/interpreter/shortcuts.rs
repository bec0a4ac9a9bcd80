//! Removes the operations that the frame's layout and the routines make free.
//!
//! The result no longer verifies, and only the interpreter reads it. The values that are live at
//! the start of each block stay the same.

use wavelift_ir::analysis::Liveness;
use wavelift_ir::{BlockData, Function, Instruction, Operation, Pure, Terminator, Value};

/// What stands for each value, by index. Most stand for themselves.
pub(super) struct Shortcuts {
    /// The value whose slot holds it.
    pub holders: Vec<Value>,
    /// What an access must add to the holder, if the value is its address.
    pub displacements: Vec<i32>,
}

pub(super) fn take(function: &mut Function, liveness: &Liveness) -> Shortcuts {
    let count = function.value_count();
    let (mut outlives_block, mut is_data) = (vec![false; count], vec![false; count]);
    for block in function.blocks() {
        liveness.at_start(block).iter().for_each(|value| outlives_block[value.index()] = true);
        let operands = function[block].instructions.iter().flat_map(|instruction| {
            &instruction.operands[instruction.operation.access().is_some().into()..]
        });
        let data = operands.copied().chain(function[block].terminator.uses());
        data.for_each(|value| is_data[value.index()] = true);
    }
    let mut shortcuts =
        Shortcuts { holders: function.values().collect(), displacements: vec![0; count] };
    for block in function.blocks() {
        let mut data = std::mem::take(&mut function[block]);
        branch_on_mask(&mut data, &outlives_block);
        data.instructions.retain(|instruction| {
            let &[result] = &instruction.results[..] else { return true };
            let displacement = match instruction.operation {
                _ if outlives_block[result.index()] => None,
                // A float is held as its bits.
                Operation::Pure(Pure::FromBits) => Some(0),
                Operation::Pure(Pure::Add) if !is_data[result.index()] => {
                    addend(function, instruction)
                }
                _ => None,
            };
            if let Some(displacement) = displacement {
                shortcuts.holders[result.index()] = instruction.operands[0];
                shortcuts.displacements[result.index()] = displacement;
            }
            displacement.is_none()
        });
        function[block] = data;
    }
    shortcuts
}

/// The second operand, if it is a small constant.
fn addend(function: &Function, sum: &Instruction) -> Option<i32> {
    let operand = sum.operands[1];
    function.type_of(operand).signed(function.as_constant(operand)?).try_into().ok()
}

/// A branch tests a whole mask anyway, and so needs no `Any`.
fn branch_on_mask(data: &mut BlockData, outlives_block: &[bool]) {
    if let Terminator::Branch(condition, edges) = &mut data.terminator
        && let Some(last) = data.instructions.last()
        && last.operation == Operation::Any
        && last.results[0] == *condition
        && !outlives_block[condition.index()]
        && edges.iter().all(|edge| !edge.arguments.contains(condition))
    {
        *condition = last.operands[0];
        data.instructions.pop();
    }
}
