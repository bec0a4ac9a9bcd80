//! Propagates constants around loops, which is how a float mode that a loop sets and restores
//! becomes known.

use crate::{Function, Operation, Terminator, Value, evaluate};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
enum Fact {
    Unreached,
    Constant(u64),
    Varies,
}

/// Replaces each value that is the same constant on every path that can be taken.
pub(super) fn run(function: &mut Function) {
    let initial = |value| function.as_constant(value).map_or(Fact::Unreached, Fact::Constant);
    let mut facts: Vec<_> = function.values().map(initial).collect();
    let mut reached = vec![false; function.block_count()];
    reached[0] = true;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in function.blocks() {
            if !reached[block.index()] {
                continue;
            }
            for instruction in &function[block].instructions {
                let fact = fold(function, instruction.operation, &instruction.operands, &facts);
                instruction.results.iter().for_each(|result| facts[result.index()] = fact);
            }
            let terminator = &function[block].terminator;
            let edges = match terminator {
                Terminator::Branch(condition, edges) => match facts[condition.index()] {
                    Fact::Constant(holds) => std::slice::from_ref(&edges[usize::from(holds == 0)]),
                    _ => edges,
                },
                _ => terminator.edges(),
            };
            for edge in edges {
                let mut grew = !std::mem::replace(&mut reached[edge.target.index()], true);
                for (argument, parameter) in
                    edge.arguments.iter().zip(&function[edge.target].parameters)
                {
                    let (new, old) = (facts[argument.index()], facts[parameter.index()]);
                    let met = if old == Fact::Unreached || old == new { new } else { Fact::Varies };
                    facts[parameter.index()] = met;
                    grew |= met != old;
                }
                changed |= grew && edge.target <= block;
            }
        }
    }

    let replacements: Vec<_> = (function.values().zip(facts))
        .map(|(value, fact)| match fact {
            Fact::Constant(bits) => function.constant(function.type_of(value), bits),
            _ => value,
        })
        .collect();
    function.map_uses(|value| replacements[value.index()]);
}

fn fold(function: &Function, operation: Operation, operands: &[Value], facts: &[Fact]) -> Fact {
    let Operation::Pure(pure) = operation else { return Fact::Varies };
    let constant = |operand: &Value| match facts[operand.index()] {
        Fact::Constant(bits) => Some(bits),
        _ => None,
    };
    match operands.iter().map(constant).collect::<Option<SmallVec<[u64; 4]>>>() {
        Some(bits) => Fact::Constant(evaluate::pure(pure, function.type_of(operands[0]), &bits)),
        None => Fact::Varies,
    }
}
