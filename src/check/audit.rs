//! What each shape promises beyond its moves: spaces, weight ranges, structure, bounds and dominance.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::graph::Graph;
use super::laws::{self, ensure};
use super::{no_worse, structure};
use crate::backend::{Backend, Map};
use crate::driver::laws::repeated_steps;
use crate::driver::{Driver, Key, Memo, Tabulated};
use crate::error::Result;
use crate::merge::Cheapest;
use crate::space::{Private, Space};
use crate::transition::{
    Block, Coordinates, GridState, Interval, Lattice, Layered, Layers, Node, Nodes, PointOf,
    Sealed, Sink, Span, Spans, Split, Splits, Transition, forms_of, repeats_of, steps_of,
};
use crate::weight::{Cost, Number, Parts};

/// The most pairs of states that are compared for dominance in one class.
const PAIRS: usize = 1 << 22;

/// The checks that depend on a problem's shape.
pub trait Audit: Driver {
    /// Whether the driver can recompute from checkpoints.
    const CHECKPOINTS: bool = false;

    /// Checks the promises of the plugin, and a table of `backend` on the plugin's states.
    fn audit(self, graph: &Graph<Self>, backend: &impl Backend<Key<Self>>) -> Result<()>
    where
        Self::Weight: Number;
}

impl<P: Transition> Audit for Memo<'_, P> {
    fn audit(self, graph: &Graph<Self>, backend: &impl Backend<P::State>) -> Result<()> {
        storage(self.0, &graph.states, backend)
    }
}

impl<P: Transition> Audit for Tabulated<'_, P> {
    fn audit(self, graph: &Graph<Self>, backend: &impl Backend<P::State>) -> Result<()> {
        storage(self.0, &graph.states, backend)
    }
}

/// Checks the space of a plain hypergraph, and a table of `backend`, on its reachable `states`.
pub fn storage<P: Transition>(
    problem: &P,
    states: &[P::State],
    backend: &impl Backend<P::State>,
) -> Result<()> {
    laws::space("the space", problem.space(), states.iter())?;
    laws::table(backend, problem.space(), &Vec::from_iter(states))
}

impl<P: Interval> Audit for Spans<'_, P> {
    fn audit(self, graph: &Graph<Self>, backend: &impl Backend<Span<P::Kind>>) -> Result<()>
    where
        P::Weight: Number,
    {
        laws::space(
            "the space of kinds",
            Some(self.0.kinds()),
            graph.states.iter().map(|span| &span.kind),
        )?;
        for &span in &graph.states {
            let mut ranges = Ranges { state: &span, context: self.0.length(), result: Ok(()) };
            self.0.splits(&mut ranges);
            ranges.result?;
        }
        let proper = graph
            .states
            .iter()
            .filter(|span| span.start <= span.end && span.end <= self.0.length());
        laws::table(backend, self.space(), &Vec::from_iter(proper))
    }
}

impl<P: Lattice> Audit for Nodes<'_, P> {
    const CHECKPOINTS: bool = true;

    fn audit(self, graph: &Graph<Self>, backend: &impl Backend<Node>) -> Result<()>
    where
        P::Weight: Number,
    {
        if let Some(bound) = self.0.step_bound() {
            let moves = graph.states.iter().zip(&graph.skeleton.edges);
            for (node, edges) in moves.filter(|(node, _)| node.is_stated()) {
                for step in edges.iter().filter(|edge| !edge.children.is_empty()) {
                    ensure!(
                        P::GOAL.cost(bound) <= P::GOAL.total(step.weight),
                        "a step from {node:?} has a better weight than the `step_bound` of {bound:?}"
                    );
                }
            }
        }
        storage(&self, &graph.states, backend)
    }
}

impl<P: Layered> Audit for Layers<'_, P> {
    const CHECKPOINTS: bool = true;

    fn audit(self, graph: &Graph<Self>, backend: &impl Backend<P::State>) -> Result<()>
    where
        P::Weight: Number,
    {
        let (problem, costs) = (self.0, graph.skeleton.values(&Cheapest(P::GOAL)));
        let (mut layers, runs) = (Vec::new(), repeats_of(problem)?);
        for (layer, _) in &graph.states {
            layers.push(*layer);
        }
        for (layer, numbers) in by_layer(&layers, problem.layers()) {
            let (mut states, mut solved) = (Vec::new(), Vec::new());
            for number in numbers {
                states.push(&graph.states[number].1);
                solved.push((&graph.states[number].1, costs[number]));
            }
            laws::space(
                &format!("the space of layer {layer}"),
                problem.space(layer),
                states.iter().copied(),
            )?;
            laws::table(backend, problem.space(layer), &states)?;
            for &state in states.iter().filter(|_| layer < problem.layers()) {
                let reachable = |state: &P::State| graph.number(&(layer, state.clone())).is_some();
                let ranges = Ranges { state, context: (layer, reachable), result: Ok(()) };
                steps_of(problem, layer, std::slice::from_ref(state), ranges).result?;
            }
            let (space, mut result) = (problem.space(layer), Ok(()));
            let range = space.and_then(|space| space.coordinates(0, Private(())));
            let positions = Vec::from_iter(range.unwrap_or_default().take(PAIRS));
            forms_of(problem, layer, &mut |form| {
                result =
                    result.clone().and_then(|()| structure::form(P::GOAL, layer, &positions, form));
            });
            result?;
            pruning(problem, layer, &solved)?;
            if let Some(run) = runs.iter().find(|run| run.contains(&layer)) {
                for state in states {
                    repeated_steps(problem, [run.start, layer], state, &|a, b| a == b)?;
                }
            }
        }
        Ok(())
    }
}

