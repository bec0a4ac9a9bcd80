//! Stops operations from flushing operands that cannot be denormal, which costs more than the
//! arithmetic itself.

use wavelift_ir::float::Format;
use wavelift_ir::{FloatMode, Function, Instruction, Operation, Pure, Type};

/// The mode of an operation that would flush everything, if its operands need no flushing.
pub(super) const FLUSH_OUTPUT: FloatMode = FloatMode { flush_inputs: false, ..FloatMode::FLUSH };

pub(super) fn trust_flushed_operands(function: &mut Function) {
    let lighter = function.constant(Type::I32, FLUSH_OUTPUT.bits().into());
    let suspects = suspects(function);
    for block in function.blocks() {
        for position in 0..function[block].instructions.len() {
            let instruction = &function[block].instructions[position];
            if mode(function, instruction) == Some(FloatMode::FLUSH)
                && matches!(instruction.operation, Operation::Pure(pure) if pure != Pure::FromHalf)
                && instruction.operands.iter().all(|operand| !suspects[operand.index()])
            {
                let operands = &mut function[block].instructions[position].operands;
                operands.pop();
                operands.push(lighter);
            }
        }
    }
}

fn mode(function: &Function, instruction: &Instruction) -> Option<FloatMode> {
    let has_mode = matches!(instruction.operation, Operation::Pure(pure) if pure.has_mode());
    let bits = function.as_constant(*instruction.operands.last().filter(|_| has_mode)?)?;
    Some(FloatMode::from_bits(bits as u32))
}

/// For each value, whether it is a float that may be denormal.
fn suspects(function: &Function) -> Vec<bool> {
    let is_float = |value: &_| function.type_of(*value).is_float();
    let is_denormal = |value: &_| {
        let format = Format::of(function.type_of(*value));
        function.as_constant(*value).is_some_and(|bits| format.flush(bits) != bits)
    };
    let mut pending: Vec<_> = function.values().filter(is_float).filter(is_denormal).collect();
    // The values that may have the magnitude of each value.
    let mut heirs = vec![Vec::new(); function.value_count()];
    for block in function.blocks() {
        for instruction in &function[block].instructions {
            let Some(&result) = instruction.results.first().filter(|v| is_float(v)) else {
                continue;
            };
            if let Operation::Pure(Pure::Select | Pure::Negate | Pure::Absolute) =
                instruction.operation
            {
                instruction.operands.iter().for_each(|operand| heirs[operand.index()].push(result));
            } else if !mode(function, instruction).is_some_and(|mode| mode.flush_output) {
                pending.push(result);
            }
        }
        for edge in function[block].terminator.edges() {
            for (argument, &parameter) in
                edge.arguments.iter().zip(&function[edge.target].parameters)
            {
                heirs[argument.index()].push(parameter);
            }
        }
    }
    let mut suspects = vec![false; function.value_count()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut suspects[value.index()], true) {
            pending.extend(&heirs[value.index()]);
        }
    }
    suspects
}
