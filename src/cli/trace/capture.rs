//! From a plugin's types to plain data.
//!
//! No driver hands out its table, so the values come from the whole hypergraph, solved plainly,
//! and the real run must then agree with them.

use super::model::{self, Axis, Layout, Move, Node, Place, Trace};
use super::{Drawn, STATES};
use crate::check::{Graph, Shape, Skeleton};
use crate::cli::{Plugin, decimal};
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Count, move_value};
use crate::query::Run;
use crate::transition::Goal;
use crate::weight::{Cost, Number};

pub fn trace<'p, P, V>(problem: &P, run: &Run<'p, V>) -> Result<Trace>
where
    P: Plugin,
    V: Shape<Rules = P, Move = P::Move, Weight = P::Weight> + Drawn + 'p,
{
    let (view, goal, decimals) = (run.view, V::GOAL, problem.decimals());
    let layout = view.layout()?;
    let mut wanted = view.wanted();
    // A graph starts from its last root.
    wanted.reverse();
    let graph = Graph::new(&view, &wanted, STATES)?;
    let (mut labels, mut roots) = (Vec::new(), Vec::new());
    for label in &graph.labels.items {
        labels.push(problem.label(label));
    }
    for root in &view.roots() {
        roots.extend(graph.number(root));
    }
    let place = |number: usize| {
        let state = &graph.states[number];
        view.place(state, problem.state_name(&V::key(state.clone())))
    };
    let (states, costs) = nodes(&graph.skeleton, goal, decimals, &labels, &place);
    let (best, solutions) = best(&states, &costs, &roots, goal)?;

    let answer = run.witness()?;
    let mut given = Vec::new();
    for solution in answer.solutions() {
        let mut numbers = Vec::new();
        for label in solution.moves() {
            numbers.push(graph.labels.find(label).unwrap_or(usize::MAX));
        }
        given.push(numbers);
    }
    let same_moves = given == winning_labels(&graph.skeleton, &states, &solutions);
    if !agree(best, answer.value().map_or(Cost::NEVER, |value| goal.cost(value)), same_moves) {
        return Err(Error::law("the run and its trace differ in the best solution; try `check`"));
    }
    let answer = problem.answer(&answer);
    let axes = axes(&layout, P::AXES, &|axis, position| problem.element(axis, position));
    Ok(Trace { problem: P::NAME, goal, answer, layout, axes, states, roots, solutions })
}

/// The axes of a `layout`, with a plugin's `names` and elements.
fn axes(
    layout: &Layout,
    names: &[&'static str],
    element: &dyn Fn(usize, usize) -> Option<String>,
) -> Vec<Axis> {
    let axis = |(axis, length)| Axis {
        elements: (0..length).map(|position| element(axis, position)).collect(),
        name: names.get(axis).copied(),
    };
    layout.lengths(names.len()).into_iter().enumerate().map(axis).collect()
}

/// Each state as it is drawn, and its least cost.
fn nodes<W: Number>(
    graph: &Skeleton<W>,
    goal: Goal,
    decimals: u32,
    labels: &[String],
    place: &dyn Fn(usize) -> Place,
) -> (Vec<Node>, Vec<W::Cost>) {
    let (costs, counts) = (graph.values(&Cheapest(goal)), graph.values(&Count));
    let show = |cost| show::<W>(goal, cost, decimals);
    let mut states = Vec::new();
    for (number, edges) in graph.edges.iter().enumerate() {
        let (mut moves, mut winner) = (Vec::new(), None);
        for edge in edges {
            let cost =
                move_value::<W, _, _, _>(&Cheapest(goal), edge.weight, &edge.children, |&at| {
                    costs.get(at)
                });
            let value = cost.and_then(show);
            if value.is_some() && cost == Some(costs[number]) {
                winner.get_or_insert(moves.len());
            }
            let label = edge.label.map(|label| labels[label].clone());
            let parts = edge.weight.iter().map(|part| decimal(part, decimals));
            let weight = Vec::from_iter(parts).join(" + ");
            moves.push(Move { label, weight, children: edge.children.clone(), value, play: None });
        }
        let (place, count) = (place(number), Some(counts[number].to_string()));
        states.push(Node { place, value: show(costs[number]), count, moves, winner, turn: None });
    }
    (states, costs)
}

/// The least cost of the `roots`, and the states of each witness.
fn best<C: Cost>(
    states: &[Node],
    costs: &[C],
    roots: &[usize],
    goal: Goal,
) -> Result<(C, Vec<Vec<usize>>)> {
    let best = roots.iter().map(|&root| costs[root]).fold(C::NEVER, C::least);
    let solutions = roots
        .iter()
        .filter(|&&root| costs[root] == best && best != C::NEVER)
        .take(if goal == Goal::Any { roots.len() } else { 1 })
        .map(|&root| model::solution(states, root));
    Ok((best, solutions.collect::<Result<_>>()?))
}

/// The labels of each of the `solutions`.
fn winning_labels<W>(
    graph: &Skeleton<W>,
    states: &[Node],
    solutions: &[Vec<usize>],
) -> Vec<Vec<usize>> {
    let mut all = Vec::new();
    for solution in solutions {
        let mut labels = Vec::new();
        for &state in solution {
            labels.extend(states[state].winner.and_then(|winner| graph.edges[state][winner].label));
        }
        all.push(labels);
    }
    all
}

/// Floats are summed in the driver's order, which may change the last digits and so break a tie
/// another way. Whole numbers must match move for move.
fn agree<C: Cost>(drawn: C, run: C, same_moves: bool) -> bool {
    if C::WHOLE || drawn == C::NEVER || run == C::NEVER {
        return drawn == run && same_moves;
    }
    drawn == run || (drawn.real() - run.real()).abs() <= 1e-6 * run.real().abs().max(1.0)
}

fn show<W: Number>(goal: Goal, cost: W::Cost, decimals: u32) -> Option<String> {
    Some(match goal.weight::<W>(cost).transpose()? {
        Ok(_) if goal == Goal::Any => "yes".into(),
        Ok(value) => decimal(value, decimals),
        Err(_) => "overflow".into(),
    })
}
