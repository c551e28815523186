//! The value of every state, and what to do there.

use std::cell::RefCell;
use std::collections::VecDeque;

use super::Run;
use super::lazy::{Cursor, Lazy};
use super::outside::{Level, Outside, Scope};
use super::walk::{Walker, WalkerOf};
use crate::backend::Backend;
use crate::driver::{Driver, Focus, Job, Keep, Key, Solved, Stats};
use crate::error::Result;
use crate::merge::{Merge, Selective};
use crate::transition::{Layered, Layers, Problem};

impl<'p, V: Driver + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// The value of every reachable state under `algebra`. It never prunes.
    ///
    /// **Cost:** one pass of the driver that keeps its table, or checkpoints if that does not fit.
    pub fn table<M: Merge<V::Weight>>(&self, algebra: &'p M) -> Result<ValueTable<'p, V, &'p M>> {
        algebra.validate()?;
        let view = self.view;
        self.table_of(algebra, move |job| view.solve(job, algebra))
    }

    /// The table of least costs for the problem's own goal.
    #[cfg(feature = "cli")]
    pub(crate) fn cost_table(&self) -> Result<ValueTable<'p, V, crate::merge::Cheapest>>
    where
        V::Weight: crate::weight::Number,
    {
        let view = self.view;
        self.table_of(crate::merge::Cheapest(V::GOAL), move |job| view.least_costs::<true, B>(job))
    }

    fn table_of<M: Merge<V::Weight> + Copy + 'p>(
        &self,
        algebra: M,
        solve: impl Fn(&Job<'p, B>) -> Result<Solved<'p, V::State, M::Value>> + 'p,
    ) -> Result<ValueTable<'p, V, M>> {
        let view = self.view;
        let reader = Lazy::new(self.job(Keep::All), move |job| {
            let walker = Walker::new(view, algebra, solve(job)?, job.context.clone());
            Ok(Reader { walker, forward: None })
        })?;
        Ok(ValueTable { reader: reader.into() })
    }
}

/// The values of a problem's states under an algebra `M`, from [`Run::table`]. A state of a layered
/// problem is a pair of a layer and the plugin's state.
///
/// A state that no root reaches gives `None`, or its right answer if the backend happens to hold that.
/// An array does not count a move of such a state that leaves the space.
///
/// **Cost:** the table holds the run's memory, and the run's limits go on applying. A layered table
/// that did not fit recomputes layers from checkpoints, which is quickest from early layers to late.
///
/// # Errors
/// Each method fails at a limit, as a query does.
pub struct ValueTable<'p, V: Problem, M: Merge<V::Weight>> {
    reader: RefCell<Lazy<'p, Reader<'p, V, M>>>,
}

/// A chart, and the forward values that have been read from it.
struct Reader<'p, V: Problem, M: Merge<V::Weight>> {
    walker: WalkerOf<'p, V, M>,
    forward: Option<Forward<V, M>>,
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
    fn read<R>(&self, mut read: impl FnMut(&mut WalkerOf<'p, V, M>) -> Result<R>) -> Result<R> {
        self.reader.borrow_mut().read(|reader| read(&mut reader.walker))
    }

    /// The merge of the solutions of `state`, or `None` if that is the algebra's zero.
    pub fn value(&self, state: &V::State) -> Result<Option<M::Value>> {
        self.read(|Walker { charted, .. }| {
            charted.chart.focus(state, Focus::Own)?;
            let value = charted.chart.value(state).map(|value| value.into_owned());
            Ok(value.filter(|value| *value != charted.zero))
        })
    }

    /// The label of the first best move of `state`. It is `None` if the state has no solution, or
    /// if that move has no label.
    pub fn best_move(&self, state: &V::State) -> Result<Option<V::Move>>
    where
        M: Selective<V::Weight>,
    {
        Ok(self.read(|walker| walker.best_move(state))?.flatten())
    }

    /// The labels of the first best solution of `state`, as [`Solution::moves`](crate::Solution::moves)
    /// orders them, or `None` if it has no solution.
    pub fn solution_from(&self, state: &V::State) -> Result<Option<Vec<V::Move>>>
    where
        M: Selective<V::Weight>,
    {
        self.read(|walker| {
            let solvable = walker.best_move(state)?;
            let last = &mut |values: &[M::Value]| values.len() - 1;
            solvable.map(|_| walker.walk_from(Some(state.clone()), last, &mut |_| true)).transpose()
        })
    }

    /// Every reachable state once, with its value, zero included. Parents come before their
    /// children, so layers come in order. The iterator ends after an error.
    ///
    /// **Cost:** a pass over the moves, which hashes the states that wait for their turn.
    pub fn states(&self) -> impl Iterator<Item = Result<(V::State, M::Value)>> {
        let mut cursor = Cursor::new();
        std::iter::from_fn(move || {
            cursor.next(
                &mut self.reader.borrow_mut(),
                |reader| LevelOrder::<V, M>::new(&mut reader.walker),
                |order, reader| order.next(&mut reader.walker),
                |(state, _)| state,
            )
        })
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.reader.borrow().context.stats()
    }
}

impl<P: Layered, M: Merge<P::Weight> + Copy> ValueTable<'_, Layers<'_, P>, M> {
    /// The merge of the paths from the start to `state`, or `None` if that is the algebra's zero. It
    /// may be asked about any state.
    ///
    /// **Cost:** a pass over the moves of the layers before it. The table keeps those layers while
    /// they take at most half of the free memory, and otherwise starts over for an earlier one.
    pub fn forward(&self, state: &(usize, P::State)) -> Result<Option<M::Value>> {
        self.reader.borrow_mut().read(|reader| reader.forward(state))
    }
}

impl<V: Problem, M: Merge<V::Weight> + Copy> Reader<'_, V, M> {
    fn forward(&mut self, state: &V::State) -> Result<Option<M::Value>> {
        let Self { walker, forward: kept } = self;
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

/// A pass over the reachable states, and its place in the last level.
struct LevelOrder<V: Problem, M: Merge<V::Weight>> {
    pass: Outside<V::State, V::Move, V::Weight, M>,
    level: Option<Level<V::State, M::Value>>,
    place: usize,
}

impl<V: Driver, M: Merge<V::Weight> + Copy> LevelOrder<V, M> {
    fn new(walker: &mut WalkerOf<V, M>) -> Result<Self> {
        let context = walker.context();
        // No other storage could take up a list in this order, so where memory is short, a dry run
        // first makes sure that it fits.
        if context.plan().orders_by_index()
            && context.memory.peak() > context.memory.available() / 64
        {
            let mut pass = Outside::new(walker, Scope::Reachable)?;
            while pass.advance(walker)?.is_some() {}
        }
        Ok(Self { pass: Outside::new(walker, Scope::Reachable)?, level: None, place: 0 })
    }

    fn next(&mut self, walker: &mut WalkerOf<V, M>) -> Result<Option<(V::State, M::Value)>> {
        loop {
            while let Some((state, values)) =
                self.level.as_ref().and_then(|level| level.entries().get(self.place))
            {
                self.place += 1;
                if V::is_stated(state) {
                    return Ok(Some((state.clone(), values.inside.clone())));
                }
            }
            // The last level goes before the next one takes memory.
            (self.level, self.place) = (None, 0);
            let Some(level) = self.pass.advance(walker)? else { return Ok(None) };
            self.level = Some(level);
        }
    }
}
