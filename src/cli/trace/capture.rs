//! From a problem to plain data.
//!
//! No driver hands out its table, so the values come from the whole hypergraph, solved plainly,
//! and the real run must then agree with them.

use super::model::{self, Axis, Layout, Move, Node, Place, Trace};
use super::{STATES, shape};
use crate::check::Graph;
use crate::cli::decimal;
use crate::cli::wording::Wording;
use crate::driver::Options;
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Count, move_value};
use crate::query::Solver;
use crate::query::best::witness;
use crate::transition::Goal;
use crate::weight::{Cost, Number};

pub fn of_problem<'p, W: Number>(
    solver: &dyn Solver<'p, W>,
    words: &dyn Wording<W>,
    options: &Options<'p>,
) -> Result<Trace> {
    let (rules, goal) = (solver.rules(), solver.rules().graph().goal());
    let layout = shape::layout(rules)?;
    let graph = Graph::new(rules.graph(), &shape::unasked(rules), STATES)?;
    let labels = Vec::from_iter(graph.labels.items.iter().map(|label| words.label(&*label.state)));
    let place = |number: usize| {
        let vertex = graph.states.items[number].vertex();
        shape::place(rules, vertex, words.state_name(vertex))
    };
    let (states, costs) = nodes(&graph, goal, words.decimals(), &labels, &place);
    let (best, solutions) = best(&states, &costs, &graph.roots, goal)?;

    let answer = witness(solver, options)?.finished()?;
    let given = answer.solutions.iter().map(|solution| graph.label_numbers(&*solution.moves));
    let same_moves = given.eq(winning_labels(&graph, &states, &solutions));
    if !agree(best, answer.value.map_or(Cost::NEVER, |value| goal.cost(value)), same_moves) {
        return Err(Error::law("the run and its trace differ in the best solution; try `check`"));
    }
    let answer = words.answer(answer).line;
    let axes = axes(&layout, words.axes(), &|axis, position| words.element(axis, position));
    Ok(Trace {
        problem: words.name(),
        goal,
        answer,
        layout,
        axes,
        states,
        roots: graph.roots,
        solutions,
    })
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
    graph: &Graph<W>,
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
    graph: &Graph<W>,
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
