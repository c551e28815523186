//! The pass from the roots down, which is the second half of the inside-outside algorithm.
//!
//! A state's inside value is the merge of its solutions, and comes from the chart. Its outside value
//! is the merge of all ways to complete one of those to a solution of the problem. For a layered
//! problem that is the forward value. The pass takes the states by depth, so it holds only those
//! that wait for their turn. It serves every problem and backend. Dense layers have a quicker one in the driver.

use std::cmp::Reverse;

use super::agenda::{Agenda, Seat, Tier, Values};
use super::charted::Charted;
use crate::backend::{Keyed, Memory, Vertices};
use crate::driver::{Focus, Pace};
use crate::error::Result;
use crate::merge::{Merge, lift_parts};
use crate::rules::Receiver;
use crate::state::{AnyState, Vertex};
use crate::weight::{Parts, Weight};

/// Gets a state, and passes the weight and the children of each of its moves to a function, which gives the
/// merge of the solutions that make that move.
pub(super) type Expand<'a, W, V> =
    dyn FnMut(Vertex, &mut dyn FnMut(Parts<W>, &[Vertex]) -> Result<V>) -> Result<()> + 'a;

/// Which states a pass goes through.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Reachable,
    /// Those whose outside value is not zero.
    Outside,
    /// Those with neither value zero. That is enough if no merge of solutions is zero.
    Solutions,
}

pub(super) struct Outside<W, M: Merge<W>> {
    scope: Scope,
    agenda: Agenda<M::Value>,
    roots: Vertices,
    /// The depths and the places of the roots that do not wait yet, the next one last.
    later_roots: Vec<Reverse<(usize, usize)>>,
    /// For each label, the merge of the solutions that use it so far, if that is wanted.
    pub labels: Option<Keyed<M::Value>>,
    /// For the children of a move: their seats, and the joins of their last inside values.
    seats: Vec<Seat>,
    suffixes: Vec<M::Value>,
}

impl<W: Weight, M: Merge<W> + Copy> Outside<W, M> {
    /// A pass that waits at the roots.
    pub fn new(charted: &Charted<W, M>, scope: Scope) -> Result<Self> {
        let (mut roots, mut later_roots, mut result) = (charted.vertices(), Vec::new(), Ok(()));
        charted.graph.roots(&mut |root| {
            later_roots.push(Reverse((charted.chart.depth(&root), roots.len())));
            result = result.clone().and_then(|()| roots.push(root));
        });
        result?;
        later_roots.sort_unstable();
        let mut pass = Self {
            scope,
            agenda: Agenda::new(charted.context.memory.open()),
            roots,
            later_roots,
            labels: None,
            seats: Vec::new(),
            suffixes: Vec::new(),
        };
        pass.admit(charted).map(|()| pass)
    }

    /// The pass that also sums its [`labels`](Self::labels).
    pub fn with_labels(self, Charted { graph, context, .. }: &Charted<W, M>) -> Self {
        let labels = Keyed::new(graph.label_list(context.memory.open()), context.memory.open());
        Self { labels: Some(labels), ..self }
    }

    /// Has the roots of the next tier wait.
    fn admit(&mut self, charted: &Charted<W, M>) -> Result<()> {
        while let Some(Reverse((_, root))) = self
            .later_roots
            .pop_if(|Reverse((depth, _))| self.agenda.depth().is_none_or(|least| *depth <= least))
        {
            let seat = self.agenda.seat(&self.roots.get(root), charted)?;
            let (values, memory) = self.agenda.at(seat);
            values.inside = charted.roots[root].clone();
            merge(&charted.algebra, &mut values.outside, charted.algebra.one(), memory)?;
        }
        Ok(())
    }

    /// The depth of the next tier, if one is left.
    pub fn depth(&self) -> Option<usize> {
        self.agenda.depth()
    }

    /// Takes the moves of all tiers that are left.
    pub fn finish(&mut self, charted: &mut Charted<W, M>) -> Result<()> {
        while let Some(tier) = self.advance(charted)? {
            self.agenda.recycle(tier);
        }
        Ok(())
    }

    /// As `finish`, but `expand` lists the moves of each state.
    pub fn finish_by(
        &mut self,
        charted: &mut Charted<W, M>,
        expand: &mut Expand<W, M::Value>,
    ) -> Result<()> {
        while let Some(tier) = self.advance_by(charted, Some(expand))? {
            self.agenda.recycle(tier);
        }
        Ok(())
    }

    /// Takes the moves of the next tier, and returns it.
    pub fn advance(&mut self, charted: &mut Charted<W, M>) -> Result<Option<Box<Tier<M::Value>>>> {
        self.advance_by(charted, None)
    }

