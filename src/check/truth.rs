//! Every solution of a small instance, and whether a run agrees with them.

use super::graph::{Graph, Map};
use super::laws::ensure;
use super::{MOVES, same};
use crate::backend::Backend;
use crate::driver::{CostOf, Driver, Key};
use crate::error::{Error, Result};
use crate::merge::{Count, Natural};
use crate::query::{Run, Solution};
use crate::state::State;
use crate::transition::Goal;
use crate::weight::{Cost, Number};

/// How many of the best solutions are compared.
const TOP: usize = 100;

pub(super) struct Truth<M, C> {
    costs: Map<Vec<M>, C>,
    /// The costs that the goal allows, least first.
    ranked: Vec<C>,
    /// The first of the best solutions.
    witness: Option<Vec<M>>,
}

impl<M: State, C: Cost> Truth<M, C> {
    pub fn new<V: Driver<Move = M, Weight: Number<Cost = C>>>(graph: &Graph<V>) -> Result<Self> {
        let (mut costs, mut best) = (Map::default(), (C::NEVER, None));
        graph.enumerate(MOVES, |edges| {
            let labels: Vec<M> = edges.iter().filter_map(|edge| edge.label.clone()).collect();
            let cost = edges.iter().map(|edge| V::GOAL.cost(edge.weight)).fold(C::ZERO, C::plus);
            if cost < best.0 {
                best = (cost, Some(labels.clone()));
            }
            ensure!(
                !costs.contains_key(&labels),
                "two solutions have the same labels: {labels:?}; label the moves in which they \
                 differ or, if they are one solution, leave it only one way through the rules"
            );
            costs.insert(labels, cost);
            Ok(())
        })?;
        let mut ranked: Vec<C> = costs.values().copied().filter(|&cost| cost != C::NEVER).collect();
        ranked.sort_by(C::order);
        Ok(Self { costs, ranked, witness: best.1 })
    }

    pub fn compare<'p, V, B>(&self, name: &str, run: &Run<'p, V, B>) -> Result<()>
    where
        V: Driver<Move = M, Weight: Number<Cost = C>> + 'p,
        B: Backend<Key<V>> + 'p,
    {
        let (count, true_count) = (run.value(&Count)?.into_value(), self.costs.len());
        ensure!(
            count == Natural::from(true_count as u64),
            "{name} counts {count} solutions, and enumeration {true_count}"
        );

        let least = self.ranked.first().copied().unwrap_or(C::NEVER);
        let (value, best) = (run.solve()?.value(), V::GOAL.weight::<V::Weight>(least)?);
        let agrees = same(value.map_or(C::NEVER, |value| V::GOAL.cost(value)), least);
        ensure!(agrees, "{name} gives the value {value:?}, and enumeration {best:?}");

        let rescore = |solution: &Solution<V::Rules>, expected: CostOf<V>| {
            let (value, moves) = (solution.value(), solution.moves());
            let cost = self.costs.get(moves).ok_or_else(|| {
                Error::law(format!("{name} gives {moves:?}, which is no solution"))
            })?;
            let right = same(*cost, V::GOAL.cost(value)) && same(*cost, expected);
            ensure!(right, "{name} gives {moves:?} the value {value} or the wrong rank");
            Ok(())
        };
        let answer = run.witness()?;
        answer.solutions().iter().try_for_each(|solution| rescore(solution, least))?;
        let (first, expected) =
            (answer.solutions().first().map(Solution::moves), self.witness.as_deref());
        let rounds = !C::WHOLE && V::GOAL != Goal::Any && first.is_some();
        ensure!(
            first == expected || rounds,
            "{name} gives the witness {first:?}, and enumeration {expected:?}"
        );

        // The ranking ends where the values leave the weight type.
        let fitting = self
            .ranked
            .iter()
            .take(TOP)
            .take_while(|&&cost| V::GOAL.weight::<V::Weight>(cost).is_ok());
        let (mut top, mut seen) = (run.top()?, Map::default());
        for &expected in fitting {
            let solution = top
                .next()
                .ok_or_else(|| Error::law(format!("{name} ranks too few solutions")))??;
            rescore(&solution, expected)?;
            ensure!(
                seen.insert(solution.moves().to_vec(), ()).is_none(),
                "{name} ranks {:?} twice",
                solution.moves()
            );
        }
        Ok(())
    }
}
