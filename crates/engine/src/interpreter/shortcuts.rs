//! Removes the operations that the frame's layout makes free.
//!
//! The result no longer verifies, and only the interpreter reads it. The values that are live at the
//! start of each block stay the same.

use wavelift_ir::analysis::Liveness;
use wavelift_ir::{Function, Operation, Pure, Terminator, Value};

/// Gives for each value the one whose slot holds it, which is itself unless its definition is gone.
pub(super) fn take(function: &mut Function, liveness: &Liveness) -> Vec<Value> {
    let mut outlives_block = vec![false; function.value_count()];
    for value in function.blocks().flat_map(|block| liveness.at_start(block)) {
        outlives_block[value.index()] = true;
    }
    let mut holders: Vec<_> = function.values().collect();
    for block in function.blocks() {
        let data = &mut function[block];
        // A branch tests a whole mask anyway.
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
        // A float is held as its bits.
        data.instructions.retain(|instruction| {
            let is_free = instruction.operation == Pure::FromBits.into()
                && !outlives_block[instruction.results[0].index()];
            if is_free {
                holders[instruction.results[0].index()] = instruction.operands[0];
            }
            !is_free
        });
    }
    holders
}
