//! Graphs of operations, and the executable copies that streams launch.
//!
//! A graph's nodes run one after another: in the order in which they were added, as far as their
//! dependencies allow. Neither API promises that branches run at the same time.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use parking_lot::MutexGuard;

use super::capture::Captures;
use super::handle::{Object, Table};
use super::operation::Operation;
use super::{Code, Handle, Result, Runtime};

/// Names a graph.
pub type GraphHandle = Handle<Graph>;
/// Names a node.
pub type NodeHandle = Handle<Node>;
/// Names an executable graph.
pub type ExecutableHandle = Handle<Executable>;

/// All graphs, their nodes, and the captures that are building some of them.
#[derive(Default)]
pub struct Graphs {
    graphs: Table<Graph>,
    nodes: Table<Node>,
    executables: Table<Executable>,
    pub(super) captures: Captures,
}

/// A graph that can be changed.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<NodeHandle>,
    /// Whether a node owns it.
    is_child: bool,
}

/// A node of a graph.
#[derive(Clone)]
pub struct Node {
    graph: GraphHandle,
    /// What it does.
    pub content: Content,
    /// The nodes that run before it.
    pub dependencies: Vec<NodeHandle>,
    /// The node that it is a clone of, or null.
    original: NodeHandle,
}

/// What a node does.
#[derive(Clone)]
pub enum Content {
    /// One operation.
    Operation(Operation),
    /// A whole graph. A node takes a copy of the graph that it is given.
    Child(GraphHandle),
}

/// A graph as it was when it was instantiated.
pub struct Executable {
    /// The graph's nodes in the order in which they run, which `operations` has too.
    nodes: Vec<NodeHandle>,
    /// The dependencies of each, as places in that order.
    topology: Vec<BTreeSet<usize>>,
    operations: Arc<[Operation]>,
}

impl Object for Graph {
    const UNKNOWN: Code = Code::InvalidValue;
}

impl Object for Node {
    const UNKNOWN: Code = Code::InvalidValue;
}

impl Object for Executable {
    const UNKNOWN: Code = Code::InvalidValue;
}

/// Why an executable graph cannot take on another graph's parameters.
pub enum Mismatch {
    /// The nodes or edges differ.
    Topology,
    /// This node is of another kind.
    Kind(NodeHandle),
}

impl Runtime {
    /// All graphs.
    pub fn graphs(&self) -> MutexGuard<'_, Graphs> {
        self.graphs.lock()
    }
}

impl Graphs {
    /// Makes an empty graph.
    pub fn create(&mut self) -> GraphHandle {
        self.graphs.add(Graph::default())
    }

    /// Ends a graph and its nodes.
    pub fn destroy(&mut self, graph: GraphHandle) -> Result {
        Code::InvalidValue.unless(!self.graphs.get(graph)?.is_child)?;
        Code::IllegalState.unless(!self.captures.is_building(graph))?;
        self.remove_graph(graph)
    }

    fn remove_graph(&mut self, graph: GraphHandle) -> Result {
        self.graphs.remove(graph)?.nodes.into_iter().try_for_each(|node| self.remove_node(node))
    }

    fn remove_node(&mut self, node: NodeHandle) -> Result {
        match self.nodes.remove(node)?.content {
            Content::Child(child) => self.remove_graph(child),
            Content::Operation(_) => Ok(()),
        }
    }

    /// Copies a graph.
    pub fn duplicate(&mut self, graph: GraphHandle) -> Result<GraphHandle> {
        let originals = self.nodes_of(graph)?.to_vec();
        let copies: BTreeMap<_, _> =
            originals.iter().map(|&node| (node, Handle::fresh())).collect();
        let nodes = originals.iter().map(|node| copies[node]).collect();
        let graph = self.graphs.add(Graph { nodes, is_child: false });
        for original in originals {
            let node = self.node(original)?.clone();
            let dependencies = node.dependencies.iter().map(|node| copies[node]).collect();
            let content = self.adopt(node.content)?;
            self.nodes.put(copies[&original], Node { graph, content, dependencies, original });
        }
        Ok(graph)
    }

    fn adopt(&mut self, content: Content) -> Result<Content> {
        let Content::Child(graph) = content else { return Ok(content) };
        let child = self.duplicate(graph)?;
        self.graphs.get_mut(child)?.is_child = true;
        Ok(Content::Child(child))
    }

