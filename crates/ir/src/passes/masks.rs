//! Uses what is known of masks: merges equal ones, and drops blends whose other lanes are dead.

use crate::analysis::{ControlFlow, Formula, Masks};
use crate::{Block, Function, Named, Operation, Pure, Type, Value};
use rustc_hash::FxHashMap;

/// Replaces each boolean that equals a constant or an earlier one, such as a restored EXEC, and
/// each test of a mask that must have a lane. Says whether there was any.
pub(super) fn unify(function: &mut Function) -> bool {
    let constants = [0, 1].map(|bits| function.constant(Type::Bool, bits));
    let flow = ControlFlow::new(function);
    let mut masks = Masks::new(function, &flow);
    let occupied = occupied_masks(function, &flow, &mut masks);
    let mut replacements: Vec<_> = function.values().collect();
    let mut known: FxHashMap<Formula, Vec<(Block, Value)>> = FxHashMap::default();
    known.insert(Formula::FALSE, vec![(Block::ENTRY, constants[0])]);
    known.insert(Formula::TRUE, vec![(Block::ENTRY, constants[1])]);
    let mut changed = false;
    for block in function.blocks() {
        for value in function[block].definitions().filter(|&v| function.type_of(v) == Type::Bool) {
            let truth = match masks.definition(value) {
                Some(any)
                    if any.operation == Operation::Any
                        && has_lane(&mut masks, &occupied[block.index()], any.operands[0]) =>
                {
                    Formula::TRUE
                }
                _ => masks.truth(value),
            };
            let equals = known.entry(truth).or_default();
            let usable = |&&(home, equal): &&(Block, Value)| {
                flow.dominates(home, block)
                    && (function.is_per_lane(value) || !function.is_per_lane(equal))
            };
            match equals.iter().rev().take(8).find(usable) {
                Some(&(_, equal)) => (replacements[value.index()], changed) = (equal, true),
                None => equals.push((block, value)),
            }
        }
    }
    function.map_uses(|value| replacements[value.index()]);
    changed
}

fn has_lane(masks: &mut Masks, occupied: &[Formula], mask: Value) -> bool {
    let truth = masks.truth(mask);
    occupied.iter().any(|&known| masks.formulas.implies(known, truth))
}

/// For each block, the nearest few masks that are known to have a lane there.
fn occupied_masks(function: &Function, flow: &ControlFlow, masks: &mut Masks) -> Vec<Vec<Formula>> {
    const KEPT: usize = 6;
    let mut occupied = vec![Vec::new(); function.block_count()];
    // The second round sees what the first found out about back edges.
    for block in function.blocks().chain(function.blocks()) {
        let inherited = flow.immediate_dominator(block).map(|above| &occupied[above.index()]);
        let mut here: Vec<Formula> = inherited.cloned().unwrap_or_default();
        let mut incoming = Vec::new();
        for &source in flow.predecessors(block) {
            let edges = function[source].terminator.edges().iter().enumerate();
            for (index, edge) in edges.filter(|(_, edge)| edge.target == block) {
                let voted = masks.vote(source).filter(|_| index == 0).map(|mask| masks.truth(mask));
                incoming.push((
                    edge,
                    [&occupied[source.index()], voted.as_slice(), &[Formula::TRUE]].concat(),
                ));
            }
        }
        if let [(_, only)] = &incoming[..] {
            here = only[..only.len() - 1].to_vec();
        }
        for (position, &parameter) in function[block].parameters.iter().enumerate() {
            if function.type_of(parameter) == Type::Bool
                && incoming
                    .iter()
                    .all(|(edge, known)| has_lane(masks, known, edge.arguments[position]))
            {
                here.push(masks.truth(parameter));
            }
        }
        let launched =
            function[block].instructions.iter().filter(|i| i.operation == Operation::LaunchMask);
        here.extend(launched.map(|instruction| masks.truth(instruction.results[0])));
        occupied[block.index()] = here.split_off(here.len().saturating_sub(KEPT));
    }
    occupied
}

/// Makes each use read past the selects and masking that change none of the lanes that it looks at.
pub(super) fn drop_blends(function: &mut Function) {
    let zeros: FxHashMap<_, _> =
        Type::ALL.iter().map(|&ty| (ty, function.constant(ty, 0))).collect();
    let flow = ControlFlow::new(function);
    let mut masks = Masks::new(function, &flow);
    masks.find_demands();
    let mut blocks = Vec::new();
    for block in function.blocks() {
        let mut data = function[block].clone();
        for (new, old) in data.instructions.iter_mut().zip(&function[block].instructions) {
            for (index, operand) in new.operands.iter_mut().enumerate() {
                if function.is_per_lane(*operand) {
                    let demand = masks.operand_demand(old, index);
                    *operand = look_through(function, &mut masks, *operand, demand);
                }
            }
            if let Operation::Load { zero_inactive, .. } = &mut new.operation {
                let active = masks.truth(old.operands[1]);
                *zero_inactive &= !(old.results.iter())
                    .all(|&word| masks.formulas.implies(masks.demand(word), active));
            }
        }
        for (index, edge) in data.terminator.edges_mut().iter_mut().enumerate() {
            for (position, argument) in edge.arguments.iter_mut().enumerate() {
                *argument = match masks.argument_demand(block, index, position) {
                    // What a register held before a loop is carried into it, and keeps its code alive.
                    Formula::FALSE => zeros[&function.type_of(*argument)],
                    demand => look_through(function, &mut masks, *argument, demand),
                };
            }
        }
        blocks.push(data);
    }
    function.blocks().zip(blocks).for_each(|(block, data)| function[block] = data);
}

/// The simplest value that equals `value` in the lanes of `demand`.
fn look_through(
    function: &Function,
    masks: &mut Masks,
    mut value: Value,
    demand: Formula,
) -> Value {
    while let Some(instruction) = masks.definition(value)
        && function.is_per_lane(value)
    {
        let mut within = |mask: Value, holds: bool| {
            let truth = masks.truth(mask);
            let both = masks.formulas.and(demand, truth);
            both == if holds { demand } else { Formula::FALSE }
        };
        let is_mask = function.type_of(value) == Type::Bool;
        value = match (instruction.operation, &instruction.operands[..]) {
            (Operation::Pure(Pure::Select), &[mask, new, _]) if within(mask, true) => new,
            (Operation::Pure(Pure::Select), &[mask, _, old]) if within(mask, false) => old,
            (Operation::Pure(Pure::And), &[a, b]) if is_mask && within(a, true) => b,
            (Operation::Pure(Pure::And), &[a, b]) if is_mask && within(b, true) => a,
            (Operation::Pure(Pure::Or), &[a, _]) if is_mask && within(a, true) => a,
            (Operation::Pure(Pure::Or), &[_, b]) if is_mask && within(b, true) => b,
            _ => break,
        };
    }
    value
}
