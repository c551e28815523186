//! Every solution of a small instance, and whether a run agrees with them.

use std::fmt::Debug;

use super::graph::{Edge, Names, Skeleton};
use super::laws::ensure;
use super::{MOVES, same};
use crate::backend::{Backend, Map};
use crate::driver::{Driver, Key};
use crate::error::{Error, Result};
use crate::merge::{Count, Natural};
use crate::query::{Run, Solution};
use crate::state::State;
use crate::transition::{Goal, Problem};
use crate::weight::{Cost, Number};

/// How many of the best solutions are compared.
const TOP: usize = 100;

/// The labels of a problem, by their numbers.
pub(super) trait Labels {
    fn show(&self, numbers: &[usize]) -> Box<dyn Debug>;
}

impl<M: State> Labels for Names<M> {
    fn show(&self, numbers: &[usize]) -> Box<dyn Debug> {
        let mut labels = Vec::new();
        for &number in numbers {
            labels.push(self.items[number].clone());
        }
        Box::new(labels)
    }
}

/// A solution that a run gives.
pub(super) struct Given<W> {
    value: W,
    /// The numbers of its labels; `usize::MAX` for one that no move has.
    numbers: Vec<usize>,
    moves: Box<dyn Debug>,
}

impl<W: Copy> Given<W> {
    fn new<P: Problem<Weight = W>>(solution: &Solution<P>, labels: &Names<P::Move>) -> Self {
        let mut numbers = Vec::new();
        for label in solution.moves() {
            numbers.push(labels.find(label).unwrap_or(usize::MAX));
        }
        Self { value: solution.value(), numbers, moves: Box::new(solution.moves().to_vec()) }
    }
}

/// The queries of a run, whatever its states and labels.
pub(super) trait Subject<W> {
    fn count(&self) -> Result<Natural>;
    fn value(&self) -> Result<Option<W>>;
    fn witness(&self) -> Result<Vec<Given<W>>>;

    /// Visits the best solutions in turn, up to `most`, and says whether there were that many.
    fn top(&self, most: usize, visit: &mut dyn FnMut(Given<W>) -> Result<()>) -> Result<bool>;
}

impl<'p, V, B> Subject<V::Weight> for (&Run<'p, V, B>, &Names<V::Move>)
where
    V: Driver<Weight: Number> + 'p,
    B: Backend<Key<V>> + 'p,
{
    fn count(&self) -> Result<Natural> {
        Ok(self.0.value(&Count)?.into_value())
    }

    fn value(&self) -> Result<Option<V::Weight>> {
        Ok(self.0.solve()?.value())
    }

    fn witness(&self) -> Result<Vec<Given<V::Weight>>> {
        let mut given = Vec::new();
        for solution in self.0.witness()?.solutions() {
            given.push(Given::new(solution, self.1));
        }
        Ok(given)
    }

    fn top(
        &self,
        most: usize,
        visit: &mut dyn FnMut(Given<V::Weight>) -> Result<()>,
    ) -> Result<bool> {
        let mut top = self.0.top()?;
        for _ in 0..most {
            let Some(solution) = top.next() else { return Ok(false) };
            visit(Given::new(&solution?, self.1))?;
        }
        Ok(true)
    }
}

pub(super) struct Truth<'a, W: Number> {
    goal: Goal,
    labels: &'a dyn Labels,
    /// The costs of the solutions with each list of labels.
    costs: Map<Vec<usize>, Vec<W::Cost>>,
    /// The costs that the goal allows, least first.
    ranked: Vec<W::Cost>,
    /// The first of the best solutions.
    witness: Option<Vec<usize>>,
}

impl<'a, W: Number<Cost = C>, C: Cost> Truth<'a, W> {
    pub fn new(graph: &Skeleton<W>, goal: Goal, names: &'a dyn Labels) -> Result<Self> {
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
                names.show(&labels)
            );
            costs.entry(labels).or_default().push(cost);
            Ok(())
        })?;
        let ranked = rank(&costs);
        Ok(Self { goal, labels: names, costs, ranked, witness: best.1 })
    }

    pub fn compare(&self, name: &str, run: &dyn Subject<W>) -> Result<()> {
        let (goal, count, true_count) =
            (self.goal, run.count()?, self.costs.values().map(Vec::len).sum::<usize>());
        ensure!(
            count == Natural::from(true_count as u64),
            "{name} counts {count} solutions, and enumeration {true_count}"
        );

        let least = self.ranked.first().copied().unwrap_or(C::NEVER);
        let (value, best) = (run.value()?, goal.weight::<W>(least)?);
        let agrees = same(value.map_or(C::NEVER, |value| goal.cost(value)), least);
        ensure!(agrees, "{name} gives the value {value:?}, and enumeration {best:?}");

        let rescore = |Given { value, numbers, moves }: &Given<W>, expected: C| {
            let costs = self.costs.get(numbers).ok_or_else(|| {
                Error::law(format!("{name} gives {moves:?}, which is no solution"))
            })?;
            let right =
                costs.iter().any(|&cost| same(cost, goal.cost(*value)) && same(cost, expected));
            ensure!(right, "{name} gives {moves:?} the value {value} or the wrong rank");
            Ok(())
        };
        let solutions = run.witness()?;
        for solution in &solutions {
            rescore(solution, least)?;
        }
        let (first, expected) = (solutions.first(), self.witness.as_ref());
        let rounds = !C::WHOLE && goal != Goal::Any && first.is_some();
        ensure!(
            first.map(|first| &first.numbers) == expected || rounds,
            "{name} gives the witness {:?}, and enumeration {:?}",
            first.map(|first| &first.moves),
            expected.map(|numbers| self.labels.show(numbers))
        );

        // The ranking ends where the values leave the weight type.
        let fitting =
            self.ranked.iter().take(TOP).take_while(|&&cost| goal.weight::<W>(cost).is_ok());
        let (mut seen, mut rank) = (Map::<_, usize>::default(), 0);
        let enough = run.top(fitting.count(), &mut |solution| {
            rescore(&solution, self.ranked[rank])?;
            let (most, times) =
                (self.costs[&solution.numbers].len(), seen.entry(solution.numbers).or_default());
            (rank, *times) = (rank + 1, *times + 1);
            ensure!(*times <= most, "{name} ranks {:?} too often", solution.moves);
            Ok(())
        })?;
        ensure!(enough, "{name} ranks too few solutions");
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
