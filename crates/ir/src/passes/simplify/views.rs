//! Carries a value across edges in the form that its users want.
//!
//! Registers hold words, but code reads them as masks, 64-bit numbers, floats or spilled scalars.
//! Such a view of a parameter becomes a twin parameter, and the view moves to the incoming edges,
//! where it meets and cancels the operation that made the words.

use super::Simplifier;
use crate::{Block, Function, Instruction, Operation, Pure, Type, Value, evaluate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Which views move.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Views {
    /// Masks, spills and pairs of scalar registers.
    Uniform,
    /// Floats and pairs of vector registers too.
    All,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct View {
    operation: Operation,
    parameters: SmallVec<[Value; 2]>,
    /// A constant last operand.
    extra: Option<Value>,
}

/// The twin parameters of one round.
pub(super) struct Twins {
    views: Views,
    /// The block and position of each parameter.
    places: FxHashMap<Value, (Block, usize)>,
    made: FxHashMap<View, Value>,
    /// The views in the order that their twins were added, which is the order of the arguments.
    order: Vec<View>,
    from_floats: Vec<bool>,
    from_spills: Vec<bool>,
}

/// The bits of an integer constant, if they survive being a float.
pub(super) fn float_bits(function: &Function, value: Value) -> Option<u64> {
    let float = function.type_of(value).reinterpreted();
    function.as_constant(value).filter(|&bits| evaluate::normalise(float, bits) == bits)
}

impl Twins {
    pub(super) fn new(function: &Function, views: Views) -> Self {
        let mut places = FxHashMap::default();
        for block in function.blocks() {
            let parameters = function[block].parameters.iter().enumerate();
            places.extend(parameters.map(|(position, &value)| (value, (block, position))));
        }
        // For each value, the parameters and selects that may take it as it is.
        let mut copies = vec![Vec::new(); function.value_count()];
        for (parameter, arguments) in function.values().zip(function.arguments()) {
            arguments.iter().for_each(|argument| copies[argument.index()].push(parameter));
        }
        let definitions = function.definitions();
        let made_by = |value: Value| definitions[value.index()].map(|made| made.operation);
        let select = Some(Operation::Pure(Pure::Select));
        for value in function.values().filter(|&value| made_by(value) == select) {
            let sides = definitions[value.index()].iter().flat_map(|made| &made.operands[1..]);
            sides.for_each(|side| copies[side.index()].push(value));
        }
        let reached_from = |is_source: &dyn Fn(Value) -> bool| {
            let mut reached = vec![false; function.value_count()];
            let mut pending: Vec<_> = function.values().filter(|&value| is_source(value)).collect();
            while let Some(value) = pending.pop() {
                if !std::mem::replace(&mut reached[value.index()], true) {
                    pending.extend(&copies[value.index()]);
                }
            }
            reached
        };

        let to_bits = Some(Operation::Pure(Pure::ToBits));
        let floats = reached_from(&|value| views == Views::All && made_by(value) == to_bits);
        let words = reached_from(&|value| {
            !places.contains_key(&value)
                && ![select, to_bits].contains(&made_by(value))
                && float_bits(function, value).is_none()
        });
        Self {
            views,
            made: FxHashMap::default(),
            order: Vec::new(),
            from_floats: floats.iter().zip(words).map(|(&float, word)| float && !word).collect(),
            from_spills: reached_from(&|value| made_by(value) == Some(Operation::WriteLane)),
            places,
        }
    }

    /// Whether a value may be a register that scalars were spilled to.
    pub(super) fn holds_spills(&self, value: Value) -> bool {
        self.from_spills.get(value.index()) == Some(&true)
    }
}

impl Simplifier<'_> {
    /// The bits of a float twin, for a parameter that only ever gets the bits of floats.
    pub(super) fn retype(&mut self, parameter: Value) -> Option<Value> {
        self.twins.from_floats.get(parameter.index()).filter(|&&only| only)?;
        let float = self.emit(Pure::FromBits, &[parameter]);
        Some(self.emit(Pure::ToBits, &[float]))
    }

    /// Moves a view of selects into their sides, and one of parameters onto the edges.
    pub(super) fn push_view(
        &mut self,
        operation: Operation,
        viewed: &[Value],
        extra: Option<Value>,
    ) -> Option<Value> {
        let uniform = viewed.iter().all(|&value| self.is_uniform(value));
        if self.twins.views == Views::Uniform && !uniform && operation != Operation::ReadLane {
            return None;
        }
        let selects: Option<Vec<[Value; 3]>> =
            viewed.iter().map(|&value| self.operands_of(value, Pure::Select)).collect();
        if let Some(selects) = selects {
            let condition = selects[0][0];
            if operation == Operation::ReadLane || selects.iter().any(|o| o[0] != condition) {
                return None;
            }
            let [yes, no] = [1, 2].map(|side| {
                let sides: Vec<_> = selects.iter().map(|operands| operands[side]).collect();
                self.emit(operation, &sides)
            });
            return Some(self.emit(Pure::Select, &[condition, yes, no]));
        }

        let home = |value| self.twins.places.get(value).map(|place| place.0);
        let block =
            home(&viewed[0]).filter(|&block| home(&viewed[viewed.len() - 1]) == Some(block))?;
        let view = View { operation, parameters: viewed.into(), extra };
        if let Some(&twin) = self.twins.made.get(&view) {
            return Some(twin);
        }
        let types: Vec<Type> = viewed.iter().chain(&extra).map(|&value| self.ty(value)).collect();
        let (ty, _) = operation.result_types(&types)?;
        let position = self.function[block].parameters.len();
        let twin = self.function.add_parameter(block, ty, operation.is_per_lane(!uniform));
        self.twins.places.insert(twin, (block, position));
        self.twins.made.insert(view.clone(), twin);
        self.twins.order.push(view);
        Some(twin)
    }

    /// Passes an argument to each twin, which may call for more twins. Says whether there are any.
    pub(super) fn finish_twins(&mut self) -> bool {
        let mut next = 0;
        while let Some(view) = self.twins.order.get(next).cloned() {
            next += 1;
            let (target, _) = self.twins.places[&view.parameters[0]];
            for source in self.flow.predecessors(target).to_vec() {
                (self.block, self.address) = (source, self.function[source].terminator_address);
                for index in 0..self.function[source].terminator.edges().len() {
                    let edge = &self.function[source].terminator.edges()[index];
                    if edge.target == target {
                        let passed =
                            view.parameters.iter().map(|v| edge.arguments[self.twins.places[v].1]);
                        let operands: Vec<_> = passed.chain(view.extra).collect();
                        let argument = self.emit(view.operation, &operands);
                        self.function[source].terminator.edges_mut()[index]
                            .arguments
                            .push(argument);
                    }
                }
            }
        }
        self.retire_halves();
        next > 0
    }

    /// Takes the halves of each packed twin from it, so that a loop does not carry both forms.
    fn retire_halves(&mut self) {
        let mut halves = FxHashMap::default();
        for view in self.twins.order.iter().filter(|view| view.operation == Pure::Pack.into()) {
            let twin = self.twins.made[view];
            let (block, _) = self.twins.places[&twin];
            for (&word, half) in view.parameters.iter().zip([Pure::Low, Pure::High]) {
                // A uniform word must stay uniform, even beside one that is not.
                if self.is_uniform(word) == self.is_uniform(twin) {
                    let result = self.function.add_value(Type::I32, !self.is_uniform(word));
                    let (operands, results) = ([twin][..].into(), [result][..].into());
                    let address = self.function[block].terminator_address;
                    let split = Instruction { operation: half.into(), operands, results, address };
                    self.function[block].instructions.insert(0, split);
                    halves.insert(word, result);
                }
            }
        }
        if !halves.is_empty() {
            self.function.map_uses(|value| halves.get(&value).copied().unwrap_or(value));
        }
    }
}
