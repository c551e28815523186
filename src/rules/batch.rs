//! The single steps of many states of a layer, as lists. A driver then pays for a virtual call once
//! for a batch, and not once for a step.

use crate::backend::List;
use crate::error::{Attempt, Error};
use crate::state::AnyState;
use crate::transition::Form;
use crate::weight::Parts;

/// Some steps out of a list of states.
pub struct Batch<'a, W> {
    /// The steps that go on, and for each the state that it reaches.
    pub edges: &'a [Edge<W>],
    pub targets: &'a dyn List,
    /// The steps that end a solution.
    pub stops: &'a [Edge<W>],
    /// For each stop, how many of the `edges` the plugin stated before it.
    pub edges_before_stops: &'a [usize],
    /// The labels of the steps, if they were asked for.
    pub labels: Option<Labels<'a>>,
    /// The error for a step that was left out, since it breaks the law of
    /// [`Layered::reach`](crate::Layered::reach).
    pub bad_leap: Option<&'a Error>,
}

/// The labels of a batch.
#[derive(Clone, Copy)]
pub struct Labels<'a> {
    pub list: &'a dyn List,
    /// For each edge and for each stop, the place of its label in `list`, if it has one.
    pub of_edges: &'a [Option<u32>],
    pub of_stops: &'a [Option<u32>],
}

impl<'a> Labels<'a> {
    pub fn of_edge(self, number: usize) -> Option<&'a dyn AnyState> {
        Some(self.list.get(self.of_edges[number]? as usize))
    }

    pub fn of_stop(self, number: usize) -> Option<&'a dyn AnyState> {
        Some(self.list.get(self.of_stops[number]? as usize))
    }
}

/// One step of a batch.
#[derive(Clone, Copy)]
pub struct Edge<W> {
    /// The place in the list of the state that the step leaves.
    pub from: u32,
    /// The layers that it advances, which is 0 for a step within its layer.
    pub leap: u32,
    pub weight: Parts<W>,
}

/// Takes the steps of a list of states. Any closure with the argument of `consume` is one.
pub trait Consumer<W> {
    fn consume(&mut self, batch: Batch<W>) -> Attempt<()>;

    /// Is shown each call of the plugin's, and says whether it has dealt with the call as a whole. If
    /// not, it gets the call's steps.
    fn takes(&mut self, _form: &Form<W>) -> bool {
        false
    }
}

impl<W, F: FnMut(Batch<W>) -> Attempt<()>> Consumer<W> for F {
    fn consume(&mut self, batch: Batch<W>) -> Attempt<()> {
        self(batch)
    }
}
