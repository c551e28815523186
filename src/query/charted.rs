//! A problem together with the values of its states.

use std::borrow::Cow;
use std::sync::Arc;

use crate::backend::Vertices;
use crate::driver::{Chart, Context, Solved};
use crate::merge::Merge;
use crate::rules::Hypergraph;
use crate::state::Vertex;

/// What every query that reads a chart begins with.
pub(super) struct Charted<'p, W, M: Merge<W>> {
    pub graph: &'p dyn Hypergraph<W>,
    pub context: Arc<Context<'p>>,
    pub algebra: M,
    pub zero: M::Value,
    pub roots: Vec<M::Value>,
    pub chart: Box<dyn Chart<M::Value> + 'p>,
}

impl<'p, W, M: Merge<W>> Charted<'p, W, M> {
    pub fn new(
        graph: &'p dyn Hypergraph<W>,
        algebra: M,
        Solved { roots, chart }: Solved<'p, M::Value>,
        context: Arc<Context<'p>>,
    ) -> Self {
        let chart = chart.unwrap_or_else(|| Box::new(Empty));
        Self { graph, context, zero: algebra.zero(), algebra, roots, chart }
    }

    /// An empty list for the problem's states.
    pub fn vertices(&self) -> Vertices {
        let memory = &self.context.memory;
        Vertices::new(self.graph.state_list(memory.open()), memory.open())
    }
}

/// The chart of a search that has found no solution.
struct Empty;

impl<V: Clone> Chart<V> for Empty {
    fn value(&self, _: Vertex) -> Option<Cow<'_, V>> {
        None
    }
}
