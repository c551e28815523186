//! The views of a problem, each with the driver for its shape.
//!
//! A view hides the plugin's type behind its [rules](crate::rules) and calls its driver,
//! to which it also hands the loops that are compiled together with the plugin's rules.

use ref_cast::RefCast;

use super::layered::listed::Listed;
use super::layered::{PluginLoops, PushForward};
use super::numbered::{SmallResidues, narrow_costs, residues};
use super::{EachList, Found, Job, Solved, interval, lattice, layered, memo, tabulate};
use crate::error::{Error, Halt, Result};
use crate::merge::{Cheapest, Merge, Modulo};
use crate::rules::{Hypergraph, IntervalRules, LatticeRules, LayeredRules};
use crate::rules::{as_graph, as_interval, as_lattice, as_layered};
use crate::space::Space;
use crate::state::{State, Vertex};
use crate::transition::{Interval, Lattice, Layered, Layers, Moves, Node, Nodes, objective_of};
use crate::transition::{Problem, Spans, Transition, sink};
use crate::weight::{Cost, Goal, Number, Weight, Word};

/// The states of the plugin behind a view, by which tables are keyed.
pub type Key<V> = <<V as Driver>::Rules as Problem>::State;

/// The rules of a problem of any shape.
#[derive(Clone, Copy)]
pub enum Shaped<'p, W> {
    Layered(&'p dyn LayeredRules<W>),
    Interval(&'p dyn IntervalRules<W>),
    Lattice(&'p dyn LatticeRules<W>),
    General(&'p dyn Hypergraph<W>),
}

impl<'p, W> Shaped<'p, W> {
    pub fn graph(self) -> &'p dyn Hypergraph<W> {
        match self {
            Self::Layered(rules) => rules,
            Self::Interval(rules) => rules,
            Self::Lattice(rules) => rules,
            Self::General(graph) => graph,
        }
    }
}

/// The view of a problem, with the driver for its shape.
pub trait Driver: Transition + Copy {
    /// The plugin behind the view.
    type Rules: Problem<Move = Self::Move, Weight = Self::Weight>;

    /// The plugin, with its types hidden.
    fn rules<'p, W: Weight>(self) -> Shaped<'p, W>
    where
        Self: 'p;

    /// A state of the view, as the drivers know it.
    fn vertex(state: &Self::State) -> Vertex<'_> {
        Vertex::of(state)
    }

    /// The inverse of `vertex`.
    fn state(vertex: Vertex) -> Self::State {
        vertex.state.typed::<Self::State>().clone()
    }

    /// The plugin's own name for a state of the view.
    fn key(vertex: Vertex) -> Key<Self> {
        vertex.state.typed::<Key<Self>>().clone()
    }

    /// The loop that lists the steps of `each`, if the problem is layered.
    fn each_list<'p>(self) -> Option<&'p dyn EachList<Word>>
    where
        Self: 'p,
    {
        None
    }

    /// Evaluates any algebra, whose weights `W` are the problem's own or [`Word`]s.
    fn solve<'c, W: Weight, M>(self, job: &Job<'c>, algebra: M) -> Result<Solved<'c, M::Value>>
    where
        Self: 'c,
        M: Merge<W> + Copy + 'c;

    /// Counts the solutions modulo a number.
    fn residues<'c>(self, job: &Job<'c>, modulo: Modulo) -> Result<Solved<'c, u64>>
    where
        Self: 'c,
    {
        self.solve::<Word, _>(job, modulo)
    }

    /// Evaluates the least costs for the problem's own goal. Within the engine both `Max` and `Min`
    /// are `Cheapest`, which makes each weight a cost to be minimised.
    fn least_costs<'c>(self, job: &Job<'c>) -> Result<Solved<'c, Cost>>
    where
        Self: 'c,
        Self::Weight: Number,
    {
        self.solve::<Word, _>(job, Cheapest(objective_of::<Self>()))
    }

    /// Finds the best solutions for the problem's own goal, pruning where the options allow it.
    fn search<'c>(self, job: &Job<'c>) -> Result<Found<'c>>
    where
        Self: 'c,
        Self::Weight: Number,
    {
        if job.context.options.beam.is_some() {
            return Err(Error::usage("a beam needs a layered problem"));
        }
        self.least_costs(job).map(Found::from)
    }
}

