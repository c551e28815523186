//! The pass from the roots down, which is the second half of the inside-outside algorithm.
//!
//! A state's inside value is the merge of its solutions, and comes from the chart. Its outside value
//! is the merge of all ways to complete one of those to a solution of the problem. For a layered
//! problem that is the forward value. The pass takes the states by depth, so it holds only those
//! that wait for their turn.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::charted::Charted;
use super::walk::Walker;
use crate::backend::{Hashed, Memory};
use crate::driver::{Context, Focus, Pace, Transposes};
use crate::error::Result;
use crate::merge::{Merge, lift_parts};
use crate::state::State;
use crate::transition::{MatrixStep, Receiver};
use crate::weight::{Parts, Weight};

/// Which states a pass goes through.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Reachable,
    /// Those whose outside value is not zero.
    Outside,
    /// Those with neither value zero. That is enough if no merge of solutions is zero.
    Solutions,
}

pub(super) struct Values<V> {
    pub outside: V,
    pub inside: V,
}

/// The states of one depth, in the order in which they were met.
pub(super) type Level<S, V> = Hashed<S, Values<V>>;

pub(super) struct Outside<S, L, W, M: Merge<W>> {
    scope: Scope,
    agenda: Agenda<S, M::Value>,
    /// The roots that do not wait yet, the next one last, each between its depth and its place.
    roots: Vec<(usize, S, usize)>,
    /// For each label, the merge of the solutions that use it so far, if that is wanted.
    pub labels: Option<Hashed<L, M::Value>>,
    /// The place of the last label. Moves tend to repeat an order.
    last_label: usize,
    transposes: Transposes<W, M>,
    /// For the children of a move: their slots and places, and the joins of their last inside values.
    places: Vec<(usize, usize)>,
    suffixes: Vec<M::Value>,
}

impl<S: State, L: State, W: Weight, M: Merge<W> + Copy> Outside<S, L, W, M> {
    /// A pass that waits at the roots.
    pub fn new(walker: &Walker<S, L, W, M>, scope: Scope) -> Result<Self> {
        let (charted, memory) = (&walker.charted, &walker.trail.context.memory);
        let (mut agenda, mut roots) = (Agenda::new(memory.open()), Vec::new());
        for (place, root) in walker.trail.view.roots().into_iter().enumerate() {
            agenda.memory.push(&mut roots, (charted.chart.depth(&root), root, place))?;
        }
        roots.sort_unstable_by_key(|&(depth, _, place)| Reverse((depth, place)));
        let (transposes, (places, suffixes)) =
            (Transposes::new(charted.algebra), Default::default());
        let mut pass = Self {
            scope,
            agenda,
            roots,
            labels: None,
            last_label: 0,
            transposes,
            places,
            suffixes,
        };
        pass.admit(charted).map(|()| pass)
    }

    /// Has the roots of the next level wait.
    fn admit(&mut self, charted: &Charted<S, M, M::Value>) -> Result<()> {
        while let Some((_, root, inside)) =
            self.roots.pop_if(|root| self.agenda.depths.least().is_none_or(|least| root.0 <= least))
        {
            let place = self.agenda.place(&root, charted)?;
            let (values, memory) = self.agenda.at(place);
            values.inside = charted.roots[inside].clone();
            merge(&charted.algebra, (&mut values.outside, memory), charted.algebra.one())?;
        }
        Ok(())
    }

    /// The depth of the next level, if one is left.
    pub fn depth(&self) -> Option<usize> {
        self.agenda.depths.least()
    }

    /// Takes the moves of the next level, and returns it.
    pub fn advance(
        &mut self,
        walker: &mut Walker<S, L, W, M>,
    ) -> Result<Option<Level<S, M::Value>>> {
        let Some(level) = self.agenda.pop() else { return Ok(None) };
        let (context, states) = (&*walker.trail.context, level.entries());
        if let Some((state, _)) = states.first() {
            walker.charted.chart.focus(state, Focus::Children)?;
        }
        let mut expansion = Expansion {
            pass: self,
            charted: &walker.charted,
            context,
            pace: context.pace(),
            states,
            outside: &walker.charted.zero,
            multiplied: Vec::new(),
            matrices: 0,
            result: Ok(()),
        };
        for (state, values) in states {
            if expansion.result.is_ok() && expansion.covers(values) {
                (expansion.outside, expansion.matrices) = (&values.outside, 0);
                walker.trail.view.moves(state, &mut expansion);
            }
        }
        expansion.result?;
        self.admit(&walker.charted)?;
        context.tick()?;
        Ok(Some(level))
    }
}

