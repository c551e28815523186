//! What each shape promises beyond its moves: spaces, weight ranges, structure, bounds and dominance.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::graph::Graph;
use super::laws::{self, ensure};
use super::{no_worse, structure};
use crate::backend::{Memory, Store};
use crate::driver::laws::repeated_steps;
use crate::driver::{Shaped, repeats_of};
use crate::error::Result;
use crate::merge::Cheapest;
use crate::rules::{Classes, Hypergraph, IntervalRules, LatticeRules, LayeredRules};
use crate::state::{AnyState, Vertex};
use crate::transition::{BlockForm, BlockWeights, Form, Span, SplitCall, SplitForm, SplitWeights};
use crate::weight::{Cost, Objective, WeightRows, Word};

/// The most pairs of states that are compared for dominance in one class.
const PAIRS: usize = 1 << 22;

/// Checks the promises of a plugin, and a table of a user's backend on the plugin's states.
pub(super) fn audit(rules: Shaped<Word>, graph: &Graph<Word>, store: &Store) -> Result<()> {
    let mut states = Vec::from_iter(graph.vertices().map(|vertex| vertex.state));
    match rules {
        Shaped::Layered(rules) => return layers(rules, graph, store),
        Shaped::Interval(rules) => {
            let kinds = Vec::from_iter(states.iter().map(|&span| rules.kind(span)));
            laws::space("the space of kinds", Some(&*rules.kinds()), &kinds)?;
            // A span that is not in the sequence breaks a law that the drivers test.
            states.retain(|&span| rules.index(span).is_some());
            states.iter().try_for_each(|&span| splits(rules, span))?;
        }
        Shaped::Lattice(rules) => step_bound(rules, graph)?,
        Shaped::General(_) => {}
    }
    storage("the space", rules.graph(), 0, &states, store)
}

/// Checks the space of a `level`, which has this `name`, and a table of a user's backend, on the
/// reachable `states` there.
pub(super) fn storage<W>(
    name: &str,
    graph: &dyn Hypergraph<W>,
    level: usize,
    states: &[&dyn AnyState],
    store: &Store,
) -> Result<()> {
    let space = graph.space(level);
    laws::space(name, space.as_deref(), states)?;
    match store {
        Store::Own(backend) => laws::table(&**backend, space, states),
        Store::Shipped(_) => Ok(()),
    }
}

fn step_bound(rules: &dyn LatticeRules<Word>, graph: &Graph<Word>) -> Result<()> {
    let (objective, Some(bound)) = (rules.objective(), rules.step_bound()) else { return Ok(()) };
    let bound = objective.scalar(bound);
    for (node, edges) in
        graph.vertices().zip(&graph.edges).filter(|(node, _)| rules.is_stated(*node))
    {
        for step in edges.iter().filter(|edge| !edge.children.is_empty()) {
            ensure!(
                objective.cost(bound.word) <= objective.total(step.weight),
                "a step from {:?} has a better weight than the `step_bound` of {bound:?}",
                node.state
            );
        }
    }
    Ok(())
}

/// Checks what the splits of one `span` declare.
fn splits(rules: &dyn IntervalRules<Word>, span: &dyn AnyState) -> Result<()> {
    let (length, Some(Span { kind, start, end })) = (rules.length(), rules.index(span)) else {
        return Ok(());
    };
    let check = |SplitForm { split, weights }: SplitForm<usize, Word>| match weights {
        _ if kind != split.parent => Ok(()),
        SplitWeights::BySpan(weight) if split.monge && (start, end) == (0, length) => {
            let shortest = split.shortest_left + split.gap + split.shortest_right;
            structure::knuth(rules.objective(), length, shortest, weight)
        }
        SplitWeights::ByCut { range: Some(range), rows } => {
            split.cuts(start, end).try_for_each(|cut| {
                let row = &|skipped, row: &mut [Word]| {
                    rows(start, &[cut], end + skipped, &mut WeightRows::Buffer(row))
                };
                varying(
                    rules.objective(),
                    &format_args!("the cut of {span:?} at {cut}"),
                    range,
                    end < length,
                    row,
                )
            })
        }
        _ => Ok(()),
    };
    let mut result = Ok(());
    rules.splits(&mut |_, form| {
        if let SplitCall::Split(form) = form {
            result = result.clone().and_then(|()| check(form));
        }
    })?;
    result
}

