//! Every solution of a small instance, and whether a run agrees with them.

use std::sync::Arc;

use super::graph::{Edge, Graph};
use super::laws::ensure;
use super::{MOVES, same};
use crate::driver::Options;
use crate::error::{Error, Result};
use crate::merge::{Count, Natural};
use crate::query::{AnySolution, Sampler, best, top, value};
use crate::state::{Map, OwnedVertex};
use crate::transition::Goal;
use crate::weight::{Cost, Number};

/// How many of the best solutions are compared.
const TOP: usize = 100;

/// The labels with these `numbers`.
fn labels_of<'g, W>(graph: &'g Graph<W>, numbers: &[usize]) -> Vec<&'g OwnedVertex> {
    numbers.iter().map(|&number| &graph.labels.items[number]).collect()
}

pub(super) struct Truth<'a, W: Number> {
    goal: Goal,
    graph: &'a Graph<W>,
    /// The costs of the solutions with each list of labels.
    costs: Map<Vec<usize>, Vec<W::Cost>>,
    /// The costs that the goal allows, least first.
    ranked: Vec<W::Cost>,
    /// The first of the best solutions.
    witness: Option<Vec<usize>>,
}

impl<'a, W: Number<Cost = C>, C: Cost> Truth<'a, W> {
    pub fn new(graph: &'a Graph<W>, goal: Goal) -> Result<Self> {
        let (mut costs, mut best) = (Map::<_, Vec<C>>::default(), (C::NEVER, None));
        // The last solution with each list of labels. They come in order, so it is the most alike.
        let mut latest = Map::default();
        graph.enumerate(MOVES, |edges| {
            let (mut labels, mut cost) = (Vec::new(), C::ZERO);
            for edge in edges {
                labels.extend(edge.label);
                cost = cost.plus(goal.total(edge.weight));
            }
            if cost < best.0 {
                best = (cost, Some(labels.clone()));
            }
            let earlier = latest.insert(labels.clone(), edges.to_vec());
            ensure!(
                earlier.is_none_or(|earlier| part_at_a_cut(&earlier, edges)),
                "two solutions have the same labels: {:?}; label the moves in which they \
                 differ or, if they are one solution, leave it only one way through the rules",
                labels_of(graph, &labels)
            );
            costs.entry(labels).or_default().push(cost);
            Ok(())
        })?;
        let ranked = rank(&costs);
        Ok(Self { goal, graph, costs, ranked, witness: best.1 })
    }

    /// Compares the answers of a run, which has this `name`.
    pub fn compare<'p>(
        &self,
        name: &str,
        solver: &Arc<dyn Sampler<'p, W> + 'p>,
        options: &Options<'p>,
    ) -> Result<()> {
        let (goal, true_count) = (self.goal, self.costs.values().map(Vec::len).sum::<usize>());
        let count = value::value::<W, _>(&Count, options, &|job| Ok(solver.counts(job)?.roots))?
            .into_value();
        ensure!(
            count == Natural::from(true_count as u64),
            "{name} counts {count} solutions, and enumeration {true_count}"
        );

        let least = self.ranked.first().copied().unwrap_or(C::NEVER);
        let (value, best) =
            (best::solve(&**solver, options)?.finished()?.value, goal.weight::<W>(least)?);
        let agrees = same(value.map_or(C::NEVER, |value| goal.cost(value)), least);
        ensure!(agrees, "{name} gives the value {value:?}, and enumeration {best:?}");

        // Tests that a solution has its own value and the `expected` cost, and numbers its labels.
        let rescore = |AnySolution { value, moves }: &AnySolution<W>, expected: C| {
            let (numbers, moves) =
                (self.graph.label_numbers(&**moves), Vec::from_iter(moves.iter()));
            let costs = self.costs.get(&numbers).ok_or_else(|| {
                Error::law(format!("{name} gives {moves:?}, which is no solution"))
            })?;
            let right =
                costs.iter().any(|&cost| same(cost, goal.cost(*value)) && same(cost, expected));
            ensure!(right, "{name} gives {moves:?} the value {value} or the wrong rank");
            Ok(numbers)
        };
        let solutions = best::witness(&**solver, options)?.finished()?.solutions;
        let solutions =
            solutions.iter().map(|own| rescore(own, least)).collect::<Result<Vec<_>>>()?;
        let (first, expected) = (solutions.first(), self.witness.as_ref());
        let rounds = !C::WHOLE && goal != Goal::Any && first.is_some();
        ensure!(
            first == expected || rounds,
            "{name} gives the witness {:?}, and enumeration {:?}",
            first.map(|numbers| labels_of(self.graph, numbers)),
            expected.map(|numbers| labels_of(self.graph, numbers))
        );

        // The ranking ends where the values leave the weight type.
        let fitting =
            self.ranked.iter().take(TOP).take_while(|&&cost| goal.weight::<W>(cost).is_ok());
        let (mut seen, mut ranking) =
            (Map::<_, usize>::default(), top::top(solver.clone(), options)?);
        for &cost in fitting {
            let solution = ranking
                .next()
                .ok_or_else(|| Error::law(format!("{name} ranks too few solutions")))?;
            let numbers = rescore(&solution?, cost)?;
            let times = *seen.entry(numbers.clone()).and_modify(|times| *times += 1).or_insert(1);
            let is_allowed = times <= self.costs[&numbers].len();
            ensure!(is_allowed, "{name} ranks {:?} too often", labels_of(self.graph, &numbers));
        }
        Ok(())
    }
}

/// Whether two solutions first differ in where they apply one labelled rule with several children.
fn part_at_a_cut<W>(one: &[&Edge<W>], other: &[&Edge<W>]) -> bool {
    let parting = one.iter().zip(other).find(|(a, b)| !std::ptr::eq(**a, **b));
    parting.is_some_and(|(a, b)| {
        a.label.is_some() && a.label == b.label && a.children.len() > 1 && a.children != b.children
    })
}

/// The costs that the goal allows, least first.
fn rank<C: Cost>(costs: &Map<Vec<usize>, Vec<C>>) -> Vec<C> {
    let mut ranked: Vec<C> =
        costs.values().flatten().copied().filter(|&cost| cost != C::NEVER).collect();
    ranked.sort_by(C::order);
    ranked
}
