//! The work that a depth-first search has put off: states to solve, and the moves that wait for
//! them.
//!
//! A move that waits is recorded, so that the rules need not be called again. Its memory is bounded
//! by the states, not by the moves: past a budget the moves of a state are dropped, to be asked for
//! a second time, and a state that many moves wait for is listed once.

use crate::backend::Memory;
use crate::error::{Error, Result};

/// The children of recorded moves may number this many,
const BUDGET: usize = 4096;
/// and this many more for each state that waits.
const BUDGET_PER_STATE: usize = 4;

/// In the stack of states, it lies under those that one state waits for.
const RESUME: usize = usize::MAX;

/// What a search does next.
pub enum Task {
    /// Solve this state, unless that has been done since it was listed.
    Solve(usize),
    /// Finish the latest state that waits, whose children are now solved.
    Resume,
}

/// What became of the moves of a state.
#[derive(Clone, Copy, PartialEq)]
pub enum Deferred {
    /// None had to wait.
    Nothing,
    /// Those that wait are recorded.
    Recorded,
    /// Too many wait, and the rules must be called again.
    Dropped,
}

pub struct Backlog<W> {
    /// The states to solve, the next on top.
    states: Vec<usize>,
    /// The weight of each recorded move, and where its children start.
    moves: Vec<(W, usize)>,
    children: Vec<usize>,
    /// How many states wait.
    depth: usize,
    /// What has become of the moves of the state in hand.
    deferred: Deferred,
    fault: Option<Error>,
    memory: Memory,
}

impl<W: Copy> Backlog<W> {
    pub fn new(roots: &[usize], mut memory: Memory) -> Result<Self> {
        let mut states = Vec::new();
        memory.reserve(&mut states, roots.len())?;
        states.extend(roots.iter().rev());
        let (moves, children, deferred) = (Vec::new(), Vec::new(), Deferred::Nothing);
        Ok(Self { states, moves, children, depth: 0, deferred, fault: None, memory })
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Task> {
        let top = self.states.pop()?;
        self.depth -= usize::from(top == RESUME);
        Some(if top == RESUME { Task::Resume } else { Task::Solve(top) })
    }

    /// How many moves are recorded.
    #[inline]
    pub fn recorded(&self) -> usize {
        self.moves.len()
    }

    /// Puts off a move of the state in hand, until those `children` that are not known are solved.
    /// The rules cannot be interrupted, so an error is kept for [`close`](Self::close).
    #[inline(always)]
    pub fn defer(
        &mut self,
        weight: W,
        children: impl Iterator<Item = Result<usize>>,
        is_known: impl Fn(usize) -> bool,
    ) {
        if self.fault.is_none()
            && let Err(error) = self.try_defer(weight, children, is_known)
        {
            self.fault = Some(error);
        }
    }

    #[inline(always)]
    fn try_defer(
        &mut self,
        weight: W,
        children: impl Iterator<Item = Result<usize>>,
        is_known: impl Fn(usize) -> bool,
    ) -> Result<()> {
        if self.deferred == Deferred::Nothing {
            (self.deferred, self.depth) = (Deferred::Recorded, self.depth + 1);
            self.push(RESUME)?;
        }
        let start = self.children.len();
        for child in children {
            let child = child?;
            self.memory.push(&mut self.children, child)?;
            if !is_known(child) {
                self.push(child)?;
            }
        }
        if self.children.len().max(self.moves.len()) > BUDGET + BUDGET_PER_STATE * self.depth {
            self.deferred = Deferred::Dropped;
            self.children.truncate(start);
            return Ok(());
        }
        self.memory.push(&mut self.moves, (weight, start))
    }

    /// Ends the moves of the state in hand, before which `recorded` moves were recorded. Its
    /// children will be solved in the order in which they were named.
    #[inline(always)]
    pub fn close(&mut self, recorded: usize) -> Result<Deferred> {
        let deferred = std::mem::replace(&mut self.deferred, Deferred::Nothing);
        if deferred == Deferred::Nothing {
            return Ok(deferred);
        }
        if let Some(error) = self.fault.take() {
            return Err(error);
        }
        if deferred == Deferred::Dropped {
            self.replay(recorded, |_, _| true);
        }
        let resume = self.states.iter().rposition(|&state| state == RESUME);
        self.states[resume.map_or(0, |place| place + 1)..].reverse();
        Ok(deferred)
    }

    /// Takes back all but the first `recorded` moves, for as long as `visit` accepts them.
    #[inline(always)]
    pub fn replay(&mut self, recorded: usize, mut visit: impl FnMut(W, &[usize]) -> bool) -> bool {
        while self.moves.len() > recorded
            && let Some((weight, start)) = self.moves.pop()
        {
            if !visit(weight, &self.children[start..]) {
                return false;
            }
            self.children.truncate(start);
        }
        true
    }

    #[inline(always)]
    fn push(&mut self, state: usize) -> Result<()> {
        if self.states.len() == self.states.capacity() {
            make_room(&mut self.states, self.depth, &mut self.memory)?;
        }
        self.states.push(state);
        Ok(())
    }
}

/// Leaves a full stack at most half full. If it is long for its `depth`, it first keeps only the
/// topmost entry of each state, which is solved before the others are looked at.
#[cold]
fn make_room(states: &mut Vec<usize>, depth: usize, memory: &mut Memory) -> Result<()> {
    if states.len() > BUDGET + BUDGET_PER_STATE * depth {
        let greatest = states.iter().filter(|&&state| state != RESUME).max().map_or(0, |&n| n);
        let mut account = memory.open();
        let mut seen = account.filled(greatest / 64 + 1, 0u64)?;
        let mut is_new = |state: usize| {
            let (word, bit) = (&mut seen[state / 64], 1 << (state % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        states.reverse();
        states.retain(|&state| state == RESUME || is_new(state));
        states.reverse();
    }
    memory.reserve(states, 2 * states.len() + 8)
}