    /// The node of a copied graph that was made from `original`.
    pub fn copy_of(&self, original: NodeHandle, graph: GraphHandle) -> Result<NodeHandle> {
        self.node(original)?;
        let copies = self.select(graph, |node| node.original == original)?;
        copies.first().copied().ok_or(Code::InvalidValue.into())
    }

    /// A node.
    pub fn node(&self, node: NodeHandle) -> Result<&Node> {
        self.nodes.get(node)
    }

    /// A graph's nodes, in the order in which they were added.
    pub fn nodes_of(&self, graph: GraphHandle) -> Result<&[NodeHandle]> {
        Ok(&self.graphs.get(graph)?.nodes)
    }

    /// The nodes of a graph that depend on none.
    pub fn roots(&self, graph: GraphHandle) -> Result<Vec<NodeHandle>> {
        self.select(graph, |node| node.dependencies.is_empty())
    }

    fn select(&self, graph: GraphHandle, test: impl Fn(&Node) -> bool) -> Result<Vec<NodeHandle>> {
        let nodes = self.nodes_of(graph)?.iter().copied();
        Ok(nodes.filter(|&node| self.node(node).is_ok_and(&test)).collect())
    }

    /// The nodes that depend on a node.
    pub fn dependents(&self, node: NodeHandle) -> Result<Vec<NodeHandle>> {
        self.select(self.node(node)?.graph, |other| other.dependencies.contains(&node))
    }

    /// Each dependency of a graph, as the earlier and the later node.
    pub fn edges(&self, graph: GraphHandle) -> Result<Vec<(NodeHandle, NodeHandle)>> {
        let mut edges = Vec::new();
        for &later in self.nodes_of(graph)? {
            edges.extend(self.node(later)?.dependencies.iter().map(|&earlier| (earlier, later)));
        }
        Ok(edges)
    }

    /// Fails unless `nodes` are different nodes of `graph`.
    pub(super) fn check_members(&self, graph: GraphHandle, nodes: &[NodeHandle]) -> Result {
        self.graphs.get(graph)?;
        Code::InvalidValue.unless(BTreeSet::from_iter(nodes).len() == nodes.len())?;
        nodes
            .iter()
            .try_for_each(|&node| Code::InvalidValue.unless(self.node(node)?.graph == graph))
    }

    /// Adds a node.
    pub fn add(
        &mut self,
        graph: GraphHandle,
        dependencies: Vec<NodeHandle>,
        content: Content,
    ) -> Result<NodeHandle> {
        self.check_members(graph, &dependencies)?;
        let content = self.adopt(content)?;
        let node = self.nodes.add(Node { graph, content, dependencies, original: Handle::NULL });
        self.graphs.get_mut(graph)?.nodes.push(node);
        Ok(node)
    }

    /// Removes a node and its edges.
    pub fn destroy_node(&mut self, node: NodeHandle) -> Result {
        for dependent in self.dependents(node)? {
            self.nodes.get_mut(dependent)?.dependencies.retain(|&other| other != node);
        }
        self.graphs.get_mut(self.nodes.get(node)?.graph)?.nodes.retain(|&other| other != node);
        self.remove_node(node)
    }

    /// Adds a dependency that is not there, or removes one that is.
    pub fn set_edge(
        &mut self,
        graph: GraphHandle,
        (earlier, later): (NodeHandle, NodeHandle),
        is_present: bool,
    ) -> Result {
        self.check_members(graph, &[earlier, later])?;
        let dependencies = &mut self.nodes.get_mut(later)?.dependencies;
        Code::InvalidValue.unless(dependencies.contains(&earlier) != is_present)?;
        match is_present {
            true => dependencies.push(earlier),
            false => dependencies.retain(|&other| other != earlier),
        }
        Ok(())
    }

    /// The operation of a node that is not a child graph.
    pub fn operation(&self, node: NodeHandle) -> Result<Operation> {
        match &self.node(node)?.content {
            Content::Operation(operation) => Ok(operation.clone()),
            Content::Child(_) => Err(Code::InvalidValue.into()),
        }
    }

