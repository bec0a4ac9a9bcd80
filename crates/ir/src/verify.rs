//! Checks that a function keeps the IR's rules on types, definitions, uniformity and edges.

use crate::{Block, Edge, Function, Instruction, Named, Operation, Terminator, Type, Value};

/// A rule that a function breaks, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{block}, instruction {position}: {message}")]
pub struct VerifyError {
    /// The block.
    pub block: Block,
    /// The instruction's index in the block. The terminator comes after the last.
    pub position: usize,
    /// What is wrong.
    pub message: String,
}

/// Checks a function. Blocks that the entry does not reach may use any value that is defined.
pub fn verify(function: &Function) -> Result<(), VerifyError> {
    let definitions = definitions(function)?;
    let verifier = Verifier { function, definitions, dominators: Dominators::new(function) };
    if !function[Block::ENTRY].parameters.is_empty() {
        let message = "the entry block has parameters".to_owned();
        return Err(VerifyError { block: Block::ENTRY, position: 0, message });
    }
    for block in function.blocks() {
        let instructions = &function[block].instructions;
        for (position, instruction) in instructions.iter().enumerate() {
            verifier.instruction(block, position, instruction).map_err(|message| {
                let message = format!("{message}, in `{}`", function.instruction_text(instruction));
                VerifyError { block, position, message }
            })?;
        }
        let position = instructions.len();
        verifier.terminator(block).map_err(|message| VerifyError { block, position, message })?;
    }
    Ok(())
}

/// The complaint about operands of the wrong types.
pub(crate) fn misfit(operation: Operation, types: &[Type]) -> String {
    let types: Vec<_> = types.iter().map(|ty| ty.name()).collect();
    format!("`{operation}` does not take ({})", types.join(", "))
}

fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message()) }
}

/// For each value, its block and the first position there that may use it.
fn definitions(function: &Function) -> Result<Vec<Option<(Block, usize)>>, VerifyError> {
    let mut definitions = vec![None; function.value_count()];
    for block in function.blocks() {
        let data = &function[block];
        let results = data.instructions.iter().map(|instruction| &instruction.results[..]);
        for (usable, values) in [&data.parameters[..]].into_iter().chain(results).enumerate() {
            for &value in values {
                let again = definitions[value.index()].replace((block, usable)).is_some();
                if again || function.as_constant(value).is_some() {
                    let message = format!("{value} is defined twice");
                    return Err(VerifyError { block, position: usable.saturating_sub(1), message });
                }
            }
        }
    }
    Ok(definitions)
}

struct Verifier<'a> {
    function: &'a Function,
    definitions: Vec<Option<(Block, usize)>>,
    dominators: Dominators,
}

impl Verifier<'_> {
    fn usable(&self, value: Value, block: Block, position: usize) -> Result<(), String> {
        let usable = match self.definitions[value.index()] {
            None => self.function.as_constant(value).is_some(),
            Some((home, from)) if home == block => from <= position,
            Some((home, _)) => self.dominators.dominates(home, block),
        };
        require(usable, || format!("{value} is not defined on every path to this use"))
    }

    fn uniform(&self, value: Value) -> Result<(), String> {
        require(!self.function.is_per_lane(value), || format!("{value} must be uniform"))
    }

    fn typed(&self, value: Value, ty: Type) -> Result<(), String> {
        let found = self.function.type_of(value);
        require(found == ty, || {
            let value = self.function.operand_text(value);
            format!("{value} is {} and must be {}", found.name(), ty.name())
        })
    }

    fn instruction(&self, block: Block, position: usize, it: &Instruction) -> Result<(), String> {
        let (function, Instruction { operation, operands, results, .. }) = (self.function, it);
        let types: Vec<_> = operands.iter().map(|&operand| function.type_of(operand)).collect();
        let (ty, count) =
            operation.result_types(&types).ok_or_else(|| misfit(*operation, &types))?;
        require(results.len() == count, || format!("the number of results must be {count}"))?;
        for (index, &operand) in operands.iter().enumerate() {
            self.usable(operand, block, position)?;
            if operation.needs_uniform(index, operands.len()) {
                self.uniform(operand)?;
            }
        }
        let per_lane = operation.is_per_lane(operands.iter().any(|&v| function.is_per_lane(v)));
        results.iter().try_for_each(|&result| {
            self.typed(result, ty)?;
            require(function.is_per_lane(result) == per_lane, || {
                format!("{result} must be {}", if per_lane { "per-lane" } else { "uniform" })
            })
        })
    }

    fn terminator(&self, block: Block) -> Result<(), String> {
        let data = &self.function[block];
        data.terminator.uses().try_for_each(|v| self.usable(v, block, data.instructions.len()))?;
        match data.terminator {
            Terminator::Branch(value, _) => {
                self.typed(value, Type::Bool).and(self.uniform(value))?
            }
            Terminator::Jump(value) => self.typed(value, Type::I64).and(self.uniform(value))?,
            Terminator::Stop(mask, _) => self.typed(mask, Type::Bool)?,
            _ => {}
        }
        data.terminator.edges().iter().try_for_each(|edge| self.edge(edge))
    }

    fn edge(&self, Edge { target, arguments }: &Edge) -> Result<(), String> {
        require(*target != Block::ENTRY, || "an edge leads to the entry block".to_owned())?;
        let parameters = &self.function[*target].parameters;
        require(arguments.len() == parameters.len(), || {
            format!("{target} takes {} arguments and gets {}", parameters.len(), arguments.len())
        })?;
        for (&argument, &parameter) in arguments.iter().zip(parameters) {
            self.typed(argument, self.function.type_of(parameter))?;
            if !self.function.is_per_lane(parameter) {
                self.uniform(argument)?;
            }
        }
        Ok(())
    }
}

/// The dominator tree. It shares no code with the analyses of the passes, whose output it checks.
struct Dominators {
    /// Each reachable block's number in a post-order.
    numbers: Vec<Option<usize>>,
    /// By number: that of the immediate dominator, which is higher except for the entry's own.
    parents: Vec<usize>,
}

impl Dominators {
    fn new(function: &Function) -> Self {
        let mut numbers = vec![None; function.block_count()];
        let mut seen = vec![false; function.block_count()];
        let (mut order, mut stack) = (Vec::new(), vec![Block::ENTRY]);
        seen[0] = true;
        while let Some(&block) = stack.last() {
            if let Some(next) = function.successors(block).find(|next| !seen[next.index()]) {
                seen[next.index()] = true;
                stack.push(next);
            } else {
                numbers[block.index()] = Some(order.len());
                order.extend(stack.pop());
            }
        }
        const UNKNOWN: usize = usize::MAX;
        let mut parents = vec![UNKNOWN; order.len()];
        parents[order.len() - 1] = order.len() - 1;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (source, &block) in order.iter().enumerate().rev() {
                for target in function.successors(block).filter_map(|next| numbers[next.index()]) {
                    let (mut common, mut other) = (source, parents[target]);
                    while other != UNKNOWN && common != other {
                        let lower = if common < other { &mut common } else { &mut other };
                        *lower = parents[*lower];
                    }
                    changed |= std::mem::replace(&mut parents[target], common) != common;
                }
            }
        }
        Self { numbers, parents }
    }

    fn dominates(&self, above: Block, below: Block) -> bool {
        let Some(mut below) = self.numbers[below.index()] else { return true };
        let Some(above) = self.numbers[above.index()] else { return false };
        while below < above {
            below = self.parents[below];
        }
        below == above
    }
}
