//! A layer as the search sees it, and what it asks of the plugin's side.

use std::any::Any;

use smallvec::SmallVec;

use super::sift::Sieve;
use super::survivors::Survivors;
use crate::backend::{Index, Memory};
use crate::driver::{Context, Pace};
use crate::error::Result;
use crate::weight::Cost;

/// A list of states for each of several layers, without their type.
pub(super) type Lists = Box<dyn Any + Send>;

/// What a search needs to know of a problem as a whole.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub layers: usize,
    /// How many layers on a step may land.
    pub reach: usize,
    /// The relative error that rounding may leave in the cost of a solution.
    pub rounding: f64,
}

impl Shape {
    /// `epsilon` is the relative rounding error of adding two weights.
    pub fn new(layers: usize, reach: usize, epsilon: f64) -> Self {
        Self { layers, reach, rounding: (16 + layers.isqrt()) as f64 * epsilon }
    }
}

/// The states of the current layer, of those ahead, and of those that are kept for a chart. Nodes
/// refer to the current layer.
pub(super) trait States<C>: Sync {
    fn shape(&self) -> Shape;

    /// Frees the current layer and those ahead, and opens a list for each of `slots`.
    fn reset(&mut self, slots: usize);

    /// Puts the starts in the current layer.
    fn start(&mut self, here: &mut Arrivals<C>) -> Result<()>;

    /// Empties the current layer, and swaps it with the one in `slot`.
    fn advance(&mut self, slot: usize);

    /// Has `sieve` merge each node with the first of an equal state.
    fn class_by_state(&self, nodes: &mut [Node<C>], sieve: &mut Sieve<C>) -> Result<()>;

    /// Has `sieve` link each node to the first of its class, and returns the most resources of any.
    fn class_by_dominance(&self, nodes: &[Node<C>], sieve: &mut Sieve<C>) -> Result<usize>;

    /// What a state has used, if it has a dominance.
    fn resources(&self, state: usize) -> Option<SmallVec<[i64; 2]>>;

    /// A state of the current layer, as `Debug` prints it.
    fn name(&self, state: usize) -> String;

    /// A cost as the plugin's weights would show it.
    fn show(&self, cost: C) -> String;

    /// Gives each node its own bound.
    fn bound(&self, layer: usize, nodes: &mut [Node<C>]);

    /// Follows the steps out of `nodes`.
    fn expand(&mut self, layer: usize, nodes: &[Node<C>], ahead: &mut Ahead<C>) -> Result<()>;

    /// [`expand`](Self::expand) into new lists, as several threads can at once.
    fn expand_apart(&self, layer: usize, nodes: &[Node<C>], ahead: &mut Ahead<C>) -> Result<Lists>;

    /// Moves the states in `slot` of `lists` to the end of its own. Their nodes are in `arrivals`.
    fn append(&mut self, slot: usize, lists: &mut Lists, arrivals: &mut Arrivals<C>) -> Result<()>;

    /// Keeps the states of `nodes` as one more layer, and enters them in `index`, which has room.
    fn keep(&mut self, nodes: &[Node<C>], index: &mut Index, memory: &mut Memory) -> Result<()>;

    /// Gives each kept state of `layer` its value, from those of later layers.
    fn evaluate(&self, layer: usize, survivors: &mut Survivors<C>, pace: &mut Pace) -> Result<()>;

    /// Gives up the kept states.
    fn take_kept(&mut self) -> Lists;
}

/// A state, and the least cost of reaching it.
#[derive(Clone, Copy)]
pub(super) struct Node<C> {
    /// The state's place in the list of its layer.
    pub state: usize,
    pub cost: C,
    /// The bound on the cost from here on, or `OVERFLOWED` for none. Until it is asked for, the
    /// parent's stands in for it.
    pub rest: C,
}

impl<C: Cost> Node<C> {
    /// No solution through the node costs less.
    #[inline]
    pub fn floor(&self) -> C {
        if self.rest == C::OVERFLOWED { C::OVERFLOWED } else { self.cost.plus(self.rest) }
    }

    /// How a beam ranks the node.
    #[inline]
    fn promise(&self) -> C {
        if self.rest == C::OVERFLOWED { self.cost } else { self.cost.plus(self.rest) }
    }
}

/// The nodes that steps have brought to one layer.
pub(super) struct Arrivals<C> {
    pub nodes: Vec<Node<C>>,
    /// No solution through them costs less.
    pub floor: C,
    /// The account of the nodes, and of the list of their states.
    pub memory: Memory,
    /// What the states own.
    pub heap: Memory,
}

impl<C: Cost> Arrivals<C> {
    pub fn new(context: &Context) -> Self {
        Self {
            nodes: Vec::new(),
            floor: C::NEVER,
            memory: context.memory.open(),
            heap: context.memory.open(),
        }
    }

    /// Keeps the `count` most promising nodes, and returns the others, if there are any.
    #[inline]
    pub fn shorten(&mut self, count: usize) -> Option<impl Iterator<Item = Node<C>>> {
        (self.nodes.len() > count).then(|| {
            self.nodes.select_nth_unstable_by(count, |a, b| a.promise().order(&b.promise()));
            self.nodes.drain(count..)
        })
    }
}

/// Where steps lead: the arrivals of the next layers, in a ring of slots.
pub(super) struct Ahead<'a, C> {
    pub slots: Vec<Arrivals<C>>,
    /// The slot of the next layer.
    pub next: usize,
    /// The least cost of a solution that has ended.
    pub least: C,
    /// The node from which that solution ended, if it is in the current layer.
    pub ended: Option<Node<C>>,
    pub context: &'a Context<'a>,
}

impl<'a, C: Cost> Ahead<'a, C> {
    pub fn new(context: &'a Context<'a>, slots: usize, next: usize) -> Self {
        let slots = (0..slots).map(|_| Arrivals::new(context)).collect();
        Self { slots, next, least: C::NEVER, ended: None, context }
    }

    /// Takes a solution of this `cost`, which ends with a step from `node`.
    #[inline]
    pub fn end(&mut self, node: Node<C>, cost: C) {
        if cost < self.least {
            (self.least, self.ended) = (cost, Some(node));
        }
    }

    /// The slot of the layer that is `leap` on.
    #[inline]
    pub fn slot(&self, leap: usize) -> usize {
        let slot = self.next + leap - 1;
        if slot < self.slots.len() { slot } else { slot - self.slots.len() }
    }
}
