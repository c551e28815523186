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
    pub terms: Vec<A::Cell>,
    /// It is empty until some map has a factor. Until then the maps commute, and the tree does the
    /// work of a Fenwick tree.
    factors: Vec<A::Cell>,
    /// Each node that was written, and what it held.
    pub log: Option<Vec<Overwritten<A::Cell>>>,
    pub memory: Memory,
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
        let terms = memory.filled(leaves.saturating_mul(2), algebra.zero())?;
        Ok(Self { algebra, states, leaves, terms, factors: Vec::new(), log: None, memory })
    }

    #[inline]
    fn identity(algebra: &A) -> Affine<A::Cell> {
        Affine { factor: algebra.one(), term: algebra.zero() }
    }

    pub fn copy(&self) -> Result<Self> {
        let mut memory = self.memory.open();
        memory.grow(self.memory.used())?;
        Ok(Self {
            terms: self.terms.clone(),
            factors: self.factors.clone(),
            log: None,
            memory,
            ..*self
        })
    }

    /// The map of `node`. That of a leaf is never applied, so only inner nodes keep a factor.
    #[inline(always)]
    fn map(&self, node: usize) -> Affine<A::Cell> {
        let factor = self.factors.get(node).cloned().unwrap_or_else(|| self.algebra.one());
        Affine { factor, term: self.terms[node].clone() }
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
        let mut cell = self.terms[node].clone();
        while node > 1 {
            node /= 2;
            match self.factors.is_empty() {
                true => self.algebra.merge(&mut cell, self.terms[node].clone()),
                false => cell = self.image(&self.map(node), &cell),
            }
        }
        cell
    }

    /// Stores `map` in `node`, and returns the map that was there.
    #[inline(always)]
    fn replace(&mut self, node: usize, mut map: Affine<A::Cell>) -> Affine<A::Cell> {
        std::mem::swap(&mut self.terms[node], &mut map.term);
        match self.factors.get_mut(node) {
            Some(factor) => std::mem::swap(factor, &mut map.factor),
            None => map.factor = self.algebra.one(),
        }
        map
    }

    #[inline(always)]
    fn write(&mut self, node: usize, map: Affine<A::Cell>) -> Result<()> {
        let Self { algebra, ref factors, .. } = *self;
        let has_factor = node < factors.len();
        let weigh = |map: &Affine<_>| {
            algebra.heap_bytes(&map.term)
                + usize::from(has_factor) * algebra.heap_bytes(&map.factor)
        };
        let new = weigh(&map);
        let old = self.replace(node, map);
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
        while let Some(log) = self.log.as_mut().filter(|log| log.len() > mark)
            && let Some(Overwritten { node, map }) = log.pop()
        {
            self.replace(node, map);
        }
    }

    /// Replaces the map of `node` by that map followed by `map`.
    #[inline(always)]
    fn compose(&mut self, node: usize, map: &Affine<A::Cell>) -> Result<()> {
        let own = self.map(node);
        let mut factor = self.algebra.zero();
        // The merge keeps a lane that stands for no solution from growing.
        self.algebra.merge(&mut factor, self.algebra.join(&map.factor, &own.factor));
        self.write(node, Affine { factor, term: self.image(map, &own.term) })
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
        if self.factors.is_empty() && map.factor != identity.factor {
            self.factors = self.memory.filled(self.leaves, identity.factor.clone())?;
        }
        // Older maps come first, so those above the ends of the range are passed down.
        for boundary in [left, right].into_iter().take(if self.factors.is_empty() { 0 } else { 2 })
        {
            for height in (boundary.trailing_zeros() + 1..=self.leaves.ilog2()).rev() {
                let node = boundary >> height;
                let own = self.map(node);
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