    /// Gives a node another operation of the same kind.
    pub fn replace(&mut self, node: NodeHandle, operation: Operation) -> Result {
        Code::InvalidValue.unless(is_same_kind(&self.operation(node)?, &operation))?;
        self.nodes.get_mut(node)?.content = Content::Operation(operation);
        Ok(())
    }

    /// Makes an executable copy of a graph.
    pub fn instantiate(&mut self, graph: GraphHandle) -> Result<ExecutableHandle> {
        let executable = self.schedule(graph)?;
        Ok(self.executables.add(executable))
    }

    /// The operation that runs a graph as it is now.
    pub fn snapshot(&self, graph: GraphHandle) -> Result<Operation> {
        Ok(Operation::Graph(self.schedule(graph)?.operations))
    }

    fn schedule(&self, graph: GraphHandle) -> Result<Executable> {
        let nodes = self.running_order(graph)?;
        let places: BTreeMap<_, _> = nodes.iter().zip(0..).collect();
        let (mut topology, mut operations) = (Vec::new(), Vec::new());
        for &node in &nodes {
            let Node { content, dependencies, .. } = self.node(node)?;
            topology.push(dependencies.iter().map(|earlier| places[earlier]).collect());
            operations.push(match content {
                Content::Operation(operation) => operation.clone(),
                Content::Child(child) => self.snapshot(*child)?,
            });
        }
        Ok(Executable { nodes, topology, operations: operations.into() })
    }

    fn running_order(&self, graph: GraphHandle) -> Result<Vec<NodeHandle>> {
        let mut waiting = BTreeSet::from_iter(self.edges(graph)?.into_iter().map(|(a, b)| (b, a)));
        let mut dependents = BTreeMap::<_, Vec<_>>::new();
        waiting
            .iter()
            .for_each(|&(later, earlier)| dependents.entry(earlier).or_default().push(later));
        let mut ready = BTreeSet::from_iter(self.roots(graph)?);
        let mut order = Vec::new();
        while let Some(node) = ready.pop_first() {
            order.push(node);
            for later in dependents.remove(&node).unwrap_or_default() {
                waiting.remove(&(later, node));
                if waiting.range((later, Handle::NULL)..).next().is_none_or(|it| it.0 != later) {
                    ready.insert(later);
                }
            }
        }
        match waiting.is_empty() {
            true => Ok(order),
            false => Err(Code::InvalidValue.because("the graph's dependencies form a cycle")),
        }
    }

    /// Ends an executable graph. Its launches go on.
    pub fn destroy_executable(&mut self, executable: ExecutableHandle) -> Result {
        self.executables.remove(executable).map(drop)
    }

    /// The operation that runs an executable graph.
    pub fn launch(&self, executable: ExecutableHandle) -> Result<Operation> {
        Ok(Operation::Graph(self.executables.get(executable)?.operations.clone()))
    }

    /// Gives a node of an executable graph another operation of the same kind, for later launches.
    pub fn replace_in(
        &mut self,
        executable: ExecutableHandle,
        node: NodeHandle,
        operation: Operation,
    ) -> Result {
        let executable = self.executables.get_mut(executable)?;
        let place = executable.nodes.iter().position(|&it| it == node).ok_or(Code::InvalidValue)?;
        Code::InvalidValue.unless(is_same_kind(&executable.operations[place], &operation))?;
        Arc::make_mut(&mut executable.operations)[place] = operation;
        Ok(())
    }

    /// Gives an executable graph the operations of a graph that has the same shape.
    pub fn update(
        &mut self,
        executable: ExecutableHandle,
        graph: GraphHandle,
    ) -> Result<Result<(), Mismatch>> {
        let new = self.schedule(graph)?;
        let old = self.executables.get_mut(executable)?;
        if old.topology != new.topology {
            return Ok(Err(Mismatch::Topology));
        }
        let mut pairs = old.operations.iter().zip(new.operations.iter());
        if let Some(place) = pairs.position(|(old, new)| !is_same_kind(old, new)) {
            return Ok(Err(Mismatch::Kind(new.nodes[place])));
        }
        old.operations = new.operations;
        Ok(Ok(()))
    }
}

fn is_same_kind(a: &Operation, b: &Operation) -> bool {
    mem::discriminant(a) == mem::discriminant(b)
}
