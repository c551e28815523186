//! A lattice as the layered driver's frontier sees it, for a beam: a layer is an anti-diagonal.

use crate::backend::List;
use crate::driver::layered::Paths;
use crate::error::Attempt;
use crate::rules::{Batch, Consumer, Edge, Hypergraph, LatticeRules};
use crate::state::{AnyState, Vertex};
use crate::transition::Outline;

pub(super) struct Diagonals<'c, W> {
    rules: &'c dyn LatticeRules<W>,
    outline: Outline,
}

impl<'c, W> Diagonals<'c, W> {
    pub fn new(rules: &'c dyn LatticeRules<W>) -> Self {
        Self { rules, outline: rules.outline() }
    }
}

impl<'c, W> Paths<'c, W> for Diagonals<'c, W> {
    fn graph(&self) -> &'c dyn Hypergraph<W> {
        self.rules
    }

    fn last_layer(&self) -> usize {
        self.outline.last()
    }

    fn longest_leap(&self) -> usize {
        self.outline.reach
    }

    fn steps(
        &self,
        level: usize,
        nodes: &dyn List,
        targets: &mut dyn List,
        consumer: &mut dyn Consumer<W>,
    ) -> Attempt<()> {
        let mut edges = Vec::new();
        let mut stops = Vec::new();
        let mut edges_before_stops = Vec::new();
        let mut result = Ok(());
        for (state, from) in nodes.iter().zip(0..) {
            let mut add = |_: Option<&dyn AnyState>, weight, next: &[Vertex]| match next.first() {
                None => {
                    stops.push(Edge { from, leap: 0, weight });
                    edges_before_stops.push(edges.len());
                }
                Some(next) => {
                    edges.push(Edge { from, leap: (next.level - level) as u32, weight });
                    result = result.clone().and_then(|()| targets.push(next.state));
                }
            };
            self.rules.moves(Vertex { level, state }, &mut add);
        }
        result?;
        consumer.consume(Batch {
            edges: &edges,
            targets,
            stops: &stops,
            edges_before_stops: &edges_before_stops,
            labels: None,
            bad_leap: None,
        })?;
        targets.truncate(0);
        Ok(())
    }
}
