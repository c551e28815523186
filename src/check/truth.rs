//! Every solution of a small instance, and whether a run agrees with them.

use std::sync::Arc;

use super::graph::{Graph, GraphMove};
use super::laws::ensure;
use super::{MOVES, same};
use crate::driver::Options;
use crate::error::{Error, Result};
use crate::merge::{Count, Natural};
use crate::query::{AnySolution, Sampler, best, top, value};
use crate::rules::Hypergraph;
use crate::state::{Map, OwnedVertex};
use crate::weight::{Cost, Goal, Objective, Word};

/// How many of the best solutions are compared.
const TOP: usize = 100;

/// The labels with these `numbers`.
fn labels_of<'g>(graph: &'g Graph<Word>, numbers: &[usize]) -> Vec<&'g OwnedVertex> {
    numbers.iter().map(|&number| &graph.labels.items[number]).collect()
}

pub(super) struct Truth<'a> {
    objective: Objective,
    graph: &'a Graph<Word>,
    /// The costs of the solutions with each list of labels.
    costs: Map<Vec<usize>, Vec<Cost>>,
    /// The costs that the goal allows, least first.
    ranked: Vec<Cost>,
    /// The first of the best solutions.
    witness: Option<Vec<usize>>,
}

impl<'a> Truth<'a> {
    pub fn new(graph: &'a Graph<Word>, rules: &dyn Hypergraph<Word>) -> Result<Self> {
        let objective = rules.objective();
        let (mut costs, mut best) = (Map::<_, Vec<Cost>>::default(), (Cost::NEVER, None));
        // The last solution with each list of labels. They come in order, so it is the most alike.
        let mut latest = Map::default();
        graph.enumerate(MOVES, |edges| {
            let (mut labels, mut cost) = (Vec::new(), Cost::ZERO);
            for edge in edges {
                labels.extend(edge.label);
                cost = cost.plus(objective.total(edge.weight));
            }
            if cost < best.0 {
                best = (cost, Some(labels.clone()));
            }
            let earlier = latest.insert(labels.clone(), edges.to_vec());
            ensure!(
                rules.reports_states()
                    || earlier.is_none_or(|earlier| part_at_a_cut(&earlier, edges)),
                "two solutions have the same labels: {:?}; label the moves in which they \
                 differ or, if they are one solution, leave it only one way through the rules",
                labels_of(graph, &labels)
            );
            costs.entry(labels).or_default().push(cost);
            Ok(())
        })?;
        let ranked = rank(&costs);
        Ok(Self { objective, graph, costs, ranked, witness: best.1 })
    }

    /// Compares the answers of a run, which has this `name`.
    pub fn compare<'p>(
        &self,
        name: &str,
        solver: &Arc<dyn Sampler<'p> + 'p>,
        options: &Options<'p>,
    ) -> Result<()> {
        let (objective, true_count) =
            (self.objective, self.costs.values().map(Vec::len).sum::<usize>());
        let count =
            value::merge_roots::<Word, _>(&Count, options, &|job| Ok(solver.counts(job)?.roots))?
                .into_value();
        ensure!(
            count == Natural::from(true_count as u64),
            "{name} counts {count} solutions, and enumeration {true_count}"
        );

        let least = self.ranked.first().copied().unwrap_or(Cost::NEVER);
        let (value, best) =
            (best::solve(&**solver, options)?.finished()?.value, objective.value(least)?);
        let agrees = same(value.map_or(Cost::NEVER, |value| objective.cost(value.word)), least);
        ensure!(agrees, "{name} gives the value {value:?}, and enumeration {best:?}");

        // Tests that a solution has its own value and the `expected` cost, and numbers its labels.
        let rescore = |AnySolution { value, moves }: &AnySolution, expected: Cost| {
            let (numbers, moves) =
                (self.graph.label_numbers(&**moves), Vec::from_iter(moves.iter()));
            let costs = self.costs.get(&numbers).ok_or_else(|| {
                Error::law(format!("{name} gives {moves:?}, which is no solution"))
            })?;
            let right = costs
                .iter()
                .any(|&cost| same(cost, objective.cost(value.word)) && same(cost, expected));
            ensure!(right, "{name} gives {moves:?} the value {value} or the wrong rank");
            Ok(numbers)
        };
        let solutions = best::witness(&**solver, options)?.finished()?.solutions;
        let solutions =
            solutions.iter().map(|own| rescore(own, least)).collect::<Result<Vec<_>>>()?;
        let (first, expected) = (solutions.first(), self.witness.as_ref());
        let rounds = objective.is_float() && objective.goal != Goal::Any && first.is_some();
        ensure!(
            first == expected || rounds,
            "{name} gives the witness {:?}, and enumeration {:?}",
            first.map(|numbers| labels_of(self.graph, numbers)),
            expected.map(|numbers| labels_of(self.graph, numbers))
        );

        // The ranking ends where the values leave the weight type.
        let fitting =
            self.ranked.iter().take(TOP).take_while(|&&cost| objective.value(cost).is_ok());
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
fn part_at_a_cut(one: &[&GraphMove<Word>], other: &[&GraphMove<Word>]) -> bool {
    let parting = one.iter().zip(other).find(|(a, b)| !std::ptr::eq(**a, **b));
    parting.is_some_and(|(a, b)| {
        a.label.is_some() && a.label == b.label && a.children.len() > 1 && a.children != b.children
    })
}

/// The costs that the goal allows, least first.
fn rank(costs: &Map<Vec<usize>, Vec<Cost>>) -> Vec<Cost> {
    let mut ranked: Vec<Cost> =
        costs.values().flatten().copied().filter(|&cost| cost != Cost::NEVER).collect();
    ranked.sort_by(Cost::cmp);
    ranked
}