/// Takes the moves of one level.
struct Expansion<'a, 'p, S, L, W, M: Merge<W>> {
    pass: &'a mut Outside<S, L, W, M>,
    charted: &'a Charted<'p, S, M, M::Value>,
    context: &'a Context<'p>,
    pace: Pace<'a, 'p>,
    states: &'a [(S, Values<M::Value>)],
    /// The value of the state whose moves these are.
    outside: &'a M::Value,
    /// Whether each matrix of the layer was taken for all states at once, and how many this state
    /// has met.
    multiplied: Vec<bool>,
    matrices: usize,
    result: Result<()>,
}

impl<S: State, L: State, W: Weight, M: Merge<W> + Copy> Expansion<'_, '_, S, L, W, M> {
    fn covers(&self, Values { outside, inside }: &Values<M::Value>) -> bool {
        let (scope, zero) = (self.pass.scope, &self.charted.zero);
        scope == Scope::Reachable || outside != zero && (scope == Scope::Outside || inside != zero)
    }

    /// Takes a move, given the join of its state's outside value and its weight.
    #[inline(always)]
    fn take(&mut self, label: Option<L>, mut prefix: M::Value, children: &[S]) -> Result<()> {
        let Charted { algebra, zero, .. } = self.charted;
        if let [child] = children {
            let place = self.pass.agenda.place(child, self.charted)?;
            let (values, memory) = self.pass.agenda.at(place);
            let whole = algebra.join(&prefix, &values.inside);
            merge(algebra, (&mut values.outside, memory), std::mem::replace(&mut prefix, whole))?;
        } else {
            prefix = self.branch(prefix, children)?;
        }
        let Outside { labels, last_label, .. } = &mut *self.pass;
        if let (Some(label), Some(labels)) = (label, labels)
            && prefix != *zero
        {
            if !follows(labels, last_label, &label) {
                *last_label = labels.enter(&label, || (zero.clone(), 0))?;
            }
            merge(algebra, labels.at(*last_label), prefix)?;
        }
        self.pace.work(1 + children.len())
    }

    /// Gives each of any number of children its outside value, and returns the join of them all.
    #[inline(never)]
    fn branch(&mut self, mut prefix: M::Value, children: &[S]) -> Result<M::Value> {
        let (Outside { agenda, places, suffixes, .. }, algebra) =
            (&mut *self.pass, &self.charted.algebra);
        places.clear();
        for child in children {
            places.push(agenda.place(child, self.charted)?);
        }
        let mut suffix = algebra.one();
        for &place in places.iter().skip(1).rev() {
            let longer = algebra.join(&agenda.at(place).0.inside, &suffix);
            suffixes.push(std::mem::replace(&mut suffix, longer));
        }
        for &place in &*places {
            let (values, memory) = agenda.at(place);
            merge(algebra, (&mut values.outside, memory), algebra.join(&prefix, &suffix))?;
            prefix = algebra.join(&prefix, &values.inside);
            suffix = suffixes.pop().unwrap_or(suffix);
        }
        Ok(prefix)
    }

    /// Takes a matrix for all states of the level, if that is quicker, and says whether it did.
    #[inline(never)]
    fn multiply(&mut self, step: &MatrixStep<S, L, W>) -> Result<bool> {
        let Charted { algebra, zero, .. } = self.charted;
        let mut rows = Vec::with_capacity(self.states.len());
        for (state, values) in self.states.iter().filter(|(_, values)| self.covers(values)) {
            rows.push(((step.row)(state), &values.outside));
        }
        let Some(sums) = self.pass.transposes.multiply(step.weights, &rows, self.context)? else {
            return Ok(false);
        };
        for (to, sum) in sums.into_iter().enumerate().filter(|(_, sum)| sum != zero) {
            let prefix = match step.weights.target(to) {
                Some(Some(weight)) => algebra.join(&sum, &algebra.lift(weight)),
                Some(None) => sum,
                None => continue,
            };
            self.take((step.label)(to), prefix, &[(step.child)(to)])?;
        }
        Ok(true)
    }
}

impl<S: State, L: State, W: Weight, M: Merge<W> + Copy> Receiver<S, L, W>
    for Expansion<'_, '_, S, L, W, M>
{
    fn add(&mut self, label: Option<L>, weight: Parts<W>, children: &[S]) {
        let algebra = &self.charted.algebra;
        if self.result.is_ok()
            && let Err(error) =
                self.take(label, algebra.join(self.outside, &lift_parts(algebra, weight)), children)
        {
            self.result = Err(error);
        }
    }

    fn matrix(&mut self, step: &MatrixStep<S, L, W>) -> bool {
        if self.matrices == self.multiplied.len() {
            // A product does not tell a state that is reached with the value zero from one that is not.
            let multiplied = self.pass.scope != Scope::Reachable
                && self.multiply(step).map_err(|error| self.result = Err(error)).unwrap_or(true);
            self.multiplied.push(multiplied);
        }
        self.matrices += 1;
        self.multiplied[self.matrices - 1]
    }
}

