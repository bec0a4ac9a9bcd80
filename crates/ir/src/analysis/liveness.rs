//! Which values are still needed at the start of each block.

use super::ControlFlow;
use crate::{Block, Function, Value};

/// The values that a wave must hold in order to go on from the start of a block.
#[derive(Debug)]
pub struct Liveness {
    live: Vec<Vec<Value>>,
}

impl Liveness {
    /// Follows each use back to its definition.
    pub fn new(function: &Function, flow: &ControlFlow) -> Self {
        let mut results = vec![None; function.value_count()];
        let mut parameters = vec![None; function.value_count()];
        let mut users = vec![Vec::new(); function.value_count()];
        for &block in flow.order() {
            let data = &function[block];
            data.parameters.iter().for_each(|value| parameters[value.index()] = Some(block));
            for value in data.instructions.iter().flat_map(|instruction| &instruction.results) {
                results[value.index()] = Some(block);
            }
            for value in data.uses().filter(|&value| function.as_constant(value).is_none()) {
                if results[value.index()] != Some(block) {
                    users[value.index()].push(block);
                }
            }
        }

        let mut live = vec![Vec::new(); function.block_count()];
        for (value, mut pending) in function.values().zip(users) {
            while let Some(block) = pending.pop() {
                let here = &mut live[block.index()];
                if results[value.index()] == Some(block) || here.last() == Some(&value) {
                    continue;
                }
                here.push(value);
                if parameters[value.index()] != Some(block) {
                    pending.extend(flow.predecessors(block));
                }
            }
        }
        Self { live }
    }

    /// The live values once the block's parameters are set, in order. Those of the parameters that
    /// are used are among them; constants are not.
    pub fn at_start(&self, block: Block) -> &[Value] {
        &self.live[block.index()]
    }
}
