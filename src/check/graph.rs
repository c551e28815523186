//! A small problem's whole hypergraph, solved in the plainest way.

use crate::backend::Map;
use crate::driver::Driver;
use crate::error::{Error, Result};
use crate::merge::{Merge, move_value};
use crate::state::State;
use crate::transition::Problem;
use crate::weight::Parts;

/// Distinct items, numbered in the order in which they were met.
pub struct Names<T> {
    pub items: Vec<T>,
    numbers: Map<T, usize>,
}

impl<T: State> Names<T> {
    fn new() -> Self {
        Self { items: Vec::new(), numbers: Map::default() }
    }

    pub fn find(&self, item: &T) -> Option<usize> {
        self.numbers.get(item).copied()
    }

    fn add(&mut self, item: &T) -> usize {
        if let Some(number) = self.find(item) {
            return number;
        }
        self.numbers.insert(item.clone(), self.items.len());
        self.items.push(item.clone());
        self.items.len() - 1
    }

    fn add_all(&mut self, items: &[T]) -> Vec<usize> {
        let mut numbers = Vec::with_capacity(items.len());
        for item in items {
            numbers.push(self.add(item));
        }
        numbers
    }
}

pub struct Edge<W> {
    pub label: Option<usize>,
    pub weight: Parts<W>,
    pub children: Vec<usize>,
}

/// A hypergraph whose states and labels are numbers. Children come before their parents.
pub struct Skeleton<W> {
    pub edges: Vec<Vec<Edge<W>>>,
    pub roots: Vec<usize>,
}

/// The reachable states, and the moves between them.
pub struct Graph<P: Problem> {
    pub skeleton: Skeleton<P::Weight>,
    pub states: Vec<P::State>,
    pub labels: Names<P::Move>,
    /// The states as they were met, and the number that each has in the skeleton.
    met: Names<P::State>,
    numbers: Vec<usize>,
}

impl<P: Driver> Graph<P> {
    /// Fails on a cycle, and past `limit` states or ten times as many moves. It starts from the
    /// last of the `roots`.
    pub fn new(problem: &P, roots: &[P::State], limit: usize) -> Result<Self> {
        let mut source = Stated { problem, met: Names::new(), labels: Names::new() };
        let roots = source.met.add_all(roots);
        let (skeleton, order) = Skeleton::explore(&mut source, &roots, limit)?;
        let Stated { met, labels, .. } = source;
        let (mut states, mut numbers) = (Vec::new(), vec![0; order.len()]);
        for state in order {
            numbers[state] = states.len();
            states.push(met.items[state].clone());
        }
        Ok(Self { skeleton, states, labels, met, numbers })
    }

    pub fn number(&self, state: &P::State) -> Option<usize> {
        Some(self.numbers[self.met.find(state)?])
    }
}

/// A problem whose states are numbered as they are met.
trait Source<W> {
    /// The first moves of a state, up to `most`.
    fn edges(&mut self, state: usize, most: usize) -> Vec<Edge<W>>;

    /// The state, as `Debug` prints it.
    fn name(&self, state: usize) -> String;
}

struct Stated<'p, P: Problem> {
    problem: &'p P,
    met: Names<P::State>,
    labels: Names<P::Move>,
}

impl<P: Driver> Source<P::Weight> for Stated<'_, P> {
    fn edges(&mut self, state: usize, most: usize) -> Vec<Edge<P::Weight>> {
        let (state, mut edges) = (self.met.items[state].clone(), Vec::new());
        let problem = *self.problem;
        problem.visit(&state, &mut |label: Option<P::Move>, weight, children: &[P::State]| {
            if edges.len() < most {
                let label = label.map(|label| self.labels.add(&label));
                edges.push(Edge { label, weight, children: self.met.add_all(children) });
            }
        });
        edges
    }

    fn name(&self, state: usize) -> String {
        format!("{:?}", self.met.items[state])
    }
}

impl<W: Copy> Skeleton<W> {
    /// The skeleton, and for each of its states the number that `source` has for it.
    fn explore(
        source: &mut dyn Source<W>,
        roots: &[usize],
        limit: usize,
    ) -> Result<(Self, Vec<usize>)> {
        // The number of each state; `None` while its children are being numbered.
        let mut numbers = Map::<usize, Option<usize>>::default();
        let number = |numbers: &Map<usize, Option<usize>>, state: usize| {
            numbers[&state].expect("children are numbered first")
        };
        let (mut edges, mut order, mut room) = (Vec::new(), Vec::new(), 10 * limit);
        let mut stack: Vec<(_, Option<Vec<Edge<W>>>)> =
            roots.iter().map(|&root| (root, None)).collect();
        while let Some((state, moves)) = stack.pop() {
            if let Some(mut moves) = moves {
                for edge in &mut moves {
                    for child in &mut edge.children {
                        *child = number(&numbers, *child);
                    }
                }
                numbers.insert(state, Some(order.len()));
                order.push(state);
                edges.push(moves);
                continue;
            }
            match numbers.get(&state) {
                Some(Some(_)) => continue,
                Some(None) => return Err(Error::Cycle { state: source.name(state) }),
                None => numbers.insert(state, None),
            };
            let moves = source.edges(state, room + 1);
            if numbers.len() > limit {
                return Err(Error::TooLarge { what: "states", limit });
            } else if moves.len() > room {
                return Err(Error::TooLarge { what: "moves", limit: 10 * limit });
            }
            room -= moves.len();
            let mut children = Vec::new();
            for edge in &moves {
                children.extend_from_slice(&edge.children);
            }
            stack.push((state, Some(moves)));
            while let Some(child) = children.pop() {
                stack.push((child, None));
            }
        }
        let roots = roots.iter().map(|&root| number(&numbers, root)).collect();
        Ok((Self { edges, roots }, order))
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
        mut visit: impl FnMut(&[&'g Edge<W>]) -> Result<()>,
    ) -> Result<()> {
        let mut solvable = Vec::new();
        let usable =
            |edge: &Edge<W>, solvable: &[bool]| edge.children.iter().all(|&child| solvable[child]);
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
