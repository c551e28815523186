//! In what order states are solved.
//!
//! A driver turns a problem, an algebra and a backend into the values of the roots and, if asked,
//! a [`Chart`] of all values. That is all that the queries know of it.

mod checkpoints;
mod cone;
mod context;
mod fallback;
pub(crate) mod game;
mod interval;
mod lattice;
pub(crate) mod laws;
mod layered;
mod memo;
mod numbered;
mod plan;
mod prepared;
mod stats;
mod tabulate;
mod transposes;

use std::borrow::Cow;
use std::sync::Arc;

pub use numbered::{Memo, Tabulated};
pub use stats::{Progress, Stats};

pub(crate) use context::{Context, Options, Pace};
pub(crate) use fallback::Fallbacks;
pub(crate) use numbered::{Interned, Numbering, SparseMemo};
pub(crate) use prepared::Prepared;
pub(crate) use transposes::Transposes;

use plan::Plan;

#[cfg(feature = "cli")]
pub(crate) use context::{DEFAULT_MEMORY_LIMIT, lock};

use crate::backend::{Backend, Storage};
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Feasible, Merge};
use crate::space::Private;
use crate::transition::{Goal, Problem, Receiver, Transition, Visit, moves_of};
use crate::weight::{Number, Numeric};

/// The states of the plugin behind a view, by which tables are keyed.
pub type Key<V> = <<V as Driver>::Rules as Problem>::State;
/// The type in which the weights of a problem are summed.
pub type CostOf<P> = <<P as Problem>::Weight as Numeric>::Cost;

/// Which values a query will ask for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keep {
    /// Those of the roots.
    Roots,
    /// Those along one walk down from a root.
    Walk,
    /// Any, many times over.
    All,
}

/// Which values are read next, from some state.
#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    /// Those of its children, and then only of states that they reach.
    Path,
    /// Those of the children of any state of its depth.
    Children,
    /// Its own.
    Own,
}

/// The values of the states that can be reached from the roots.
pub trait Chart<S, V: Clone> {
    /// Announces which values are read next, so that they can be recomputed.
    fn focus(&mut self, _state: &S, _focus: Focus) -> Result<()> {
        Ok(())
    }

    /// The value of a state in focus; `None` stands for zero.
    fn value(&self, state: &S) -> Option<Cow<'_, V>>;

    /// For an optimum, lists as floats the costs of `count` consecutive integer states from `first`
    /// on, if that is quicker than their values one at a time, and says whether it did.
    fn costs(&self, _first: &S, _count: usize, _list: &mut Vec<f64>) -> bool {
        false
    }

    /// For the problem's own goal, the target of the first best jump from `state` within its layer, if
    /// that is known.
    fn best_jump(&self, _state: &S) -> Option<usize> {
        None
    }

    /// A number that is greater for a child than for its parent.
    fn depth(&self, state: &S) -> usize;
}

/// The values of the roots, in their order, and a chart if one was asked for.
pub struct Solved<'c, S, V> {
    pub roots: Vec<V>,
    pub chart: Option<Box<dyn Chart<S, V> + 'c>>,
}

/// What the search for the best solution found.
pub struct Found<'c, S, C> {
    /// The chart is true along the best solutions, and elsewhere no better than the truth.
    pub solved: Solved<'c, S, C>,
    /// If the best is not proved, a cost that no solution beats: `OVERFLOWED` if none is known.
    pub floor: Option<C>,
    /// The limit that ended the search.
    pub stopped: Option<Error>,
}

impl<'c, S, C> From<Solved<'c, S, C>> for Found<'c, S, C> {
    fn from(solved: Solved<'c, S, C>) -> Self {
        Self { solved, floor: None, stopped: None }
    }
}

/// What a driver is given beside the problem and the algebra.
pub struct Job<'c, B> {
    pub context: Arc<Context<'c>>,
    pub backend: Arc<B>,
    pub keep: Keep,
    /// Whether dense storage may use the row kernels.
    pub kernels: bool,
}

