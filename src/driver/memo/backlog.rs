//! The moves that wait for their children during a depth-first search.
//!
//! A move that waits is recorded, so that the rules need not be called again. Memory is still
//! bounded by the states and not by the moves: a state that would record too many *spills* them.
//! It keeps only the numbers of their unsolved children, and the rules are called a second time.

use crate::backend::Memory;
use crate::error::{Attempt, Halt, Result};

/// All states together may record this many children,
const BUDGET: usize = 4096;
/// and past that each may record this many.
const ALLOWANCE: usize = 16;

/// In the stack of spilled children, it lies under those of each state.
const BOUNDARY: usize = usize::MAX;

/// A child of a recorded move. The children of one move are adjacent.
#[derive(Clone, Copy)]
pub struct Waiting<W> {
    pub child: usize,
    weight: W,
    /// How many children the move has.
    arity: usize,
}

/// The waiting moves of the states on a path, those of the deepest last.
pub struct Backlog<W> {
    terms: Vec<Waiting<W>>,
    /// Where the terms of the state in hand start.
    start: usize,
    /// Whether the state in hand has spilled or failed.
    irregular: bool,
    fault: Option<Halt>,
    spilled: Spilled,
    memory: Memory,
}

impl<W: Copy> Backlog<W> {
    pub fn new(memory: Memory) -> Self {
        let spilled = Spilled { stack: Vec::new(), seen: Vec::new(), memory: memory.open() };
        Self { terms: Vec::new(), start: 0, irregular: false, fault: None, spilled, memory }
    }

    #[inline(always)]
    pub fn terms(&self) -> &[Waiting<W>] {
        &self.terms
    }

    /// Begins the moves of a state, and returns where its terms start.
    #[inline(always)]
    pub fn open(&mut self) -> usize {
        self.start = self.terms.len();
        self.start
    }

    /// Records a move that could not be summed. The rules cannot be interrupted, so an error is
    /// kept for [`close`](Self::close).
    #[inline(always)]
    pub fn defer(
        &mut self,
        weight: W,
        children: impl ExactSizeIterator<Item = Result<usize>>,
        is_known: impl Fn(usize) -> bool,
    ) {
        let arity = children.len();
        if arity == 0 {
            return self.fail(Halt::NARROW);
        }
        for child in children {
            let term = child.map(|child| Waiting { child, weight, arity });
            if let Err(error) = term.and_then(|term| self.memory.push(&mut self.terms, term)) {
                return self.fail(error.into());
            }
        }
        if self.terms.len() > BUDGET && self.terms.len() - self.start > ALLOWANCE {
            self.spill(&is_known);
        }
    }

    /// Ends the moves of a state, and says whether they were spilled. A move that was deferred though it
    /// lacked no child needs wider cells.
    #[inline(always)]
    pub fn close(&mut self, is_known: impl Fn(usize) -> bool) -> Attempt<bool> {
        if self.irregular { self.close_irregular(&is_known).map(|()| true) } else { Ok(false) }
    }

    /// Takes back the moves from `start` on, and says whether `accept` took them all.
    #[inline(always)]
    pub fn replay(
        &mut self,
        start: usize,
        mut accept: impl FnMut(W, &[Waiting<W>]) -> bool,
    ) -> bool {
        let mut rest = &self.terms[start..];
        while let Some(first) = rest.first() {
            let (own, later) = rest.split_at(first.arity);
            if !accept(first.weight, own) {
                return false;
            }
            rest = later;
        }
        self.terms.truncate(start);
        true
    }

    /// The next child of the deepest state that spilled, in the order in which they were named.
    /// After `None`, that state is forgotten.
    #[inline]
    pub fn next_spilled(&mut self) -> Option<usize> {
        self.spilled.stack.pop().filter(|&child| child != BOUNDARY)
    }

    #[cold]
    fn fail(&mut self, error: Halt) {
        self.terms.truncate(self.start);
        self.irregular = true;
        self.fault.get_or_insert(error);
    }

    #[cold]
    #[inline(never)]
    fn spill(&mut self, is_known: &dyn Fn(usize) -> bool) {
        let boundary = (!std::mem::replace(&mut self.irregular, true)).then_some(BOUNDARY);
        let children = self.terms.drain(self.start..).map(|term| term.child);
        if self.fault.is_none() {
            let mut waiting = boundary.into_iter().chain(children.filter(|&c| !is_known(c)));
            self.fault =
                waiting.try_for_each(|child| self.spilled.push(child)).err().map(Halt::from);
        }
    }

    #[cold]
    fn close_irregular(&mut self, is_known: &dyn Fn(usize) -> bool) -> Attempt<()> {
        self.spill(is_known);
        self.irregular = false;
        self.fault.take().map_or(Ok(()), Err)?;
        let own = self.spilled.stack.rsplit_mut(|&child| child == BOUNDARY).next();
        own.filter(|own| !own.is_empty()).ok_or(Halt::NARROW)?.reverse();
        Ok(())
    }
}

/// A stack of children to solve, whose length is in proportion to the distinct ones.
struct Spilled {
    stack: Vec<usize>,
    /// A bit for each number, all clear between calls.
    seen: Vec<u64>,
    memory: Memory,
}

impl Spilled {
    #[inline]
    fn push(&mut self, child: usize) -> Result<()> {
        if self.stack.len() == self.stack.capacity() {
            self.deduplicate()?;
            let capacity = BUDGET.max(2 * self.stack.len());
            self.memory.reserve(&mut self.stack, capacity)?;
        }
        self.stack.push(child);
        Ok(())
    }

    /// Keeps only the topmost entry of each child, which is solved before the others are reached.
    fn deduplicate(&mut self) -> Result<()> {
        let Self { stack, seen, memory } = self;
        let is_child = |entry: &&usize| **entry != BOUNDARY;
        let words = stack.iter().filter(is_child).max().map_or(0, |child| child / 64 + 1);
        memory.reserve(seen, words)?;
        seen.resize(words.max(seen.len()), 0);
        let mut is_new = |child: usize| {
            let word = &mut seen[child / 64];
            let bit = 1 << (child % 64);
            std::mem::replace(word, *word | bit) & bit == 0
        };
        stack.reverse();
        stack.retain(|&entry| entry == BOUNDARY || is_new(entry));
        stack.reverse();
        stack.iter().filter(is_child).for_each(|child| seen[child / 64] = 0);
        Ok(())
    }
}
