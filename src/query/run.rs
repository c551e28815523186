//! The builder that says how a problem is run.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use crate::backend::Backend;
use crate::driver::{Driver, Key, Memo, Options, Progress, Recursion, Tabulated};
use crate::space::Private;
use crate::transition::{Interval, Lattice, Layered, Layers, Nodes, Spans, Transition};

/// A problem, its driver, a backend and limits: the one way to ask anything.
///
/// Start with [`layered`](Self::layered), [`interval`](Self::interval), [`lattice`](Self::lattice),
/// [`recurrence`](Self::recurrence) or a closure's [`run`](crate::closure::Model::run), set options, and end with a query. Each
/// query is a run of its own, with the full limits. A [`game`](Self::game) has a builder with fewer queries, and
/// [`lattices`](Self::lattices) solves many instances at once.
///
/// | Query | Gives |
/// |---|---|
/// | [`solve`](Self::solve), [`witness`](Self::witness) | the best value; and a best solution |
/// | [`value`](Self::value) | the value under any algebra, such as [`Count`](crate::Count) |
/// | [`top`](Self::top) | all solutions, best first, lazily |
/// | [`samples`](Self::samples), [`marginals`](Self::marginals) | random solutions; each move's probability |
/// | [`soft_best`](Self::soft_best), [`gradient`](Self::gradient) | a smooth best value; and its derivative for every weight |
/// | [`table`](Self::table) | the value and the best move of every state |
/// | [`through`](Self::through) | for each label, the merge of the solutions that use it |
/// | [`check`](Self::check) | whether the plugin and the backend keep their laws |
///
/// # Errors
/// Every query fails with an [`Error`](crate::Error) at a limit, on a backend that needs a space
/// when the problem has none, and on a breach of a law that the driver meets. A panic in the
/// plugin, on whichever thread, is passed on to the caller.
#[derive(Clone)]
#[must_use]
pub struct Run<'p, V> {
    pub(crate) view: V,
    pub(crate) options: Options<'p>,
}

impl<'p, P: Layered> Run<'p, Layers<'p, P>> {
    /// Runs `problem` one layer after another.
    pub fn layered(problem: &'p P) -> Self {
        Self::new(Layers(problem))
    }
}

impl<'p, P: Interval> Run<'p, Spans<'p, P>> {
    /// Runs `problem` from its short spans to its long ones.
    pub fn interval(problem: &'p P) -> Self {
        Self::new(Spans(problem))
    }
}

impl<'p, P: Lattice> Run<'p, Nodes<'p, P>> {
    /// Runs `problem` from the far corner of its table back to its starts.
    pub fn lattice(problem: &'p P) -> Self {
        Self::new(Nodes(problem))
    }
}

impl<'p, P: Transition> Run<'p, Recursion<'p, P>> {
    /// Runs `problem` as [`tabulate`](Self::tabulate) does if nested loops can fill its space, and
    /// otherwise as [`memo`](Self::memo) does. It also takes `memo` for a large space of which very
    /// little is reached.
    pub fn recurrence(problem: &'p P) -> Self {
        Self::new(Recursion(problem))
    }
}

impl<'p, P: Transition> Run<'p, Memo<'p, P>> {
    /// Runs `problem` from its roots down, remembering each state, on one thread. A cycle is an
    /// [`Error::Cycle`](crate::Error::Cycle). If nested loops could fill the problem's space and
    /// much of it is reached, [`tabulate`](Self::tabulate) is quicker.
    pub fn memo(problem: &'p P) -> Self {
        Self::new(Memo(problem))
    }
}

impl<'p, P: Transition> Run<'p, Tabulated<'p, P>> {
    /// Runs `problem` by nested loops over its [space](Transition::space), on one thread, with no
    /// stack and no hashing. The loops nest as the space's axes do, the last innermost, and the
    /// engine finds whether each runs up or down. A range is one axis, a [`Grid`](crate::Grid) and
    /// a tuple have several, and any other space is one.
    ///
    /// **Law:** some directions put each child of a reachable state before its parent. The rules
    /// are asked about every state of the space, but the others' children may be anywhere.
    ///
    /// **Cost:** a cell and a call of the rules for each state of the space. An axis that the
    /// states near the roots do not show to run down costs one more pass. For a best value alone, a
    /// large space keeps only the part of its first axis that a move spans. A backend other than
    /// `Auto` and `Dense` is run as by [`memo`](Self::memo), which needs no order.
    ///
    /// # Errors
    /// Queries fail with [`Error::BrokenLaw`](crate::Error::BrokenLaw), which names both states,
    /// if a child is out of order, and with [`Error::Usage`](crate::Error::Usage) without a space.
    pub fn tabulate(problem: &'p P) -> Self {
        Self::new(Tabulated(problem))
    }
}

impl<'p, V: Driver> Run<'p, V> {
    /// Where to store values: a [`Storage`](crate::Storage), by default `Auto`, or a backend of your own.
    pub fn backend(mut self, backend: impl Backend<Key<V>> + 'p) -> Self {
        self.options.store = backend.into_store(Private(()));
        self
    }
}

impl<'p, V> Run<'p, V> {
    pub(super) fn new(view: V) -> Self {
        Self { view, options: Options::default() }
    }

    /// The most memory that the run's tables may hold, checked before each allocation. By default
    /// 4 GiB, or 1 GiB on a 32-bit machine.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.options.memory_limit = bytes;
        self
    }

    /// The longest that a query may take, a lazy one included. By default there is no limit.
    /// The engine cannot interrupt one call of the plugin's rules.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.options.time_limit = Some(limit);
        self
    }

    /// The most threads to use; 0, the default, is one for each core. They start only when there
    /// is enough work to share, and no result depends on their number.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = threads;
        self
    }

    /// Whether dense storage may use the row kernels, as it does by default. Turn them off to
    /// measure storage apart from vectorisation.
    pub fn kernels(mut self, on: bool) -> Self {
        self.options.kernels = on;
        self
    }

    /// Whether [`solve`](Self::solve) and [`witness`](Self::witness) may drop states by a layered
    /// problem's bounds and dominance, as they do by default on the `Auto` and `Hash` backends, and
    /// keep a lattice to a band that is proved wide enough, as they do on `Auto`. No other query ever does.
    pub fn prune(mut self, on: bool) -> Self {
        self.options.prune = on;
        self
    }

    /// Makes [`solve`](Self::solve) and [`witness`](Self::witness) keep only the `width` most
    /// promising states of each layer. The answer then says whether it is
    /// [proved](crate::Answer::is_optimal). It is an [`Error::Usage`](crate::Error::Usage) unless
    /// the width is positive, the problem layered or a lattice, and the backend `Auto` or `Hash`.
    pub fn beam(mut self, width: usize) -> Self {
        self.options.beam = Some(width);
        self
    }

    /// Calls `report` about 20 times a second, from any of the run's threads. If it breaks, the
    /// query ends with [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn progress(
        mut self,
        report: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'p,
    ) -> Self {
        self.options.progress = Some(Arc::new(report));
        self
    }
}
