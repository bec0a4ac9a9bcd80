//! Removes instructions and parameters that make no difference.

use crate::{Function, Value};

/// Removes what no effect or terminator depends on.
pub(super) fn remove_unused(function: &mut Function) {
    let definitions = function.definitions();
    let arguments = function.arguments();
    let mut pending = Vec::new();
    for block in function.blocks() {
        let effects = function[block].instructions.iter().filter(|i| i.operation.has_effect());
        pending.extend(effects.flat_map(|effect| &effect.operands).copied());
        pending.extend(function[block].terminator.operand());
    }
    let mut used = vec![false; function.value_count()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut used[value.index()], true) {
            pending.extend(
                definitions[value.index()].map_or(&arguments[value.index()][..], |i| &i.operands),
            );
        }
    }

    let keep: Vec<Vec<bool>> = (function.blocks())
        .map(|block| function[block].parameters.iter().map(|value| used[value.index()]).collect())
        .collect();
    for block in function.blocks() {
        let data = &mut function[block];
        data.parameters.retain(|value| used[value.index()]);
        data.instructions.retain(|instruction| {
            instruction.operation.has_effect()
                || instruction.results.iter().any(|v| used[v.index()])
        });
        for edge in data.terminator.edges_mut() {
            let mut keep = keep[edge.target.index()].iter();
            edge.arguments.retain(|_| keep.next() == Some(&true));
        }
    }
}

/// Stops using each parameter that only ever gets one other value, or gets the same values as an
/// earlier one. Says whether there was any.
pub(super) fn remove_redundant_parameters(function: &mut Function) -> bool {
    let arguments = function.arguments();
    let mut replacements: Vec<_> = function.values().collect();
    let resolve = |replacements: &[Value], mut value: Value| {
        while replacements[value.index()] != value {
            value = replacements[value.index()];
        }
        value
    };
    let (mut changed, mut any) = (true, false);
    while std::mem::take(&mut changed) {
        for block in function.blocks() {
            let mut seen = rustc_hash::FxHashMap::default();
            for &parameter in &function[block].parameters {
                if replacements[parameter.index()] != parameter {
                    continue;
                }
                let incoming: Vec<_> = (arguments[parameter.index()].iter())
                    .map(|&value| Some(resolve(&replacements, value)).filter(|&v| v != parameter))
                    .collect();
                let mut others = incoming.iter().flatten().copied();
                let only = others.next().filter(|&first| others.all(|other| other == first));
                let same = only.unwrap_or_else(|| *seen.entry(incoming).or_insert(parameter));
                replacements[parameter.index()] = same;
                changed |= same != parameter;
            }
        }
        any |= changed;
    }
    function.map_uses(|value| resolve(&replacements, value));
    any
}