fn layers(rules: &dyn LayeredRules<Word>, graph: &Graph<Word>, store: &Store) -> Result<()> {
    let (objective, runs) = (rules.objective(), repeats_of(rules)?);
    let scalar = |weight: Word| objective.scalar(weight);
    let mut layers = BTreeMap::<usize, (Vec<_>, Vec<_>)>::new();
    for (vertex, cost) in graph.vertices().zip(graph.values(&Cheapest(objective))) {
        layers.entry(vertex.level).or_default().extend([(vertex.state, cost)]);
    }
    for (&layer, (states, costs)) in layers.range(..=rules.layers()) {
        storage(&format!("the space of layer {layer}"), rules, layer, states, store)?;
        let positions = rules.sides(layer).first().cloned().unwrap_or_default();
        rules.try_forms(layer, |_, form| match form {
            Form::Block(form) => {
                states.iter().try_for_each(|&state| block(objective, form, layer, state, graph))
            }
            form => structure::form(objective, layer, positions.clone(), form),
        })?;
        pruning(rules, layer, states, costs)?;
        if let Some(run) = runs.iter().find(|run| run.contains(&layer)) {
            for &state in states {
                repeated_steps(rules, run.start, layer, state, &|a, b| {
                    a.map(scalar) == b.map(scalar)
                })?;
            }
        }
    }
    Ok(())
}

/// Checks the varying weights that a block has from one `state` on.
fn block(
    objective: Objective,
    block: &BlockForm<Word>,
    layer: usize,
    state: &dyn AnyState,
    graph: &Graph<Word>,
) -> Result<()> {
    let BlockWeights::Varying { range, row } = block.weights else { return Ok(()) };
    let is_covered =
        |point: &[usize]| block.axes.iter().zip(point).all(|(axis, &at)| axis.contains(at));
    let own = (block.coordinates)(state);
    if !is_covered(&own) {
        return Ok(());
    }
    let mut following = own.clone();
    following.last_mut().into_iter().for_each(|last| *last += 1);
    let next = (block.state)(&following);
    let goes_on = is_covered(&following)
        && (block.coordinates)(&*next) == following
        && graph.states.find(Vertex { level: layer, state: &*next }).is_some();
    let row = &|skipped: usize, weights: &mut [Word]| {
        row([&own, &following][skipped], &mut WeightRows::Buffer(weights))
    };
    varying(objective, &format_args!("{state:?} in layer {layer}"), range, goes_on, row)
}

/// Checks the weight at a `place` against its `range`, and if its row `goes_on`, the weight after it against
/// that of the next place. `row` fills a list from so many places on, and says whether there were enough.
fn varying(
    objective: Objective,
    place: &std::fmt::Arguments,
    range: &RangeInclusive<Word>,
    goes_on: bool,
    row: &dyn Fn(usize, &mut [Word]) -> bool,
) -> Result<()> {
    let nth = |skipped, nth: usize| {
        let mut weights = [Word::default(); 2];
        row(skipped, &mut weights[..=nth]).then(|| objective.scalar(weights[nth]))
    };
    let range = objective.scalar(*range.start())..=objective.scalar(*range.end());
    let first = nth(0, 0);
    ensure!(
        first.is_some_and(|weight| range.contains(&weight)),
        "the weight {first:?} at {place} is outside its declared range {range:?}"
    );
    if let Some(own) = goes_on.then(|| nth(1, 0)).flatten() {
        let second = nth(0, 1);
        ensure!(
            second == Some(own),
            "the weights from {place} go on with {second:?}, but the next state's begin with {own}"
        );
    }
    Ok(())
}

/// Checks bounds and dominance against the true `costs` from the `states` of a layer.
fn pruning(
    rules: &dyn LayeredRules<Word>,
    layer: usize,
    states: &[&dyn AnyState],
    costs: &[Cost],
) -> Result<()> {
    let (objective, mut memory) = (rules.objective(), Memory::with_limit(usize::MAX));
    let show = |place: usize| objective.show(costs[place]);
    let (mut list, mut classes) = (rules.state_list(memory.open()), Classes::default());
    for (place, &state) in states.iter().enumerate() {
        if let Some(bound) = rules.bound(layer, state).map(|bound| objective.scalar(bound)) {
            ensure!(
                no_worse(objective.cost(bound.word), costs[place]),
                "the bound {bound} of {state:?} in layer {layer} is too tight: the state leads to {}",
                show(place)
            );
        }
        list.push(state)?;
    }
    classes.prepare(states.len(), &mut memory)?;
    rules.classify(&*list, &mut classes);
    let mut members = BTreeMap::<u32, Vec<_>>::new();
    for (place, &class) in classes.firsts.iter().enumerate() {
        members
            .entry(class)
            .or_default()
            .extend(rules.resources(states[place]).map(|used| (place, used)));
    }
    for class in members.values() {
        let pairs = class.iter().flat_map(|a| class.iter().map(move |b| (a, b)));
        for (&(a, ref a_used), &(b, ref b_used)) in pairs.take(PAIRS) {
            let (first, second) = (states[a], states[b]);
            ensure!(
                a_used.len() == b_used.len(),
                "{first:?} and {second:?} share a class, but not a number of resources"
            );
            let dominates = a_used.iter().zip(b_used).all(|(a, b)| a <= b);
            ensure!(
                !dominates || no_worse(costs[a], costs[b]),
                "the dominance of {first:?} over {second:?} in layer {layer} is false: the first leads to {}, the second to {}",
                show(a),
                show(b)
            );
        }
    }
    Ok(())
}
