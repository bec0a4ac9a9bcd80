//! Dominators of any rooted graph, by the iteration of Cooper, Harvey and Kennedy.

/// The nodes that `root` reaches, in reverse post-order.
pub(super) fn reverse_post_order(root: usize, successors: &[Vec<usize>]) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::new();
    // Successors are taken last first, so that the first comes first in the result.
    let mut stack = vec![(root, successors[root].iter().rev())];
    seen[root] = true;
    while let Some((node, rest)) = stack.last_mut() {
        match rest.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
            Some(&next) => stack.push((next, successors[next].iter().rev())),
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Which nodes lie on every path from the root to another.
#[derive(Debug)]
pub struct DominatorTree {
    parents: Vec<Option<usize>>,
    /// Each node's subtree, as a range of pre-order numbers. Empty where the root does not reach.
    subtrees: Vec<std::ops::Range<usize>>,
}

impl DominatorTree {
    /// The tree of a graph, given as the successors of each node.
    pub fn new(root: usize, successors: &[Vec<usize>]) -> Self {
        let order = reverse_post_order(root, successors);
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (index, &node) in order.iter().enumerate() {
            successors[node].iter().for_each(|&next| predecessors[next].push(index));
        }

        const UNKNOWN: usize = usize::MAX;
        let mut parent = vec![UNKNOWN; order.len()];
        parent[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in 1..order.len() {
                let known = predecessors[order[index]].iter().filter(|&&p| parent[p] != UNKNOWN);
                let common = known.copied().reduce(|mut a, mut b| {
                    while a != b {
                        (a, b) = (parent[a.max(b)], a.min(b));
                    }
                    a
                });
                let common = common.unwrap_or(UNKNOWN);
                changed |= std::mem::replace(&mut parent[index], common) != common;
            }
        }

        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|index| sizes[parent[index]] += sizes[index]);
        let mut tree =
            Self { parents: vec![None; successors.len()], subtrees: vec![0..0; successors.len()] };
        tree.subtrees[root] = 0..sizes[0];
        let mut next_number = vec![1; order.len()];
        for index in 1..order.len() {
            let start = next_number[parent[index]];
            next_number[parent[index]] += sizes[index];
            next_number[index] = start + 1;
            tree.subtrees[order[index]] = start..start + sizes[index];
            tree.parents[order[index]] = Some(order[parent[index]]);
        }
        tree
    }

    /// The nearest other node that dominates `node`.
    pub fn parent(&self, node: usize) -> Option<usize> {
        self.parents[node]
    }

    /// Whether every path to `node` passes `dominator`. A node that is reached dominates itself.
    pub fn dominates(&self, dominator: usize, node: usize) -> bool {
        let node = &self.subtrees[node];
        !node.is_empty() && self.subtrees[dominator].contains(&node.start)
    }
}
