//! What each boolean is as a formula, and in which lanes each value is looked at.
//!
//! A formula speaks of one lane. Its variables are the booleans that logic does not explain, such
//! as comparisons and parameters, numbered in block order. It is only ever stated where the
//! definitions of its variables dominate, so each stands for its latest value, and those defined
//! after some point are exactly the ones with higher numbers.

use super::{ControlFlow, Formula, Formulas};
use crate::{Block, Function, Instruction, Operation, Pure, Terminator, Type, Value};
use smallvec::SmallVec;

/// The masks of a function whose blocks are in [`ControlFlow::order`].
#[derive(Debug)]
pub struct Masks<'a> {
    /// The store of all formulas here.
    pub formulas: Formulas,
    function: &'a Function,
    definitions: Vec<Option<&'a Instruction>>,
    /// Each value's variable.
    variables: Vec<u32>,
    /// Each variable's value and block.
    origins: Vec<Option<(Value, Block)>>,
    /// For each block, its first variable and the first after its parameters.
    starts: Vec<(u32, u32)>,
    truths: Vec<Formula>,
    demands: Vec<Formula>,
}

impl<'a> Masks<'a> {
    /// Finds the formulas. Until [`Self::find_demands`], every value counts as unused.
    pub fn new(function: &'a Function, flow: &ControlFlow) -> Self {
        let count = function.value_count();
        let mut masks = Self {
            formulas: Formulas::default(),
            function,
            definitions: function.definitions(),
            variables: vec![0; count],
            origins: vec![None],
            starts: Vec::new(),
            truths: vec![Formula::FALSE; count],
            demands: vec![Formula::FALSE; count],
        };
        for block in function.blocks() {
            let first = masks.origins.len() as u32;
            masks.starts.push((first, first + function[block].parameters.len() as u32));
            for value in function[block].definitions() {
                masks.variables[value.index()] = masks.origins.len() as u32;
                masks.origins.push(Some((value, block)));
            }
        }
        masks.find_truths(flow);
        masks
    }

    /// The lanes in which a boolean holds.
    pub fn truth(&self, value: Value) -> Formula {
        match self.function.as_constant(value) {
            Some(0) => Formula::FALSE,
            Some(_) => Formula::TRUE,
            None => self.truths[value.index()],
        }
    }

    /// The lanes in which a value may matter to anything, as seen where it is defined.
    pub fn demand(&self, value: Value) -> Formula {
        if self.function.is_per_lane(value) { self.demands[value.index()] } else { Formula::TRUE }
    }

    /// The boolean that a variable stands for, and the block that defines it.
    pub fn origin(&self, variable: u32) -> Option<(Value, Block)> {
        self.origins[variable as usize]
    }

