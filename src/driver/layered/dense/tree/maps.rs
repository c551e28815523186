//! A segment tree of affine maps over a semiring, with lazy propagation and a log that undoes its changes.

use std::ops::Range;

use crate::backend::Memory;
use crate::error::Result;
use crate::kernel::RowAlgebra;

/// `x ↦ factor ⊗ x ⊕ term`.
#[derive(Clone, PartialEq)]
pub(super) struct Affine<C> {
    pub factor: C,
    pub term: C,
}

/// Node 1 is the root, and the children of `n` are `2n` and `2n + 1`. A leaf's value is its term.
pub(super) struct SegmentTree<A: RowAlgebra> {
    pub algebra: A,
    pub states: usize,
    pub leaves: usize,
    nodes: Vec<Affine<A::Cell>>,
    /// Whether some map so far had a factor. Those that only merge in a term commute.
    has_factors: bool,
    /// Each node that was written, and what it held.
    pub log: Option<Vec<Overwritten<A::Cell>>>,
    memory: Memory,
}

/// A node, and the map that it held before it was written.
pub(super) struct Overwritten<C> {
    node: usize,
    map: Affine<C>,
}

impl<A: RowAlgebra> SegmentTree<A> {
    /// A tree of zeros.
    pub fn new(algebra: A, states: usize, mut memory: Memory) -> Result<Self> {
        let leaves = states.checked_next_power_of_two().unwrap_or(usize::MAX);
        let nodes = memory.filled(leaves.saturating_mul(2), Self::identity(&algebra))?;
        Ok(Self { algebra, states, leaves, nodes, has_factors: false, log: None, memory })
    }

    #[inline]
    fn identity(algebra: &A) -> Affine<A::Cell> {
        Affine { factor: algebra.one(), term: algebra.zero() }
    }

    pub fn copy(&self) -> Result<Self> {
        let mut memory = self.memory.open();
        memory.grow(self.memory.used())?;
        Ok(Self { nodes: self.nodes.clone(), log: None, memory, ..*self })
    }

    /// `map` applied to `cell`.
    #[inline(always)]
    fn image(&self, map: &Affine<A::Cell>, cell: &A::Cell) -> A::Cell {
        let mut sum = map.term.clone();
        self.algebra.merge(&mut sum, self.algebra.join(&map.factor, cell));
        sum
    }

    pub fn get(&self, state: usize) -> A::Cell {
        let mut node = self.leaves + state;
        let mut cell = self.nodes[node].term.clone();
        while node > 1 {
            node /= 2;
            cell = self.image(&self.nodes[node], &cell);
        }
        cell
    }

    #[inline(always)]
    pub fn write(&mut self, node: usize, map: Affine<A::Cell>) -> Result<()> {
        let weigh = |map: &Affine<_>| {
            self.algebra.heap_bytes(&map.factor) + self.algebra.heap_bytes(&map.term)
        };
        let new = weigh(&map);
        let old = std::mem::replace(&mut self.nodes[node], map);
        match &mut self.log {
            None => self.memory.adjust(weigh(&old), new),
            Some(log) => {
                self.memory.adjust(0, new)?;
                self.memory.push(log, Overwritten { node, map: old })
            }
        }
    }

    /// Undoes the writes since the log had the length `mark`.
    pub fn undo(&mut self, mark: usize) {
        for Overwritten { node, map } in self.log.iter_mut().flat_map(|log| log.drain(mark..).rev())
        {
            self.nodes[node] = map;
        }
    }

    /// Replaces the map of `node` by that map followed by `map`.
    #[inline(always)]
    fn compose(&mut self, node: usize, map: &Affine<A::Cell>) -> Result<()> {
        let mut factor = self.algebra.zero();
        let term = self.image(map, &self.nodes[node].term);
        // The merge keeps a lane that stands for no solution from growing.
        self.algebra.merge(&mut factor, self.algebra.join(&map.factor, &self.nodes[node].factor));
        self.write(node, Affine { factor, term })
    }

    /// Applies `map` to the value of each of these `states`.
    #[inline(never)]
    pub fn apply(&mut self, states: Range<usize>, map: &Affine<A::Cell>) -> Result<()> {
        let identity = Self::identity(&self.algebra);
        if *map == identity {
            return Ok(());
        }
        // No leaf past the last state is read, so a range that ends there may as well cover them.
        let end = if states.end == self.states { self.leaves } else { states.end };
        let left = self.leaves + states.start;
        let right = self.leaves + end;
        // Older maps come first, so those above the ends of the range are passed down.
        self.has_factors |= map.factor != identity.factor;
        for boundary in [left, right].into_iter().take(if self.has_factors { 2 } else { 0 }) {
            for height in (boundary.trailing_zeros() + 1..=self.leaves.ilog2()).rev() {
                let node = boundary >> height;
                let own = self.nodes[node].clone();
                if own != identity {
                    for child in 2 * node..2 * node + 2 {
                        self.compose(child, &own)?;
                    }
                    self.write(node, identity.clone())?;
                }
            }
        }
        for node in covering(left..right) {
            self.compose(node, map)?;
        }
        Ok(())
    }
}

/// The fewest nodes of a tree that together cover these `leaves`.
#[inline(always)]
pub(super) fn covering(leaves: Range<usize>) -> impl Iterator<Item = usize> {
    let Range { start: mut left, end: mut right } = leaves;
    std::iter::from_fn(move || {
        if left >= right {
            return None;
        }
        // While both ends are even, the range is that of their parents.
        let height = (left | right).trailing_zeros();
        left >>= height;
        right >>= height;
        if left % 2 == 1 {
            left += 1;
            Some(left - 1)
        } else {
            right -= 1;
            Some(right)
        }
    })
}
