//! A small problem's whole hypergraph, solved in the plainest way.

use crate::backend::List;
use crate::error::{Error, Result};
use crate::merge::{Merge, move_value};
use crate::rules::Hypergraph;
use crate::state::{AnyState, Map, OwnedVertex, Vertex};
use crate::weight::Parts;

/// Distinct states or labels, numbered in the order in which they were added.
#[derive(Default)]
pub struct Names {
    pub items: Vec<OwnedVertex>,
    numbers: Map<OwnedVertex, usize>,
}

impl Names {
    pub fn find(&self, item: Vertex) -> Option<usize> {
        self.numbers.get(&item.owned()).copied()
    }

    fn add(&mut self, item: Vertex) -> usize {
        *self.numbers.entry(item.owned()).or_insert_with(|| {
            self.items.push(item.owned());
            self.items.len() - 1
        })
    }
}

/// A move, whose label and children are numbers.
pub struct GraphMove<W> {
    pub label: Option<usize>,
    pub weight: Parts<W>,
    pub children: Vec<usize>,
}

/// The reachable states and the moves between them. Children come before their parents.
pub struct Graph<W> {
    pub states: Names,
    pub labels: Names,
    pub edges: Vec<Vec<GraphMove<W>>>,
    pub roots: Vec<usize>,
}

/// The roots of `source`, in its order.
pub fn roots_of<W>(source: &dyn Hypergraph<W>) -> Vec<OwnedVertex> {
    let mut roots = Vec::new();
    source.roots(&mut |root| roots.push(root.owned()));
    roots
}

impl<W: Copy> Graph<W> {
    /// All that the roots of `source` reach. Fails on a cycle, and past `limit` states or ten times as
    /// many moves.
    pub fn new(source: &dyn Hypergraph<W>, limit: usize) -> Result<Self> {
        Self::rooted(source, &roots_of(source), &[], limit)
    }

    /// As [`new`](Self::new), but from these `roots`. The graph also holds all that the `others` reach,
    /// which are visited first.
    #[inline(never)]
    pub fn rooted(
        source: &dyn Hypergraph<W>,
        roots: &[OwnedVertex],
        others: &[OwnedVertex],
        limit: usize,
    ) -> Result<Self> {
        let (states, labels) = (Names::default(), Names::default());
        let mut graph = Self { states, labels, edges: Vec::new(), roots: Vec::new() };
        // Until a state is done, it is known by its number among those that were met.
        let mut met = Names::default();
        let roots = Vec::from_iter(roots.iter().map(|root| met.add(root.vertex())));
        let others = Vec::from_iter(others.iter().map(|other| met.add(other.vertex())));
        let mut stack =
            Vec::from_iter(others.iter().chain(&roots).rev().map(|&state| (state, None)));
        // The number of each state in the graph; `None` while its children are being numbered.
        let (mut numbers, mut room) = (Map::<usize, Option<usize>>::default(), 10 * limit);
        while let Some((state, moves)) = stack.pop() {
            let vertex = met.items[state].clone();
            if let Some::<Vec<GraphMove<W>>>(mut moves) = moves {
                for child in moves.iter_mut().flat_map(|edge| &mut edge.children) {
                    *child = numbers[child].expect("children are numbered first");
                }
                numbers.insert(state, Some(graph.states.add(vertex.vertex())));
                graph.edges.push(moves);
                continue;
            }
            match numbers.get(&state) {
                Some(Some(_)) => continue,
                Some(None) => return Err(Error::Cycle { state: source.name(vertex.vertex()) }),
                None => numbers.insert(state, None),
            };
            let mut moves = Vec::new();
            source.moves(
                vertex.vertex(),
                &mut |label: Option<&dyn AnyState>, weight, children: &[Vertex]| {
                    if moves.len() <= room {
                        let label = label.map(|label| graph.labels.add(Vertex::of(label)));
                        let children = children.iter().map(|&child| met.add(child)).collect();
                        moves.push(GraphMove { label, weight, children });
                    }
                },
            );
            if numbers.len() > limit {
                return Err(Error::TooLarge { what: "states", limit });
            } else if moves.len() > room {
                return Err(Error::TooLarge { what: "moves", limit: 10 * limit });
            }
            room -= moves.len();
            let children = Vec::from_iter(moves.iter().flat_map(|edge| edge.children.clone()));
            stack.push((state, Some(moves)));
            stack.extend(children.into_iter().rev().map(|child| (child, None)));
        }
        graph.roots = roots.iter().filter_map(|root| numbers[root]).collect();
        Ok(graph)
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vertex<'_>> {
        self.states.items.iter().map(OwnedVertex::vertex)
    }

    /// The number of each of some `labels`, or `usize::MAX` for one that no move has.
    pub fn label_numbers(&self, labels: &dyn List) -> Vec<usize> {
        labels
            .iter()
            .map(|label| self.labels.find(Vertex::of(label)).unwrap_or(usize::MAX))
            .collect()
    }

    /// The value of each state.
    pub fn values<M: Merge<W>>(&self, algebra: &M) -> Vec<M::Value> {
        let mut values: Vec<M::Value> = Vec::new();
        for edges in &self.edges {
            let mut sum = algebra.zero();
            for edge in edges {
                let value =
                    move_value(algebra, edge.weight, &edge.children, |&child| values.get(child));
                value.into_iter().for_each(|value| algebra.merge(&mut sum, value));
            }
            values.push(sum);
        }
        values
    }

    /// Visits each solution as its moves, parents first and from left to right, in the plugin's
    /// order. Fails once their moves come to more than `limit`.
    pub fn enumerate<'g>(
        &'g self,
        limit: usize,
        mut visit: impl FnMut(&[&'g GraphMove<W>]) -> Result<()>,
    ) -> Result<()> {
        let mut solvable = Vec::new();
        let usable = |edge: &GraphMove<W>, solvable: &[bool]| {
            edge.children.iter().all(|&child| solvable[child])
        };
        for edges in &self.edges {
            solvable.push(edges.iter().any(|edge| usable(edge, &solvable)));
        }
        let mut work = 0;
        for &root in self.roots.iter().filter(|&&root| solvable[root]) {
            // An odometer: for each move of the solution, its state and its place among the state's.
            let mut places: Vec<(usize, usize)> = Vec::new();
            loop {
                let (mut pending, mut solution) = (vec![root], Vec::new());
                while let Some(state) = pending.pop() {
                    if solution.len() == places.len() {
                        let first =
                            self.edges[state].iter().position(|edge| usable(edge, &solvable));
                        places.push((state, first.unwrap_or(0)));
                    }
                    let edge = &self.edges[state][places[solution.len()].1];
                    pending.extend(edge.children.iter().rev());
                    solution.push(edge);
                    work += 1;
                    if work > limit {
                        return Err(Error::TooLarge {
                            what: "moves in all its solutions together",
                            limit,
                        });
                    }
                }
                visit(&solution)?;
                let turn = std::iter::from_fn(|| places.pop()).find_map(|(state, place)| {
                    let later = place + 1..self.edges[state].len();
                    Some((
                        state,
                        later
                            .into_iter()
                            .find(|&next| usable(&self.edges[state][next], &solvable))?,
                    ))
                });
                let Some(turn) = turn else { break };
                places.push(turn);
            }
        }
        Ok(())
    }
}
