//! Moves operations down to where they are used.

use crate::analysis::ControlFlow;
use crate::{Block, Function, Operation, Pure, Terminator};

/// Sinks each conversion to the block that dominates its uses, if that is in fewer loops.
///
/// Registers hold words, so lifted code turns each float and each 64-bit sum back into words at
/// once, even where only a store after the loop wants them.
pub(super) fn sink_conversions(function: &mut Function) {
    let flow = ControlFlow::new(function);
    let mut needed_at: Vec<Option<Block>> = vec![None; function.value_count()];
    let need = |needed_at: &mut Option<Block>, user: Block| {
        let mut common = needed_at.unwrap_or(user);
        while !flow.dominates(common, user) {
            common = flow.immediate_dominator(common).unwrap_or(Block::ENTRY);
        }
        *needed_at = Some(common);
    };
    for block in function.blocks().rev() {
        function[block].terminator.uses().for_each(|v| need(&mut needed_at[v.index()], block));
        let mut kept = Vec::new();
        for instruction in std::mem::take(&mut function[block].instructions).into_iter().rev() {
            let converts = matches!(
                instruction.operation,
                Operation::Pure(Pure::ToBits | Pure::Low | Pure::High)
            );
            let is_outside = |&place: &Block| {
                flow.loops_around(place).len() < flow.loops_around(block).len()
                    && flow.loops_around(place).all(|around| flow.contains(around, block))
            };
            let wanted = instruction.results.first().and_then(|result| needed_at[result.index()]);
            let place = wanted.filter(|place| converts && is_outside(place)).unwrap_or(block);
            instruction.operands.iter().for_each(|v| need(&mut needed_at[v.index()], place));
            if place == block {
                kept.push(instruction);
            } else {
                function[place].instructions.insert(0, instruction);
            }
        }
        kept.reverse();
        function[block].instructions = kept;
    }
}

/// Gives each branch on whether a mask has a lane a test of its own, at the end of its block.
///
/// Compiled code may answer such a test for a few lanes at a time, so nothing else may use it.
pub(super) fn localise_votes(function: &mut Function) {
    let definitions = function.definitions();
    let votes: Vec<_> = (function.blocks())
        .filter_map(|block| {
            let Terminator::Branch(condition, _) = function[block].terminator else { return None };
            let any = definitions[condition.index()].filter(|i| i.operation == Operation::Any)?;
            Some((block, any.operands[0]))
        })
        .collect();
    for (block, mask) in votes {
        let address = function[block].terminator_address;
        let own = function.append(block, Operation::Any, &[mask], address)[0];
        if let Terminator::Branch(condition, _) = &mut function[block].terminator {
            *condition = own;
        }
    }
}
