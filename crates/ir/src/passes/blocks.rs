//! Orders, merges and splits blocks.

use crate::analysis::ControlFlow;
use crate::{Function, Terminator};

/// Drops unreachable blocks, and numbers the rest in [`ControlFlow::order`].
pub fn order_blocks(function: &mut Function) {
    function.reorder_blocks(ControlFlow::new(function).order());
}

/// Appends each block without parameters to its predecessor, where each has only the other.
pub(super) fn merge_chains(function: &mut Function) {
    let mut incoming = vec![0; function.block_count()];
    for next in function.blocks().flat_map(|block| function.successors(block)) {
        incoming[next.index()] += 1;
    }
    let mut merged = false;
    for block in function.blocks() {
        while let Terminator::Goto(edge) = &function[block].terminator
            && incoming[edge.target.index()] == 1
            && edge.arguments.is_empty()
        {
            let target = edge.target;
            let next = std::mem::take(&mut function[target]);
            let data = &mut function[block];
            data.instructions.extend(next.instructions);
            data.steps += next.steps;
            (data.terminator, data.terminator_address) = (next.terminator, next.terminator_address);
            merged = true;
        }
    }
    if merged {
        order_blocks(function);
    }
}

/// Gives a block of its own to each edge with arguments that is not a plain `Goto`.
pub fn split_edges(function: &mut Function) {
    for block in function.blocks() {
        if matches!(function[block].terminator, Terminator::Goto(_)) {
            continue;
        }
        for index in 0..function[block].terminator.edges().len() {
            if !function[block].terminator.edges()[index].arguments.is_empty() {
                let middle = function.add_block();
                let edge = &mut function[block].terminator.edges_mut()[index];
                function[middle].terminator =
                    Terminator::Goto(std::mem::replace(edge, middle.into()));
                function[middle].terminator_address = function[block].terminator_address;
            }
        }
    }
    order_blocks(function);
}