/// Each of `layers` up to the `last`, in order, with the places that hold it.
fn by_layer(layers: &[usize], last: usize) -> Vec<(usize, Vec<usize>)> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (place, &layer) in layers.iter().enumerate().filter(|&(_, &layer)| layer <= last) {
        places.entry(layer).or_default().push(place);
    }
    places.into_iter().collect()
}

/// Checks bounds and dominance against the true cost from each state of a layer.
fn pruning<P: Layered<Weight: Number<Cost = C>>, C: Cost>(
    problem: &P,
    layer: usize,
    solved: &[(&P::State, C)],
) -> Result<()> {
    let show = |cost| P::GOAL.show::<P::Weight>(cost);
    let mut classes = Map::<_, Vec<_>>::default();
    for &(state, cost) in solved {
        if let Some(bound) = problem.bound(layer, state) {
            let holds = no_worse(P::GOAL.cost(bound), cost);
            ensure!(
                holds,
                "the bound {bound} of {state:?} in layer {layer} is too tight: the state leads to {}",
                show(cost)
            );
        }
        if let Some(dominance) = problem.dominance(state) {
            classes.entry(dominance.class).or_default().push((state, cost, dominance.used));
        }
    }
    for class in classes.values() {
        let pairs = class.iter().flat_map(|a| class.iter().map(move |b| (a, b)));
        for ((a, a_cost, a_used), (b, b_cost, b_used)) in pairs.take(PAIRS) {
            ensure!(
                a_used.len() == b_used.len(),
                "{a:?} and {b:?} share a class, but not a number of resources"
            );
            let dominates = a_used.iter().zip(b_used).all(|(a, b)| a <= b);
            ensure!(
                !dominates || no_worse(*a_cost, *b_cost),
                "the dominance of {a:?} over {b:?} in layer {layer} is false: the first leads to {}, the second to {}",
                show(*a_cost),
                show(*b_cost)
            );
        }
    }
    Ok(())
}

/// Checks the varying weights of one state.
struct Ranges<'s, S, C> {
    state: &'s S,
    context: C,
    result: Result<()>,
}

impl<S, C> Sealed for Ranges<'_, S, C> {}

/// Checks a run of weights against its range, and against the run of the `following` state.
fn check_weights<W: Number>(
    place: impl Fn() -> String,
    range: &RangeInclusive<W>,
    mut weights: impl Iterator<Item = W>,
    following: Option<impl Iterator<Item = W>>,
) -> Result<()> {
    let first = weights.next();
    ensure!(
        first.is_some_and(|weight| range.contains(&weight)),
        "the weight {first:?} at {} is outside its declared range {range:?}",
        place()
    );
    if let Some(own) = following.and_then(|mut weights| weights.next()) {
        let second = weights.next();
        ensure!(
            second == Some(own),
            "the weights from {} go on with {second:?}, but the next state's begin with {own}",
            place()
        );
    }
    Ok(())
}

impl<P, F> Sink<P> for Ranges<'_, P::State, (usize, F)>
where
    P: Layered<Weight: Number>,
    F: Fn(&P::State) -> bool,
{
    fn step(&mut self, _: Option<P::Move>, _: Parts<P::Weight>, _: Option<(usize, P::State)>) {}

    fn inspect<I: Iterator<Item = P::Weight>>(
        &mut self,
        block: &Block<PointOf<P::State>>,
        state: P::State,
        range: &RangeInclusive<P::Weight>,
        weights: impl Fn(P::State) -> I,
    ) where
        P::State: GridState,
    {
        let (mut point, (layer, reachable)) = (state.point(), &self.context);
        point.as_mut().last_mut().into_iter().for_each(|last| *last += 1);
        let next = Some(P::State::at(point)).filter(|next| {
            next.point().as_ref() == point.as_ref() && block.contains(&point) && reachable(next)
        });
        if self.result.is_ok() {
            let place = || format!("{state:?} in layer {layer}");
            self.result = check_weights(place, range, weights(state), next.map(&weights));
        }
    }
}

impl<P: Interval<Weight: Number>> Splits<P> for Ranges<'_, Span<P::Kind>, usize> {
    fn by_span<L>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        let (Span { kind, start, end }, length) = (*self.state, self.context);
        if self.result.is_ok() && split.monge && (kind, start, end) == (split.parent, 0, length) {
            let shortest = split.shortest_left + split.gap + split.shortest_right;
            self.result = structure::knuth(P::GOAL, length, shortest, &weight);
        }
    }

    fn weighted<L>(
        &mut self,
        _: Split<P::Kind>,
        _: impl Fn(usize, usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
    }

    fn varying<I: Iterator<Item = P::Weight>, L>(
        &mut self,
        split: Split<P::Kind>,
        range: RangeInclusive<P::Weight>,
        weights: impl Fn(usize, usize, usize) -> I,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        let (span @ Span { kind, start, end }, length) = (*self.state, self.context);
        if self.result.is_ok() && kind == split.parent {
            self.result = split.cuts(start, end).try_for_each(|cut| {
                let following = (end < length).then(|| weights(start, cut, end + 1));
                check_weights(
                    || format!("the cut of {span:?} at {cut}"),
                    &range,
                    weights(start, cut, end),
                    following,
                )
            });
        }
    }
}
