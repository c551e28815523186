//! From a problem to plain data.
//!
//! No driver hands out its table, so the values come from the whole hypergraph, solved plainly,
//! and the real run must then agree with them.

use super::model::{self, AxisLabels, Move, Place, Trace, TraceLayout, TracedState};
use super::{STATES, shape};
use crate::check::Graph;
use crate::cli::decimal;
use crate::cli::wording::Captions;
use crate::driver::{Options, Shaped};
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Count, move_value};
use crate::query::Solver;
use crate::query::best::witness;
use crate::weight::{Cost, Goal, Objective, Word};

pub fn of_problem<'p>(
    solver: &dyn Solver<'p>,
    words: &dyn Captions,
    options: &Options<'p>,
) -> Result<Trace> {
    let (rules, objective) = (solver.rules(), solver.rules().graph().objective());
    let layout = shape::layout(rules, words)?;
    let graph = Graph::rooted(rules.graph(), &shape::roots(rules), &shape::unasked(rules), STATES)?;
    let labels = Vec::from_iter(graph.labels.items.iter().map(|label| words.label(&*label.state)));
    let place = |number: usize| shape::place(rules, words, graph.states.items[number].vertex());
    let (states, costs) = nodes(&graph, objective, words.decimals(), &labels, &place);
    // Under `Any` each root has a witness, but the roots of a lattice are the starts of one.
    let witnesses = match (objective.goal, rules) {
        (Goal::Any, Shaped::Interval(_) | Shaped::General(_)) => graph.roots.len(),
        _ => 1,
    };
    let (best, solutions) = best(&states, &costs, &graph.roots, witnesses)?;

    let answer = witness(solver, options)?.finished()?;
    let given = answer.solutions.iter().map(|solution| graph.label_numbers(&*solution.moves));
    let same_moves = given.eq(winning_labels(&graph, &states, &solutions));
    if !agree(
        objective,
        best,
        answer.value.map_or(Cost::NEVER, |value| objective.cost(value.word)),
        same_moves,
    ) {
        return Err(Error::law("the run and its trace differ in the best solution; try `check`"));
    }
    let answer = words.headline(answer);
    let axes = axes(&layout, words.axes(), &|axis, position| words.element(axis, position));
    Ok(Trace {
        problem: words.name(),
        goal: objective.goal,
        answer,
        note: words.trace_note().into(),
        layout,
        axes,
        states,
        roots: graph.roots,
        solutions,
    })
}

/// The axes of a `layout`, with a plugin's `names` and elements.
fn axes(
    layout: &TraceLayout,
    names: &[&'static str],
    element: &dyn Fn(usize, usize) -> Option<String>,
) -> Vec<AxisLabels> {
    let axis = |(axis, length)| AxisLabels {
        elements: (0..length).map(|position| element(axis, position)).collect(),
        name: names.get(axis).copied(),
    };
    layout.lengths(names.len()).into_iter().enumerate().map(axis).collect()
}

/// Each state as it is drawn, and its least cost.
fn nodes(
    graph: &Graph<Word>,
    objective: Objective,
    decimals: u32,
    labels: &[String],
    place: &dyn Fn(usize) -> Place,
) -> (Vec<TracedState>, Vec<Cost>) {
    let (costs, counts) = (graph.values(&Cheapest(objective)), graph.values(&Count));
    let show = |cost| show(objective, cost, decimals);
    let mut states = Vec::new();
    for (number, edges) in graph.edges.iter().enumerate() {
        let (mut moves, mut winner) = (Vec::new(), None);
        for edge in edges {
            let cost = move_value::<Word, _, _, _>(
                &Cheapest(objective),
                edge.weight,
                &edge.children,
                |&at| costs.get(at),
            );
            let value = cost.and_then(show);
            if value.is_some() && cost == Some(costs[number]) {
                winner.get_or_insert(moves.len());
            }
            let label = edge.label.map(|label| labels[label].clone());
            let parts = edge.weight.iter().map(|part| decimal(objective.scalar(part), decimals));
            let weight = Vec::from_iter(parts).join(" + ");
            moves.push(Move { label, weight, children: edge.children.clone(), value, play: None });
        }
        let (place, count) = (place(number), Some(counts[number].to_string()));
        states.push(TracedState {
            place,
            value: show(costs[number]),
            count,
            moves,
            winner,
            turn: None,
        });
    }
    (states, costs)
}

/// The least cost of the `roots`, and the states of the first so many `witnesses` that have it.
fn best(
    states: &[TracedState],
    costs: &[Cost],
    roots: &[usize],
    witnesses: usize,
) -> Result<(Cost, Vec<Vec<usize>>)> {
    let best = roots.iter().map(|&root| costs[root]).fold(Cost::NEVER, Cost::min);
    let solutions = roots
        .iter()
        .filter(|&&root| costs[root] == best && best != Cost::NEVER)
        .take(witnesses)
        .map(|&root| model::solution(states, root));
    Ok((best, solutions.collect::<Result<_>>()?))
}

/// The labels of each of the `solutions`.
fn winning_labels(
    graph: &Graph<Word>,
    states: &[TracedState],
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
fn agree(objective: Objective, drawn: Cost, run: Cost, same_moves: bool) -> bool {
    if !objective.is_float() || drawn == Cost::NEVER || run == Cost::NEVER {
        return drawn == run && same_moves;
    }
    drawn == run || (drawn.real() - run.real()).abs() <= 1e-6 * run.real().abs().max(1.0)
}

fn show(objective: Objective, cost: Cost, decimals: u32) -> Option<String> {
    Some(match objective.value(cost).transpose()? {
        Ok(_) if objective.goal == Goal::Any => "yes".into(),
        Ok(value) => decimal(value, decimals),
        Err(_) => "overflow".into(),
    })
}
