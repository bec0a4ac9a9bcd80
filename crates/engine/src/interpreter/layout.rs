//! Gives each value a slot. Values that are never live together share one, which keeps the frame in
//! the host's first cache, and an argument gets its parameter's slot where it can.

use super::frame::Slot;
use rustc_hash::FxHashMap;
use wavelift_ir::analysis::{ControlFlow, Liveness};
use wavelift_ir::{Block, Function, Operation, Value};

/// How many edges are followed in search of a slot to share.
const MOST_HOPS: usize = 8;

/// The frame of one function.
pub(super) struct Layout {
    slots: Vec<Option<Slot>>,
    /// These keep their slots throughout.
    pub constants: Vec<(Slot, u64)>,
    pub bytes: usize,
}

impl Layout {
    /// Each value lies in the slot of its holder.
    pub fn new(
        typed: &Function,
        holders: &[Value],
        flow: &ControlFlow,
        liveness: &Liveness,
    ) -> Self {
        let mut function = typed.clone();
        function.map_uses(|value| holders[value.index()]);
        let count = function.value_count();
        let layout = Self {
            slots: vec![None; count],
            constants: Vec::new(),
            bytes: Slot::FIRST_OFFSET as usize,
        };
        let mut allocator = Allocator {
            function: &function,
            liveness,
            layout,
            cells: Vec::new(),
            pools: FxHashMap::default(),
            homes: vec![None; count],
            partners: vec![None; count],
            crosses_edge: vec![false; count],
            last_uses: vec![0; count],
        };
        flow.order().iter().for_each(|&block| allocator.survey(block));
        flow.order().iter().for_each(|&block| allocator.place_block(block));
        for (value, &holder) in function.values().zip(holders) {
            let slot =
                allocator.layout.find(holder).map(|held| allocator.shape(value, held.offset));
            allocator.layout.slots[value.index()] = slot;
        }
        allocator.layout
    }

    /// The slot of a value that reachable code uses or computes.
    pub fn slot(&self, value: Value) -> Slot {
        self.find(value).expect("each live value has a slot")
    }

    /// The slot of a value, which an unused parameter lacks.
    pub fn find(&self, value: Value) -> Option<Slot> {
        self.slots[value.index()]
    }

    fn reserve(&mut self, bytes: usize) -> u32 {
        let offset = self.bytes.next_multiple_of(bytes.min(64));
        self.bytes = offset + bytes;
        offset.try_into().expect("a frame is smaller than 4 GiB")
    }
}

/// A place in the frame that values of one size take turns in.
struct Cell {
    offset: u32,
    /// The block in which it holds a live value.
    busy_in: Option<Block>,
}

/// In SSA, placing values in an order in which definitions come first never needs to move one.
struct Allocator<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    layout: Layout,
    cells: Vec<Cell>,
    /// The cells by size, and by whether their values cross edges. Values that do not are kept
    /// apart, or they would take the cell of a parameter just before its next argument wants it.
    pools: FxHashMap<(usize, bool), Vec<usize>>,
    /// Each placed value's cell.
    homes: Vec<Option<usize>>,
    /// For each argument, a parameter that it is passed to.
    partners: Vec<Option<Value>>,
    crosses_edge: Vec<bool>,
    /// The position in the current block after which a value is dead.
    last_uses: Vec<usize>,
}

impl Allocator<'_> {
    fn shape(&self, value: Value, offset: u32) -> Slot {
        Slot::new(offset, self.function.type_of(value), self.function.is_per_lane(value))
    }

    fn size(&self, value: Value) -> usize {
        self.shape(value, 0).bytes()
    }

    /// Places the block's constants, and notes which values cross edges.
    fn survey(&mut self, block: Block) {
        let (function, data) = (self.function, &self.function[block]);
        for value in data.uses() {
            if let (Some(bits), None) = (function.as_constant(value), self.layout.find(value)) {
                let offset = self.layout.reserve(self.size(value));
                let slot = self.shape(value, offset);
                self.layout.slots[value.index()] = Some(slot);
                self.layout.constants.push((slot, bits));
            }
        }
        for value in self.liveness.at_start(block) {
            self.crosses_edge[value.index()] = true;
        }
        for edge in data.terminator.edges() {
            for (&argument, &parameter) in
                edge.arguments.iter().zip(&function[edge.target].parameters)
            {
                if argument != parameter && self.size(argument) == self.size(parameter) {
                    self.partners[argument.index()] = Some(parameter);
                    self.crosses_edge[argument.index()] = true;
                }
            }
        }
    }

    fn place_block(&mut self, block: Block) {
        let (function, liveness, data) = (self.function, self.liveness, &self.function[block]);
        for (position, instruction) in data.instructions.iter().enumerate() {
            for value in instruction.operands.iter().chain(&instruction.results) {
                self.last_uses[value.index()] = position;
            }
        }
        let passing = function.successors(block).flat_map(|next| {
            let is_parameter = move |value: &Value| function[next].parameters.contains(value);
            liveness.at_start(next).iter().copied().filter(move |value| !is_parameter(value))
        });
        passing.chain(data.terminator.uses()).for_each(|v| self.last_uses[v.index()] = usize::MAX);

        let live = liveness.at_start(block);
        for home in live.iter().filter_map(|value| self.homes[value.index()]) {
            self.cells[home].busy_in = Some(block);
        }
        for &parameter in data.parameters.iter().filter(|value| live.binary_search(value).is_ok()) {
            self.place(parameter, block);
        }
        for (position, instruction) in data.instructions.iter().enumerate() {
            // Only arithmetic is sure to read each lane before it writes that lane.
            if matches!(instruction.operation, Operation::Pure(_)) {
                self.release(&instruction.operands, position);
                self.place(instruction.results[0], block);
            } else {
                instruction.results.iter().for_each(|&result| self.place(result, block));
                self.release(&instruction.operands, position);
            }
            self.release(&instruction.results, position);
        }
    }

    fn release(&mut self, values: &[Value], position: usize) {
        for value in values.iter().filter(|value| self.last_uses[value.index()] == position) {
            if let Some(home) = self.homes[value.index()] {
                self.cells[home].busy_in = None;
            }
        }
    }

    fn place(&mut self, value: Value, block: Block) {
        let size = self.size(value);
        let next_partner = |value: &Value| self.partners[value.index()];
        let partners = std::iter::successors(next_partner(&value), next_partner).take(MOST_HOPS);
        let liked = partners.filter_map(|partner| self.homes[partner.index()]);
        let pool = self.pools.entry((size, self.crosses_edge[value.index()])).or_default();
        let mut candidates = liked.chain(pool.iter().copied());
        let home = candidates.find(|&cell| self.cells[cell].busy_in != Some(block));
        let home = home.unwrap_or_else(|| {
            self.cells.push(Cell { offset: self.layout.reserve(size), busy_in: None });
            pool.push(self.cells.len() - 1);
            self.cells.len() - 1
        });
        self.cells[home].busy_in = Some(block);
        self.homes[value.index()] = Some(home);
        self.layout.slots[value.index()] = Some(self.shape(value, self.cells[home].offset));
    }
}
