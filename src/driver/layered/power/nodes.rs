//! Numbers the nodes of a layer and lists their steps, so that the pass of squaring deals only in
//! numbers and weights.

use crate::backend::{ListOf, Memory};
use crate::driver::Context;
use crate::driver::laws::{SameWeight, repeated_steps};
use crate::error::{Attempt, Error, Halt, Result, Retry};
use crate::rules::{LayeredRules, Receiver};
use crate::state::{AnyState, OwnedVertex, Vertex};
use crate::weight::{Parts, Weight};

/// A step between two nodes.
#[derive(Clone, Copy)]
pub(super) struct Link<W> {
    pub target: usize,
    /// The weight of the move. It is `None` for a link that only carries a leap or a finished
    /// solution on to the next layer, and for a start without a weight.
    pub weight: Option<Parts<W>>,
}

/// A state, whose level is the number of layers until a step lands there; or `None` for the end of a
/// solution.
type PowerNode = Option<OwnedVertex>;

/// The nodes of a layer, numbered in order of arrival.
struct NodeNumbers {
    nodes: ListOf<PowerNode>,
    memory: Memory,
}

impl NodeNumbers {
    fn new(memory: &Memory) -> Self {
        Self { nodes: ListOf::new(memory.open()), memory: memory.open() }
    }

    fn number(&mut self, node: Option<Vertex>) -> Result<usize> {
        let known = self.nodes.items().len();
        let number = self.nodes.place(&node.map(Vertex::owned))?;
        let new = node.filter(|_| number == known);
        self.memory.grow(new.map_or(0, |node| node.state.bytes())).map(|()| number)
    }
}

pub(super) struct LayerNodes<'a, W> {
    rules: &'a dyn LayeredRules<W>,
    own: NodeNumbers,
    next: NodeNumbers,
}

impl<'a, W: Weight> LayerNodes<'a, W> {
    pub fn new(rules: &'a dyn LayeredRules<W>, context: &Context) -> Self {
        Self {
            rules,
            own: NodeNumbers::new(&context.memory),
            next: NodeNumbers::new(&context.memory),
        }
    }

    /// Forgets all nodes, and gives the steps into the first layer.
    #[inline(never)]
    pub fn starts(&mut self) -> Result<Vec<Link<W>>> {
        self.advance();
        let mut links = Vec::new();
        self.rules.starts(&mut |weight, state| {
            let target = self.next.number(Some(Vertex::of(state)));
            let weight = weight.map(Parts::from);
            links.push(target.map(|target| Link { target, weight }));
        });
        links.into_iter().collect()
    }

    /// The steps of a node of `layer`. Their targets are numbered with the layer's own nodes if it
    /// `repeats`, and otherwise with those of the next.
    #[inline(never)]
    pub fn steps(&mut self, layer: usize, node: usize, repeats: bool) -> Attempt<Vec<Link<W>>> {
        let node = self.own.nodes.items()[node].clone();
        let numbers = if repeats { &mut self.own } else { &mut self.next };
        match node.as_ref().map(OwnedVertex::vertex) {
            Some(Vertex { level: 0, state }) => {
                let mut lister = LinkLister { layer, numbers, links: Ok(Vec::new()) };
                self.rules.moves(Vertex { level: layer, state }, &mut lister);
                lister.links
            }
            Some(Vertex { state, .. }) if layer == self.rules.layers() => {
                Err(Error::law(format!("a step to {state:?} leaps past the last layer")).into())
            }
            node => {
                let nearer = node.map(|node| Vertex { level: node.level - 1, ..node });
                Ok(vec![Link { target: numbers.number(nearer)?, weight: None }])
            }
        }
    }

    /// Tests that `node` has the same steps in `layer` as in the `first` layer of its run.
    #[inline(never)]
    pub fn test_repeat(
        &self,
        first: usize,
        layer: usize,
        node: usize,
        is_same: SameWeight<W>,
    ) -> Result<()> {
        match &self.own.nodes.items()[node] {
            Some(node) if node.level == 0 => {
                repeated_steps(self.rules, first, layer, &*node.state, is_same)
            }
            _ => Ok(()),
        }
    }

    /// Goes on to the nodes of the next layer.
    #[inline(never)]
    pub fn advance(&mut self) {
        let empty = NodeNumbers::new(&self.own.memory);
        self.own = std::mem::replace(&mut self.next, empty);
    }
}

/// Lists the moves of a state of `layer` as links.
struct LinkLister<'a, W> {
    layer: usize,
    numbers: &'a mut NodeNumbers,
    links: Attempt<Vec<Link<W>>>,
}

impl<W> Receiver<W> for LinkLister<'_, W> {
    fn add(&mut self, _: Option<&dyn AnyState>, weight: Parts<W>, children: &[Vertex]) {
        let Ok(links) = &mut self.links else { return };
        let child = children.first().copied();
        if child.is_some_and(|child| child.level == self.layer) {
            return self.links = Err(Halt::Retry(Retry::StepWithinLayer));
        }
        let node = child.map(|child| Vertex { level: child.level - self.layer - 1, ..child });
        match self.numbers.number(node) {
            Ok(target) => links.push(Link { target, weight: Some(weight) }),
            Err(error) => self.warn(error),
        }
    }

    fn warn(&mut self, error: Error) {
        self.links = Err(error.into());
    }
}