/// The states that wait, in a level for each depth.
struct Agenda<S, V> {
    slots: Vec<Level<S, V>>,
    depths: Depths,
    /// The slot and the place of the last state that was asked for.
    last: (usize, usize),
    /// The states of the last level, as a guess at those of the next.
    expected: usize,
    memory: Memory,
}

impl<S: State, V: Clone> Agenda<S, V> {
    fn new(memory: Memory) -> Self {
        Self { slots: Vec::new(), depths: Depths::default(), last: (0, 0), expected: 0, memory }
    }

    /// The slot and the place of `state`, which begins to wait if it is new.
    #[inline(always)]
    fn place<W, M: Merge<W, Value = V>>(
        &mut self,
        state: &S,
        charted: &Charted<S, M, V>,
    ) -> Result<(usize, usize)> {
        if !self.slots.get(self.last.0).is_some_and(|level| follows(level, &mut self.last.1, state))
        {
            self.last = self.find(state, charted)?;
        }
        Ok(self.last)
    }

    #[inline(never)]
    fn find<W, M: Merge<W, Value = V>>(
        &mut self,
        state: &S,
        charted: &Charted<S, M, V>,
    ) -> Result<(usize, usize)> {
        let Charted { algebra, zero, chart, .. } = charted;
        let slot = self.depths.slot(chart.depth(state));
        if slot == self.slots.len() {
            let level = Hashed::new(self.memory.open());
            self.memory.push(&mut self.slots, level)?;
        }
        if self.expected > 0 {
            self.slots[slot].reserve(std::mem::take(&mut self.expected))?;
        }
        let fresh = || {
            let inside =
                chart.value(state).map_or_else(|| zero.clone(), |value| value.into_owned());
            let owned = algebra.heap_bytes(&inside);
            (Values { outside: zero.clone(), inside }, owned)
        };
        Ok((slot, self.slots[slot].enter(state, fresh)?))
    }

    #[inline(always)]
    fn at(&mut self, (slot, place): (usize, usize)) -> (&mut Values<V>, &mut Memory) {
        self.slots[slot].at(place)
    }

    fn pop(&mut self) -> Option<Level<S, V>> {
        let slot = self.depths.pop_least()?;
        self.expected = if self.depths.least().is_none() {
            self.slots[slot].entries().len().min(1024)
        } else {
            0
        };
        Some(std::mem::replace(&mut self.slots[slot], Hashed::new(self.memory.open())))
    }
}

/// Gives each depth in use a slot of its own, from 0 up.
#[derive(Default)]
struct Depths {
    slots: BTreeMap<usize, usize>,
    free: Vec<usize>,
    /// The last depth that was asked for, and its slot.
    last: Option<(usize, usize)>,
}

impl Depths {
    #[inline]
    fn slot(&mut self, depth: usize) -> usize {
        if let Some((_, slot)) = self.last.filter(|last| last.0 == depth) {
            return slot;
        }
        let used = self.slots.len();
        let slot = *self.slots.entry(depth).or_insert_with(|| self.free.pop().unwrap_or(used));
        self.last.insert((depth, slot)).1
    }

    fn least(&self) -> Option<usize> {
        self.slots.keys().next().copied()
    }

    /// Frees the slot of the least depth.
    fn pop_least(&mut self) -> Option<usize> {
        let (_, slot) = self.slots.pop_first()?;
        self.free.push(slot);
        self.last = None;
        Some(slot)
    }
}

/// Moves `place` on by one, if `key` is there.
#[inline(always)]
fn follows<K: State, V>(table: &Hashed<K, V>, place: &mut usize, key: &K) -> bool {
    let follows = table.entries().get(*place + 1).is_some_and(|(next, _)| next == key);
    *place += usize::from(follows);
    follows
}

#[inline(always)]
fn merge<W, M: Merge<W>>(
    algebra: &M,
    (into, memory): (&mut M::Value, &mut Memory),
    other: M::Value,
) -> Result<()> {
    let before = algebra.heap_bytes(into);
    algebra.merge(into, other);
    memory.adjust(before, algebra.heap_bytes(into))
}