    fn advance_by(
        &mut self,
        charted: &mut Charted<W, M>,
        mut expand: Option<&mut Expand<W, M::Value>>,
    ) -> Result<Option<Box<Tier<M::Value>>>> {
        let Some(tier) = self.agenda.pop() else { return Ok(None) };
        let Some((first, _)) = tier.get(0) else { return Ok(Some(tier)) };
        charted.chart.focus(first, Focus::Children)?;
        let mut expansion = Expansion {
            pass: self,
            charted,
            pace: charted.context.pace(),

            outside: &charted.zero,

            result: Ok(()),
        };
        for (vertex, values) in tier.iter() {
            if expansion.result.is_ok() && expansion.covers(values) {
                expansion.outside = &values.outside;
                match &mut expand {
                    Some(expand) => expand(vertex, &mut |weight, children| {
                        expansion.take(None, weight, children)
                    })?,
                    None => charted.graph.moves(vertex, &mut expansion),
                }
            }
        }
        expansion.result?;
        self.admit(charted)?;
        charted.context.tick()?;
        Ok(Some(tier))
    }
}

/// Takes the moves of one tier.
struct Expansion<'a, 'p, W, M: Merge<W>> {
    pass: &'a mut Outside<W, M>,
    charted: &'a Charted<'p, W, M>,
    pace: Pace<'a, 'p>,

    /// The value of the state whose moves these are.
    outside: &'a M::Value,

    result: Result<()>,
}

impl<W: Weight, M: Merge<W> + Copy> Expansion<'_, '_, W, M> {
    fn covers(&self, Values { outside, inside }: &Values<M::Value>) -> bool {
        let (scope, zero) = (self.pass.scope, &self.charted.zero);
        scope == Scope::Reachable || outside != zero && (scope == Scope::Outside || inside != zero)
    }

    /// Takes a move of the state at hand, and returns the merge of the solutions that make it.
    #[inline(always)]
    fn take(
        &mut self,
        label: Option<&dyn AnyState>,
        weight: Parts<W>,
        children: &[Vertex],
    ) -> Result<M::Value> {
        let Charted { algebra, zero, .. } = self.charted;
        let prefix = algebra.join(self.outside, &lift_parts(algebra, weight));
        let whole = if let [child] = children {
            let seat = self.pass.agenda.seat(child, self.charted)?;
            let (values, memory) = self.pass.agenda.at(seat);
            let whole = algebra.join(&prefix, &values.inside);
            merge(algebra, &mut values.outside, prefix, memory)?;
            whole
        } else {
            self.branch(prefix, children)?
        };
        if let (Some(label), Some(labels)) = (label, &mut self.pass.labels)
            && whole != *zero
        {
            let place = labels.place(label, |_| Ok(zero.clone()))?;
            merge(algebra, &mut labels.values[place], whole.clone(), &mut labels.memory)?;
        }
        self.pace.work(1 + children.len()).map(|()| whole)
    }

    /// Gives each of any number of children its outside value, and returns the join of them all.
    #[inline(never)]
    fn branch(&mut self, mut prefix: M::Value, children: &[Vertex]) -> Result<M::Value> {
        let algebra = &self.charted.algebra;
        let Outside { agenda, seats, suffixes, .. } = &mut *self.pass;
        seats.clear();
        for child in children {
            seats.push(agenda.seat(child, self.charted)?);
        }
        let mut suffix = algebra.one();
        for &seat in seats.iter().skip(1).rev() {
            let longer = algebra.join(&agenda.at(seat).0.inside, &suffix);
            suffixes.push(std::mem::replace(&mut suffix, longer));
        }
        for &seat in &*seats {
            let (values, memory) = agenda.at(seat);
            merge(algebra, &mut values.outside, algebra.join(&prefix, &suffix), memory)?;
            prefix = algebra.join(&prefix, &values.inside);
            suffix = suffixes.pop().unwrap_or(suffix);
        }
        Ok(prefix)
    }
}

impl<W: Weight, M: Merge<W> + Copy> Receiver<W> for Expansion<'_, '_, W, M> {
    #[inline(never)]
    fn add(&mut self, label: Option<&dyn AnyState>, weight: Parts<W>, children: &[Vertex]) {
        if self.result.is_ok()
            && let Err(error) = self.take(label, weight, children)
        {
            self.result = Err(error);
        }
    }
}

/// Merges `other` into a value that `memory` is charged for.
#[inline(always)]
fn merge<W, M: Merge<W>>(
    algebra: &M,
    into: &mut M::Value,
    other: M::Value,
    memory: &mut Memory,
) -> Result<()> {
    let before = algebra.heap_bytes(into);
    algebra.merge(into, other);
    memory.adjust(before, algebra.heap_bytes(into))
}
