//! The value of every state, and what to do there.

use std::cell::RefCell;
use std::collections::VecDeque;

use super::Run;
use super::outside::{Level, Outside, Scope};
use super::walk::{Walker, WalkerOf};
use crate::backend::Backend;
use crate::driver::{Driver, Focus, Keep, Key, Stats};
use crate::error::Result;
use crate::merge::{Merge, Selective};
use crate::transition::{Layered, Layers, Problem};

impl<'p, V: Driver + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// The value of every reachable state under `algebra`. It never prunes.
    ///
    /// **Cost:** one pass of the driver that keeps its table, or checkpoints if that does not fit.
    pub fn table<M: Merge<V::Weight>>(&self, algebra: &'p M) -> Result<ValueTable<'p, V, &'p M>> {
        self.ask(Keep::All, |job| {
            let solved = self.view.solve(job, algebra)?;
            Ok(ValueTable::new(Walker::new(self.view, algebra, solved, job.context.clone())))
        })
    }

    /// The table of least costs for the problem's own goal.
    #[cfg(feature = "cli")]
    pub(crate) fn cost_table(&self) -> Result<ValueTable<'p, V, crate::merge::Cheapest>>
    where
        V::Weight: crate::weight::Number,
    {
        self.ask(Keep::All, |job| {
            let (algebra, solved) =
                (crate::merge::Cheapest(V::GOAL), self.view.least_costs::<true, B>(job)?);
            Ok(ValueTable::new(Walker::new(self.view, algebra, solved, job.context.clone())))
        })
    }
}

/// The values of a problem's states under an algebra `M`, from [`Run::table`]. A state of a layered
/// problem is a pair of a layer and the plugin's state.
///
/// **Law:** ask only about states that a root reaches. Any other gives `None` or, if the backend
/// happens to hold a cell for it, a value that is not to be relied on.
///
/// **Cost:** the table holds the run's memory, and the run's limits go on applying. A layered table
/// that did not fit recomputes layers from checkpoints, which is quickest from early layers to late.
///
/// # Errors
/// Each method fails at a limit, as a query does.
pub struct ValueTable<'p, V: Problem, M: Merge<V::Weight>> {
    walker: RefCell<WalkerOf<'p, V, M>>,
    forward: RefCell<Option<Forward<V, M>>>,
}

/// Levels, each with its depth.
type Levels<S, V> = VecDeque<(usize, Level<S, V>)>;

/// A pass from the start, and the last levels that it has passed.
struct Forward<V: Problem, M: Merge<V::Weight>> {
    pass: Outside<V::State, V::Move, V::Weight, M>,
    passed: Levels<V::State, M::Value>,
    /// The least depth that has not been dropped, and the memory of `passed`.
    kept: usize,
    bytes: usize,
}

impl<'p, V: Driver, M: Merge<V::Weight> + Copy> ValueTable<'p, V, M> {
    fn new(walker: WalkerOf<'p, V, M>) -> Self {
        Self { walker: walker.into(), forward: None.into() }
    }

    /// The merge of the solutions of `state`, or `None` if that is the algebra's zero.
    pub fn value(&self, state: &V::State) -> Result<Option<M::Value>> {
        let charted = &mut self.walker.borrow_mut().charted;
        charted.chart.focus(state, Focus::Own)?;
        Ok(charted
            .chart
            .value(state)
            .map(|value| value.into_owned())
            .filter(|value| *value != charted.zero))
    }

    /// The label of the first best move of `state`. It is `None` if the state has no solution, or
    /// if that move has no label.
    pub fn best_move(&self, state: &V::State) -> Result<Option<V::Move>>
    where
        M: Selective<V::Weight>,
    {
        Ok(self.walker.borrow_mut().best_move(state)?.flatten())
    }

    /// The labels of the first best solution of `state`, as [`Solution::moves`](crate::Solution::moves)
    /// orders them, or `None` if it has no solution.
    pub fn solution_from(&self, state: &V::State) -> Result<Option<Vec<V::Move>>>
    where
        M: Selective<V::Weight>,
    {
        let walker = &mut *self.walker.borrow_mut();
        let solvable = walker.best_move(state)?;
        solvable
            .map(|_| {
                walker.walk_from(Some(state.clone()), &mut |values| values.len() - 1, &mut |_| {})
            })
            .transpose()
    }

    /// Every reachable state once, with its value, zero included. Parents come before their
    /// children, so layers come in order. The iterator ends after an error.
    ///
    /// **Cost:** a pass over the moves, which hashes the states that wait for their turn.
    pub fn states(&self) -> impl Iterator<Item = Result<(V::State, M::Value)>> {
        let mut pass = Some(Outside::new(&self.walker.borrow(), Scope::Reachable));
        let (mut level, mut place) = (None::<Level<V::State, M::Value>>, 0);
        std::iter::from_fn(move || {
            loop {
                place += 1;
                match level.as_ref().and_then(|level| level.entries().get(place - 1)) {
                    Some((state, values)) if V::is_stated(state) => {
                        return Some(Ok((state.clone(), values.inside.clone())));
                    }
                    Some(_) => continue,
                    None => (level, place) = (None, 0),
                }
                let advanced = pass
                    .take()?
                    .and_then(|mut pass| Ok((pass.advance(&mut self.walker.borrow_mut())?, pass)));
                match advanced {
                    Ok((next, advanced)) => (level, pass) = (Some(next?), Some(Ok(advanced))),
                    Err(error) => return Some(Err(error)),
                }
            }
        })
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.walker.borrow().context().stats()
    }
}

impl<P: Layered, M: Merge<P::Weight> + Copy> ValueTable<'_, Layers<'_, P>, M> {
    /// The merge of the paths from the start to `state`, or `None` if that is the algebra's zero. It
    /// may be asked about any state.
    ///
    /// **Cost:** a pass over the moves of the layers before it. The table keeps those layers while
    /// they take at most half of the free memory, and otherwise starts over for an earlier one.
    pub fn forward(&self, state: &(usize, P::State)) -> Result<Option<M::Value>> {
        let (walker, kept) = (&mut *self.walker.borrow_mut(), &mut *self.forward.borrow_mut());
        let depth = walker.charted.chart.depth(state);
        let mut forward = match kept.take().filter(|forward| forward.kept <= depth) {
            Some(forward) => forward,
            None => Forward {
                pass: Outside::new(walker, Scope::Outside)?,
                passed: VecDeque::new(),
                kept: 0,
                bytes: 0,
            },
        };
        while let Some(next) = forward.pass.depth().filter(|&next| next <= depth) {
            while forward.bytes > walker.trail.context.memory.available()
                && let Some((dropped, mut level)) = forward.passed.pop_front()
            {
                (forward.kept, forward.bytes) =
                    (dropped + 1, forward.bytes - level.memory().used());
            }
            let Some(mut level) = forward.pass.advance(walker)? else { break };
            let entry = 2 * size_of_val(&level);
            level.memory().grow(entry)?;
            forward.bytes += level.memory().used();
            forward.passed.push_back((next, level));
        }
        let passed = &kept.insert(forward).passed;
        let level =
            passed.binary_search_by_key(&depth, |level| level.0).ok().map(|place| &passed[place].1);
        let value = level.and_then(|level| Some(&level.entries()[level.find(state)?].1.outside));
        Ok(value.filter(|&value| *value != walker.charted.zero).cloned())
    }
}
