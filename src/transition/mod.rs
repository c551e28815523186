//! How subproblems connect: the general hypergraph, and the shapes that say more.

mod block;
mod control;
mod form;
mod game;
mod interval;
mod jumps;
mod lattice;
mod layered;
mod layers;
mod matrix;
mod nodes;
mod outline;
mod point;
mod rows;
mod singles;
mod spans;
mod stages;
mod step_form;
mod steps;
pub(crate) mod turns;

pub use block::Block;
pub use control::{Control, Position};
pub use game::{Game, Turn};
pub use interval::{Interval, Span, Split, Splits};
pub use jumps::Jumps;
pub use lattice::{Lattice, Node, Region, Rules, Step};
pub use layered::{Dominance, Layered, Starts};
pub use layers::Layers;
pub use matrix::Matrix;
pub use nodes::Nodes;
pub use point::{GridState, Point};
pub use spans::Spans;
pub use steps::{Next, Steps};
pub use turns::{Actions, Turns};

pub(crate) use block::{Axis, WITHIN, landing_layer};
pub(crate) use control::TOLERANCE;
pub(crate) use form::{
    BLOCK, BLOCK_TARGETS, BlockForm, BlockWeights, Form, JumpsForm, Positions, Reach,
};
pub(crate) use form::{ShiftsForm, ShowLabel, TransferForm, TransferRun, WindowForm};
pub(crate) use game::{Float, Mover, Plies, Ply};
pub(crate) use jumps::Law;
pub(crate) use layered::{Start, finish_of, first_start, starts_of};
pub(crate) use layers::ENTRY;
pub(crate) use matrix::{MatrixForm, Sparsity};
pub(crate) use nodes::node_moves;
pub(crate) use outline::{Outline, Skip, skips};
pub(crate) use rows::{
    cut_rows, jump_blocks, jump_columns, jump_rows, recasting, recasting_rows, state_at,
    varying_rows,
};
pub(crate) use rows::{listed_jump_rows, weighted_cut_rows, window_ends, window_weights};
pub(crate) use singles::{Host, Singles, position, steps_of};
pub(crate) use spans::{SplitCall, SplitForm, SplitWeights, TableForm, span_moves, splits_of};
pub(crate) use stages::{Coordinates, Schedule, StageRules};
pub(crate) use step_form::{PairWeights, Pairs, StepForm, StepWeights, steps_of_lattice};
pub(crate) use steps::{Sink, TOO_FEW_WEIGHTS, UNEVEN_SHIFTS, assert_has_target, first_weight};
pub(crate) use turns::{ActionForm, ListActions, Rewards, TurnForm, WindowRewards};

use crate::space::{NoSpace, Space};
use crate::state::State;
use crate::weight::{Goal, Objective, Weight};

/// Keeps a trait's implementations to the engine.
pub trait Sealed {}

/// The types and the goal of a problem. Its rules go in one of [`Layered`], [`Interval`],
/// [`Lattice`], [`Game`], [`Control`] and [`Transition`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say what its states, moves, weights and goal are",
    note = "add `impl Problem for {Self}` with `State`, `Move`, `Weight` and `GOAL`"
)]
pub trait Problem: Sync {
    /// A subproblem. Its value means "from here to the end".
    type State: State;

    /// The label of a move, such as "pack item 3".
    ///
    /// A solution is reported as its labels, so **different solutions must have different lists
    /// of labels**. The one exception is a label that names a rule with several children, as in a
    /// grammar: it may stand for that rule at any cut. Marginals are summed by label, so a label that
    /// says where it applies gets a probability, and that of a rule its expected number of uses.
    type Move: State;

    /// What a move pays or costs. The value of a solution is the sum of its weights. A float that
    /// is infinitely bad for the goal makes its move no move: see [`Number`](crate::Number).
    type Weight: Weight;

    /// Which solutions are best. A problem that only counts can take [`Goal::Any`], and 0 for
    /// every weight.
    const GOAL: Goal;

    /// Whether the problem is a [closure](crate::closure), whose labels are the states that a
    /// solution visits. Two moves between the same states then have the same label.
    #[doc(hidden)]
    const REPORTS_STATES: bool = false;
}

/// The goal of a problem, and the type of its weights.
#[inline(always)]
pub(crate) fn objective_of<P: Problem + ?Sized>() -> Objective {
    Objective::of::<P::Weight>(P::GOAL)
}

/// A problem as a weighted acyclic hypergraph: the most general shape, and the view through which
/// every query sees the layered, interval and lattice shapes.
///
/// A move solves a state from any number of smaller states, its children. A solution of a state
/// is one of its moves and a solution of each child. A state without moves has no solution.
///
/// **Laws:** no state depends on itself, and `moves` gives the same moves in the same order each
/// time. That order breaks ties between equally good solutions.
///
/// **Cost:** [`Run::tabulate`](crate::Run::tabulate) stores every state of the space, and asks for
/// its moves once in a pass. [`Run::memo`](crate::Run::memo) stores each reachable state, and asks
/// at most twice in a pass. A run starts another pass if it needs wider cells or other storage.
/// Depth is limited by memory alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Transition`",
    label = "`tabulate` and `memo` need a `Transition`",
    note = "for a `Layered` problem use `layered`, and for an `Interval` problem use `interval`"
)]
pub trait Transition: Problem {
    /// The states to solve. A solution of any one of them solves the problem.
    fn roots(&self) -> Vec<Self::State>;

    /// Reports each move that solves `state`.
    fn moves(&self, state: &Self::State, moves: &mut impl Moves<Self>);

    /// A numbering of the states, which [`Run::tabulate`](crate::Run::tabulate) and the array
    /// backends need.
    fn space(&self) -> Option<impl Space<Self::State>> {
        None::<NoSpace>
    }
}

/// Receives the moves of a state. Any closure with the arguments of [`add`](Self::add) is one.
pub trait Moves<P: Problem + ?Sized> {
    /// Reports a move. A label of `None` keeps it out of the reported solutions.
    fn add(&mut self, label: impl Into<Option<P::Move>>, weight: P::Weight, children: &[P::State]);
}

impl<P: Problem + ?Sized, F: FnMut(Option<P::Move>, P::Weight, &[P::State])> Moves<P> for F {
    #[inline(always)]
    fn add(&mut self, label: impl Into<Option<P::Move>>, weight: P::Weight, children: &[P::State]) {
        self(label.into(), weight, children);
    }
}

/// The number of the call that has stated a move in bulk, and the coordinates of its weight there.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub call: usize,
    pub at: &'a [usize],
}

/// Gives a closure the argument types that make it a [`Moves`].
#[inline(always)]
pub(crate) fn sink<P: Problem, F: FnMut(Option<P::Move>, P::Weight, &[P::State])>(visit: F) -> F {
    visit
}

/// Visits the moves of `state`, but for those that their weight [forbids](Goal::forbids).
#[inline(always)]
pub(crate) fn moves_of<P: Transition>(
    problem: &P,
    state: &P::State,
    mut visit: impl FnMut(Option<P::Move>, P::Weight, &[P::State]),
) {
    let mut allowed = sink::<P, _>(
        #[inline(always)]
        |label, weight, children| {
            if !P::GOAL.forbids(weight) {
                visit(label, weight, children);
            }
        },
    );
    problem.moves(state, &mut allowed);
}