fn cloned<S: State>(vertex: Vertex) -> S {
    vertex.state.typed::<S>().clone()
}

impl<P: Layered> Driver for Layers<'_, P> {
    type Rules = P;

    fn rules<'p, W: Weight>(self) -> Shaped<'p, W>
    where
        Self: 'p,
    {
        Shaped::Layered(as_layered(self.0))
    }

    fn each_list<'p>(self) -> Option<&'p dyn EachList<Word>>
    where
        Self: 'p,
    {
        Some(Listed::ref_cast(self.0))
    }

    fn vertex((layer, state): &Self::State) -> Vertex<'_> {
        Vertex { level: *layer, state }
    }

    fn state(vertex: Vertex) -> Self::State {
        (vertex.level, cloned(vertex))
    }

    fn solve<'c, W: Weight, M>(self, job: &Job<'c>, algebra: M) -> Result<Solved<'c, M::Value>>
    where
        Self: 'c,
        M: Merge<W> + Copy + 'c,
    {
        let sweeper = &layered::sweeper::<_, W, _>(self.0, algebra);
        layered::solve(as_layered(self.0), job, algebra, &PluginLoops { sweeper, frontier: None })
    }

    fn residues<'c>(self, job: &Job<'c>, modulo: Modulo) -> Result<Solved<'c, u64>>
    where
        Self: 'c,
    {
        let loops = PluginLoops {
            sweeper: &layered::sweeper::<_, Word, _>(self.0, modulo),
            frontier: Some(&|job, watch| {
                let small = SmallResidues::new(modulo.modulus()).ok_or(Halt::NARROW)?;
                self.0.push_forward(move || small, job, watch)
            }),
        };
        layered::solve::<Word, _>(as_layered(self.0), job, modulo, &loops)
    }

    fn least_costs<'c>(self, job: &Job<'c>) -> Result<Solved<'c, Cost>>
    where
        Self: 'c,
        Self::Weight: Number,
    {
        let algebra = Cheapest(objective_of::<P>());
        with_goal_loops(self.0, &|loops| {
            layered::solve::<Word, _>(as_layered(self.0), job, algebra, loops)
        })
    }

    fn search<'c>(self, job: &Job<'c>) -> Result<Found<'c>>
    where
        Self: 'c,
        Self::Weight: Number,
    {
        with_goal_loops(self.0, &|loops| layered::search(as_layered(self.0), job, loops))
    }
}

/// Calls `run` with the loops for the problem's own goal.
fn with_goal_loops<'c, P: Layered<Weight: Number>, R>(
    problem: &'c P,
    run: &dyn Fn(&PluginLoops<'_, 'c, Cost>) -> R,
) -> R {
    run(&PluginLoops {
        sweeper: &layered::sweeper::<_, Word, _>(problem, Cheapest(objective_of::<P>())),
        frontier: Some(&|job, watch| problem.push_least_costs(job, watch)),
    })
}

impl<P: Interval> Driver for Spans<'_, P> {
    type Rules = P;

    fn rules<'p, W: Weight>(self) -> Shaped<'p, W>
    where
        Self: 'p,
    {
        Shaped::Interval(as_interval(self.0))
    }

    fn solve<'c, W: Weight, M>(self, job: &Job<'c>, algebra: M) -> Result<Solved<'c, M::Value>>
    where
        Self: 'c,
        M: Merge<W> + Copy + 'c,
    {
        interval::solve(as_interval(self.0), job, algebra)
    }
}

