//! The order, predecessors, dominators and loops of a function's blocks.

use super::DominatorTree;
use super::dominators::reverse_post_order;
use crate::{Block, Function};

/// A set of blocks that reach each other. Loops nest, and every cycle passes some loop's header.
#[derive(Debug)]
pub struct Loop {
    /// Its first block, where its back edges lead.
    pub header: Block,
    /// Its blocks, with those of inner loops, in [`ControlFlow::order`].
    pub blocks: Vec<Block>,
    /// Whether every way into it passes the header.
    pub is_reducible: bool,
}

/// The shape of a function's control flow. Blocks that the entry does not reach have no part in it.
#[derive(Debug)]
pub struct ControlFlow {
    order: Vec<Block>,
    predecessors: Vec<Vec<Block>>,
    dominators: DominatorTree,
    loops: Vec<Loop>,
    /// The loops around each block, outermost first.
    nests: Vec<Vec<usize>>,
}

impl ControlFlow {
    /// Analyses a function whose blocks are in any order.
    pub fn new(function: &Function) -> Self {
        let successors: Vec<Vec<usize>> = (function.blocks())
            .map(|block| function.successors(block).map(Block::index).collect())
            .collect();
        let dominators = DominatorTree::new(0, &successors);
        let mut order: Vec<_> =
            reverse_post_order(0, &successors).into_iter().map(Block::new).collect();
        let mut position = vec![0; successors.len()];
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (index, &block) in order.iter().enumerate() {
            position[block.index()] = index;
            for &next in &successors[block.index()] {
                if predecessors[next].last() != Some(&block) {
                    predecessors[next].push(block);
                }
            }
        }

        // A header's loop is what reaches it without passing an earlier block.
        let mut loops = Vec::new();
        let mut nests = vec![Vec::new(); successors.len()];
        for &header in &order {
            let later = |block: &&Block| position[block.index()] >= position[header.index()];
            let mut pending: Vec<_> = predecessors[header.index()].iter().filter(later).collect();
            if pending.is_empty() {
                continue;
            }
            while let Some(block) = pending.pop() {
                if nests[block.index()].last() != Some(&loops.len()) {
                    nests[block.index()].push(loops.len());
                    pending.extend(predecessors[block.index()].iter().filter(later));
                }
            }
            loops.push(Loop { header, blocks: Vec::new(), is_reducible: true });
        }

        order.sort_by_cached_key(|block| {
            let headers = nests[block.index()].iter().map(|&index| loops[index].header);
            headers.chain([*block]).map(|block| position[block.index()]).collect::<Vec<_>>()
        });
        for &block in &order {
            for &index in &nests[block.index()] {
                let around: &mut Loop = &mut loops[index];
                around.blocks.push(block);
                around.is_reducible &= dominators.dominates(around.header.index(), block.index());
            }
        }
        Self { order, predecessors, dominators, loops, nests }
    }

    /// The reachable blocks, in a reverse post-order that keeps each loop's blocks together.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The blocks with an edge to `block`, each once.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    /// Whether every path to `block` passes `dominator`. A reachable block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.dominators.dominates(dominator.index(), block.index())
    }

    /// The nearest other block that dominates `block`.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.dominators.parent(block.index()).map(Block::new)
    }

    /// Every loop, each before those inside it.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// The loops that hold `block`, outermost first.
    pub fn loops_around(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = &Loop> + ExactSizeIterator {
        self.nests[block.index()].iter().map(|&index| &self.loops[index])
    }

    /// The loop whose header is `block`.
    pub fn loop_at(&self, block: Block) -> Option<&Loop> {
        self.loops_around(block).next_back().filter(|innermost| innermost.header == block)
    }

    /// Whether `block` lies in the loop `around`.
    pub fn contains(&self, around: &Loop, block: Block) -> bool {
        self.loops_around(block).any(|other| other.header == around.header)
    }
}
