//! A best solution, found in one forward pass.
//!
//! Each state carries the choices that lead to it, so no earlier layer is kept or read again. Of two
//! equally cheap paths to a state, the one whose choices come first stays. Every prefix of the first best
//! solution wins at its own state in that way, so ties fall as on any other backend.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::algebra::{StoredAlgebra, best_value};
use crate::driver::{Chart, Solved};
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Merge};
use crate::rules::Hypergraph;
use crate::state::{AnyState, OwnedVertex, Vertex, allocation};
use crate::weight::{Cost, Objective, Parts, Word};

/// A choice under this number takes one byte. Any other is this byte and then eight in big-endian order,
/// so that the order of the bytes is that of the choices.
const LONG_CHOICE: u8 = u8::MAX;

/// A path from the root. The derived order is the one in which paths are preferred.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Trail {
    pub cost: Cost,
    #[serde(with = "as_bytes")]
    choices: SmallVec<[u8; 32]>,
}

impl Trail {
    fn costing(cost: Cost) -> Self {
        Self { cost, choices: SmallVec::new() }
    }

    fn choices(&self) -> impl Iterator<Item = u64> {
        let mut bytes = self.choices.iter().copied();
        std::iter::from_fn(move || match bytes.next()? {
            LONG_CHOICE => {
                Some(bytes.by_ref().take(8).fold(0, |high, low| high << 8 | u64::from(low)))
            }
            short => Some(short.into()),
        })
    }

    /// Follows the choices of a whole solution, and gives a chart of the states on its way.
    pub fn replay<'c>(&self, graph: &dyn Hypergraph<Word>) -> Result<Solved<'c, Cost>> {
        let objective = graph.objective();
        let mut next = None;
        graph.roots(&mut |root| next = Some(root.owned()));
        let mut moves = Vec::new();
        for choice in self.choices() {
            let Some(from) = next.take() else { break };
            let mut number = 0;
            graph.moves(from.vertex(), &mut |_: Option<&dyn AnyState>, weight, to: &[Vertex]| {
                if number == choice {
                    next = to.first().map(|to| to.owned());
                    moves.push((from.clone(), objective.total(weight)));
                }
                number += 1;
            });
        }
        let mut chart = PathChart(BTreeMap::new());
        let mut rest = Cost::ZERO;
        let is_whole = next.is_none() && moves.len() == self.choices().count();
        for (from, weight) in moves.into_iter().rev() {
            rest = weight.plus(rest);
            chart.0.insert(from.level, (from, rest));
        }
        if !is_whole || rest != self.cost && !objective.is_float() {
            return Err(Error::changed(&format_args!("a state of the best solution")));
        }
        Ok(Solved::from_chart(graph, &Cheapest(objective), Box::new(chart)))
    }
}

/// For each layer that a solution visits, its state and the cost from there on.
struct PathChart(BTreeMap<usize, (OwnedVertex, Cost)>);

impl Chart<Cost> for PathChart {
    fn value(&self, vertex: Vertex) -> Option<Cow<'_, Cost>> {
        let (visited, rest) = self.0.get(&vertex.level)?;
        visited.state.equals(vertex.state).then_some(Cow::Borrowed(rest))
    }
}

/// The algebra of the first best [`Trail`].
#[derive(Clone, Copy)]
pub(super) struct FirstBest(pub Objective);

impl Merge<Word> for FirstBest {
    type Value = Trail;

    fn zero(&self) -> Trail {
        Trail::costing(Cost::NEVER)
    }
    fn one(&self) -> Trail {
        Trail::costing(Cost::ZERO)
    }
    fn lift(&self, weight: Word) -> Trail {
        Trail::costing(self.0.cost(weight))
    }
    #[inline]
    fn join(&self, first: &Trail, second: &Trail) -> Trail {
        let mut choices = SmallVec::from_slice(&first.choices);
        choices.extend_from_slice(&second.choices);
        Trail { cost: first.cost.plus(second.cost), choices }
    }
    #[inline]
    fn merge(&self, into: &mut Trail, other: Trail) {
        if other < *into {
            *into = other;
        }
    }
    #[inline]
    fn heap_bytes(&self, trail: &Trail) -> usize {
        if trail.choices.spilled() { allocation(trail.choices.capacity()) } else { 0 }
    }
}

impl StoredAlgebra for FirstBest {
    fn name(&self) -> String {
        format!("{}, with a witness", best_value(self.0.goal))
    }

    #[inline]
    fn extend(&self, from: &Trail, weight: Parts<Word>, choice: usize) -> Trail {
        let mut choices = SmallVec::with_capacity(from.choices.len() + 1);
        choices.extend_from_slice(&from.choices);
        choices.push(choice.min(LONG_CHOICE.into()) as u8);
        if choice >= LONG_CHOICE.into() {
            choices.extend((choice as u64).to_be_bytes());
        }
        Trail { cost: from.cost.plus(self.0.total(weight)), choices }
    }

    fn cost(trail: &Trail) -> Option<Cost> {
        Some(trail.cost)
    }
}

/// Has serde copy the choices at once, and not one by one.
mod as_bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    type Choices = smallvec::SmallVec<[u8; 32]>;

    #[inline]
    pub fn serialize<S: Serializer>(choices: &Choices, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(choices)
    }

    #[inline]
    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Choices, D::Error> {
        <&[u8]>::deserialize(from).map(Choices::from_slice)
    }
}