impl<B> Clone for Job<'_, B> {
    fn clone(&self) -> Self {
        Self { context: self.context.clone(), backend: self.backend.clone(), ..*self }
    }
}

impl<B> Job<'_, B> {
    /// Which shipped backend the job has, if it has one. A tree is a way to run dense storage.
    fn storage<S>(&self) -> Option<Storage>
    where
        B: Backend<S>,
    {
        self.backend
            .shipped(Private(()))
            .map(|own| if own == Storage::Tree { Storage::Dense } else { own })
    }
}

/// The view of a problem, with the driver for its shape.
pub trait Driver: Transition + Copy {
    /// The plugin behind the view.
    type Rules: Problem<Move = Self::Move, Weight = Self::Weight>;

    /// The plugin's own name for a state of the view.
    fn key(state: Self::State) -> Key<Self>;

    /// Whether a state of the view is one of the plugin's own.
    fn is_stated(_state: &Self::State) -> bool {
        true
    }

    /// A state of the view, for a message.
    fn name(state: &Self::State) -> String {
        format!("{state:?}")
    }

    /// Whether [`Storage::Tree`] runs the problem in a tree.
    fn suits_a_tree(self, _context: &Context) -> bool {
        false
    }

    /// Gives `receiver` the moves of `state`, as the plugin stated them.
    fn visit(
        self,
        state: &Self::State,
        receiver: &mut dyn Receiver<Self::State, Self::Move, Self::Weight>,
    ) {
        let add: Visit<_, _, Self::Weight> =
            &mut |label, weight, children| receiver.add(label, weight.into(), children);
        moves_of(&self, state, add);
    }

    /// Evaluates any algebra.
    fn solve<'c, M, B>(
        self,
        job: &Job<'c, B>,
        algebra: M,
    ) -> Result<Solved<'c, Self::State, M::Value>>
    where
        Self: 'c,
        M: Merge<Self::Weight> + Copy + 'c,
        B: Backend<Key<Self>> + 'c;

    /// The roots of [`solve`](Self::solve). A driver may leave out its code for charts here, which
    /// would otherwise be compiled for every algebra.
    fn values<M, B>(self, job: &Job<B>, algebra: M) -> Result<Vec<M::Value>>
    where
        M: Merge<Self::Weight> + Copy,
        B: Backend<Key<Self>>,
    {
        Ok(self.solve(job, algebra)?.roots)
    }

    /// Evaluates the least costs for the problem's own goal. The code for a chart is compiled only
    /// if `CHART` is set.
    fn least_costs<'c, const CHART: bool, B>(
        self,
        job: &Job<'c, B>,
    ) -> Result<Solved<'c, Self::State, CostOf<Self>>>
    where
        Self: 'c,
        Self::Weight: Number,
        B: Backend<Key<Self>> + 'c,
    {
        let alone = |roots| Solved { roots, chart: None };
        if const { matches!(Self::GOAL, Goal::Any) } {
            if CHART { self.solve(job, Feasible) } else { self.values(job, Feasible).map(alone) }
        } else if CHART {
            self.solve(job, Cheapest(Self::GOAL))
        } else {
            self.values(job, Cheapest(Self::GOAL)).map(alone)
        }
    }

    /// Finds the best solutions for the problem's own goal, pruning where the options allow it.
    fn search<'c, const CHART: bool, B>(
        self,
        job: &Job<'c, B>,
    ) -> Result<Found<'c, Self::State, CostOf<Self>>>
    where
        Self: 'c,
        Self::Weight: Number,
        B: Backend<Key<Self>> + 'c,
    {
        if job.context.options.beam.is_some() {
            return Err(Error::usage("a beam needs a layered problem"));
        }
        self.least_costs::<CHART, B>(job).map(Found::from)
    }
}