impl<P: Lattice> Driver for Nodes<'_, P> {
    type Rules = P;

    fn rules<'p, W: Weight>(self) -> Shaped<'p, W>
    where
        Self: 'p,
    {
        Shaped::Lattice(as_lattice(self.0))
    }

    fn vertex(node: &Node) -> Vertex<'_> {
        Vertex { level: node.diagonal(), state: node }
    }

    fn key(vertex: Vertex) -> Node {
        cloned::<Node>(vertex).stated()
    }

    fn solve<'c, W: Weight, M>(self, job: &Job<'c>, algebra: M) -> Result<Solved<'c, M::Value>>
    where
        Self: 'c,
        M: Merge<W> + Copy + 'c,
    {
        lattice::solve(as_lattice(self.0), job, algebra)
    }

    fn least_costs<'c>(self, job: &Job<'c>) -> Result<Solved<'c, Cost>>
    where
        Self: 'c,
        Self::Weight: Number,
    {
        lattice::least_costs(as_lattice(self.0), job)
    }

    fn search<'c>(self, job: &Job<'c>) -> Result<Found<'c>>
    where
        Self: 'c,
        Self::Weight: Number,
    {
        lattice::search(as_lattice(self.0), job)
    }
}

/// A [`Transition`] as it is, run by the memo driver: the shape of [`Run::memo`](crate::Run::memo).
#[derive(Debug)]
pub struct Memo<'p, P>(pub(crate) &'p P);

/// A [`Transition`] as it is, filled by nested loops over its space: the shape of
/// [`Run::tabulate`](crate::Run::tabulate).
#[derive(Debug)]
pub struct Tabulated<'p, P>(pub(crate) &'p P);

/// A [`Transition`] as it is, in the order that suits it: the shape of
/// [`Run::recurrence`](crate::Run::recurrence).
#[derive(Debug)]
pub struct Recursion<'p, P>(pub(crate) &'p P);

/// The views of a [`Transition`] differ only in their order of evaluation.
macro_rules! views {
    ($($view:ident $order:path),*) => {$(
        impl<P> Clone for $view<'_, P> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<P> Copy for $view<'_, P> {}

        #[diagnostic::do_not_recommend]
        impl<P: Transition> Problem for $view<'_, P> {
            type State = P::State;
            type Move = P::Move;
            type Weight = P::Weight;
            const GOAL: Goal = P::GOAL;
        }

        impl<P: Transition> Transition for $view<'_, P> {
            fn roots(&self) -> Vec<P::State> {
                self.0.roots()
            }

            fn moves(&self, state: &P::State, moves: &mut impl Moves<Self>) {
                let add = |label, weight, children: &[_]| moves.add(label, weight, children);
                self.0.moves(state, &mut sink::<P, _>(add));
            }

            fn space(&self) -> Option<impl Space<P::State>> {
                self.0.space()
            }
        }

        impl<P: Transition> Driver for $view<'_, P> {
            type Rules = P;

            fn rules<'p, W: Weight>(self) -> Shaped<'p, W>
            where
                Self: 'p,
            {
                Shaped::General(as_graph(self.0))
            }

            fn solve<'c, W: Weight, M>(self, job: &Job<'c>, algebra: M) -> Result<Solved<'c, M::Value>>
            where
                Self: 'c,
                M: Merge<W> + Copy + 'c,
            {
                super::numbered::solve::<$order, _, W, _>(self.0, job, algebra)
            }

            fn residues<'c>(self, job: &Job<'c>, modulo: Modulo) -> Result<Solved<'c, u64>>
            where
                Self: 'c,
            {
                residues::<$order, _>(self.0, job, modulo)
            }

            fn least_costs<'c>(self, job: &Job<'c>) -> Result<Solved<'c, Cost>>
            where
                Self: 'c,
                Self::Weight: Number,
            {
                narrow_costs::<$order, _>(self.0, job)
            }
        }
    )*};
}

views!(Memo memo::DepthFirst, Tabulated tabulate::NestedLoops, Recursion tabulate::LoopsOrSearch);