    /// The instruction that defines a value.
    pub fn definition(&self, value: Value) -> Option<&'a Instruction> {
        self.definitions[value.index()]
    }

    /// The mask, if the block takes its first edge when that has a lane and its second when not.
    pub fn vote(&self, block: Block) -> Option<Value> {
        let Terminator::Branch(condition, _) = self.function[block].terminator else { return None };
        let any = self.definition(condition).filter(|any| any.operation == Operation::Any)?;
        Some(any.operands[0])
    }

    /// What holds in every lane when `block` takes the edge with this index.
    fn edge_fact(&mut self, block: Block, index: usize) -> Formula {
        match self.vote(block) {
            Some(mask) if index == 1 => self.formulas.not(self.truth(mask)),
            _ => Formula::TRUE,
        }
    }

    /// The formula of a logical operation, given those of its operands.
    pub fn logic(&mut self, operation: Operation, operands: &[Formula]) -> Option<Formula> {
        let Operation::Pure(pure) = operation else { return None };
        let result = match (pure, operands) {
            (Pure::Not, &[a]) => self.formulas.not(a),
            (Pure::And, &[a, b]) => self.formulas.and(a, b),
            (Pure::Or, &[a, b]) => self.formulas.or(a, b),
            (Pure::Xor, &[a, b]) => self.formulas.xor(a, b),
            (Pure::Select, &[condition, a, b]) => self.formulas.choose(condition, a, b),
            _ => return None,
        };
        (!self.formulas.is_large(result)).then_some(result)
    }

    /// A parameter is its own variable, held between two bounds over the variables that dominate
    /// its block. The bounds start empty and grow until they cover every edge.
    fn find_truths(&mut self, flow: &ControlFlow) {
        let function = self.function;
        let is_bool = |value: &Value| function.type_of(*value) == Type::Bool;
        let mut may_be = vec![[Formula::FALSE; 2]; function.value_count()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in function.blocks() {
                for &parameter in function[block].parameters.iter().filter(|v| is_bool(v)) {
                    let [may_fail, may_hold] = may_be[parameter.index()];
                    let own = self.formulas.variable(self.variables[parameter.index()]);
                    let free = self.formulas.choose(may_fail, own, Formula::TRUE);
                    self.truths[parameter.index()] = self.formulas.and(may_hold, free);
                }
                for instruction in &function[block].instructions {
                    let Some(result) = instruction.results.first().filter(|v| is_bool(v)) else {
                        continue;
                    };
                    let operands: SmallVec<[Formula; 4]> =
                        instruction.operands.iter().map(|&operand| self.truth(operand)).collect();
                    self.truths[result.index()] = (self.logic(instruction.operation, &operands))
                        .unwrap_or_else(|| self.formulas.variable(self.variables[result.index()]));
                }
                for (index, edge) in function[block].terminator.edges().iter().enumerate() {
                    let fact = self.edge_fact(block, index);
                    let dominator = flow.immediate_dominator(edge.target).unwrap_or(Block::ENTRY);
                    let (unseen, _) = self.starts[dominator.index() + 1];
                    let pairs = edge.arguments.iter().zip(&function[edge.target].parameters);
                    for (&argument, parameter) in pairs.filter(|(v, _)| is_bool(v)) {
                        let truth = self.truth(argument);
                        let now =
                            [self.formulas.and_not(fact, truth), self.formulas.and(fact, truth)];
                        for (bound, now) in may_be[parameter.index()].iter_mut().zip(now) {
                            changed |= grow(&mut self.formulas, bound, now, unseen)
                                && edge.target <= block;
                        }
                    }
                }
            }
        }
    }

    /// The lanes in which an instruction looks at the operand with this index.
    pub fn operand_demand(&mut self, instruction: &Instruction, index: usize) -> Formula {
        let Instruction { operation, operands, results, .. } = instruction;
        if operation.access().is_some() {
            return if index == 1 { Formula::TRUE } else { self.truth(operands[1]) };
        }
        let demand = results.first().map_or(Formula::TRUE, |&result| self.demand(result));
        match (operation, index) {
            (Operation::Pure(Pure::Select), 1) => {
                self.formulas.and(demand, self.truth(operands[0]))
            }
            (Operation::Pure(Pure::Select), 2) => {
                self.formulas.and_not(demand, self.truth(operands[0]))
            }
            // Only one side may be narrowed by the other. The later one is the comparison.
            (Operation::Pure(logic @ (Pure::And | Pure::Or)), _)
                if self.function.type_of(results[0]) == Type::Bool
                    && self.variables[operands[index].index()]
                        > self.variables[operands[1 - index].index()] =>
            {
                let other = self.truth(operands[1 - index]);
                match logic {
                    Pure::And => self.formulas.and(demand, other),
                    _ => self.formulas.and_not(demand, other),
                }
            }
            (Operation::Pure(_) | Operation::WriteLane, _) | (Operation::Shuffle, 1) => demand,
            _ => Formula::TRUE,
        }
    }

    /// The lanes in which an argument of the edge with this index is looked at.
    pub fn argument_demand(&mut self, block: Block, index: usize, argument: usize) -> Formula {
        let edge = &self.function[block].terminator.edges()[index];
        let demand = self.demand(self.function[edge.target].parameters[argument]);
        let (first, _) = self.starts[edge.target.index()];
        let truths: SmallVec<[Formula; 16]> = match demand {
            Formula::FALSE => return demand,
            Formula::TRUE => SmallVec::new(),
            _ => edge.arguments.iter().map(|&value| self.truth(value)).collect(),
        };
        let passed = |_: &mut Formulas, variable| Some(truths[(variable - first) as usize]);
        let demand = self.formulas.substitute(demand, first, &passed);
        let fact = self.edge_fact(block, index);
        self.formulas.and(demand, fact)
    }

    /// Adds to a value's demand, and says whether it is a parameter's that grew.
    fn add_demand(&mut self, value: Value, demand: Formula) -> bool {
        let variable = self.variables[value.index()];
        let Some((_, block)) = self.origin(variable) else { return false };
        let (_, after_parameters) = self.starts[block.index()];
        let unseen = variable.max(after_parameters);
        let grew = grow(&mut self.formulas, &mut self.demands[value.index()], demand, unseen);
        grew && variable < after_parameters
    }

    /// Follows each use backward to find [`Self::demand`].
    pub fn find_demands(&mut self) {
        let function = self.function;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in function.blocks().rev() {
                let terminator = &function[block].terminator;
                if let Some(operand) = terminator.operand() {
                    changed |= self.add_demand(operand, Formula::TRUE);
                }
                for (index, edge) in terminator.edges().iter().enumerate() {
                    for (position, &argument) in edge.arguments.iter().enumerate() {
                        if function.is_per_lane(argument) {
                            let demand = self.argument_demand(block, index, position);
                            changed |= self.add_demand(argument, demand);
                        }
                    }
                }
                for instruction in function[block].instructions.iter().rev() {
                    for (index, &operand) in instruction.operands.iter().enumerate() {
                        if function.is_per_lane(operand) {
                            let demand = self.operand_demand(instruction, index);
                            changed |= self.add_demand(operand, demand);
                        }
                    }
                }
            }
        }
    }
}

/// Widens `bound` to cover `more`, without the variables from `unseen` on. Says whether it grew.
fn grow(formulas: &mut Formulas, bound: &mut Formula, more: Formula, unseen: u32) -> bool {
    if *bound == Formula::TRUE {
        return false;
    }
    let more = if formulas.is_large(more) { Formula::TRUE } else { formulas.forget(more, unseen) };
    let wider = formulas.or(*bound, more);
    let wider = if formulas.is_large(wider) { Formula::TRUE } else { wider };
    std::mem::replace(bound, wider) != wider
}
