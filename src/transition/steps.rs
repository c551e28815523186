//! The forms in which a layered problem states its steps.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use super::{Block, Form, GridState, Jumps, Matrix, Problem, Sealed, ShiftsForm, Singles};
use crate::weight::{Parts, Weight};

/// Receives the steps out of one layer. Sealed.
///
/// A state has the steps of every call that covers it, in the order of the calls. Each form stands for
/// its single steps, so it works under every algebra and on every backend.
///
/// On dense storage, the row kernels run a problem whose space is a range or a [`Grid`](crate::Grid)
/// and whose steps all come in blocks. Over a range, [`matrix`](Self::matrix),
/// [`window`](Self::window) and [`jumps`](Self::jumps) have fast methods of their own. The tutorial
/// [compares the forms](crate::tutorial::_03_forms), and has a chapter on
/// [declared structure](crate::tutorial::_11_structure).
pub trait Steps<P: Problem + ?Sized>: Sealed {
    #[doc(hidden)]
    type Sink: Sink<P>;

    /// States the steps one at a time: `rule` gets a state and reports where it can go.
    ///
    /// **Cost:** a call for each state. One use in any layer turns the row kernels off for the run.
    fn each(&mut self, rule: impl Fn(&P::State, &mut Next<P, Self::Sink>));

    /// States one step, at one weight, for every state in `block`. `label` names it for a given
    /// state, or gives `None` to keep it out of the reported solutions.
    fn block<L: Into<Option<P::Move>>>(
        &mut self,
        block: Block<<P::State as GridState>::Point>,
        weight: P::Weight,
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState;

    /// Like [`block`](Self::block), for a step whose weight varies from state to state.
    ///
    /// `weights` gets a state and yields its weight, then those of the states that follow it on
    /// the last axis, at least to the end of the block. Iterate over slices, which vectorises.
    ///
    /// **Law:** every weight is in `range`, from which the engine picks its lanes. A maximum
    /// or a minimum in lanes reports a breach as an [`Error::BrokenLaw`](crate::Error::BrokenLaw).
    ///
    /// # Panics
    /// If `weights` ends before the block does.
    fn varying<I: Iterator<Item = P::Weight>, L: Into<Option<P::Move>>>(
        &mut self,
        block: Block<<P::State as GridState>::Point>,
        range: RangeInclusive<P::Weight>,
        weights: impl Fn(P::State) -> I,
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState;

    /// States a step from each integer state by each of `offsets`, wherever that stays in the space, at the
    /// weight in the same place of `weights`. `label` gets that place.
    ///
    /// It stands for a [`block`](Self::block) that [shifts](Block::shift) all states for each offset, and
    /// counts as that many calls.
    ///
    /// **Cost:** that of the blocks, but on a range of up to 4,096 states a best value or solution needs no
    /// time for each call.
    ///
    /// # Panics
    /// If there is not one weight for each offset.
    fn shifts<L: Into<Option<P::Move>>>(
        &mut self,
        offsets: &[isize],
        weights: &[P::Weight],
        label: impl Fn(usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>;

    /// States a step from each integer state to each in the next layer, for every entry of `matrix`.
    /// A state's steps are in the order of their targets. `label` gets the state that is reached.
    ///
    /// `targets` is empty, or has a weight for reaching each state, such as that of an observation.
    /// A step then weighs its entry and that weight, as two moves in a row would.
    ///
    /// **Cost:** in a range of states, dense storage takes one matrix-vector product, in time for
    /// the entries that there are.
    ///
    /// # Panics
    /// If `targets` is not empty, and has no weight for some column with an entry.
    fn matrix<L: Into<Option<P::Move>>>(
        &mut self,
        matrix: &Matrix<P::Weight>,
        targets: &[P::Weight],
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>;

    /// States a step from each integer state to each one in the range `ends(state)` of the next layer,
    /// in their order. `label` gets the state that is left and the one that is reached.
    ///
    /// A step weighs `weight(state)`. If `targets` is not empty, it then weighs the entry there for
    /// the state that it reaches too, as two moves in a row would.
    ///
    /// **Law:** as the state rises, neither end ever falls, or neither ever rises. Empty ranges do not
    /// count. [`Run::check`](crate::Run::check) tests this.
    ///
    /// **Cost:** in a range of states, dense storage takes up to three merges and a join for each state,
    /// under any algebra.
    ///
    /// # Panics
    /// If `targets` is not empty, and has no weight for some state in a window.
    fn window<L: Into<Option<P::Move>>>(
        &mut self,
        ends: impl Fn(usize) -> Range<usize>,
        weight: impl Fn(usize) -> P::Weight,
        targets: &[P::Weight],
        label: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>;

    /// States a step from each position among `points` to each later one, in their order. A state is
    /// a position, `weight` gets the two points, and `label` their positions.
    ///
    /// **Cost:** in a range of states on dense storage, what [`Jumps`] says.
    fn jumps<T, L: Into<Option<P::Move>>>(
        &mut self,
        jumps: Jumps<P::Weight>,
        points: &[T],
        weight: impl Fn(&T, &T) -> P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>;

    /// Like [`jumps`](Self::jumps) among so many `positions`, for weights that are stored in a table.
    /// `weights` gets a position and a range of its targets, and gives a weight for each target.
    ///
    /// # Panics
    /// If `weights` gives another number of them.
    fn listed_jumps<R: AsRef<[P::Weight]>, L: Into<Option<P::Move>>>(
        &mut self,
        jumps: Jumps<P::Weight>,
        positions: usize,
        weights: impl Fn(usize, Range<usize>) -> R,
        label: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>;

    /// States steps between pairs `(memory, place)`, where the memory decides which steps there
    /// are, and the places what they weigh: a tour that remembers the cities left to visit, say.
    ///
    /// `targets` gets a memory and reports each state that it can go to in the next layer.
    /// `weight` and `label` get the place that a step leaves and the one that it reaches.
    ///
    /// **Cost:** in a pair of a space and a range, dense storage finds each target once for all
    /// places, and takes its steps as one row operation.
    fn transfer<A, L: Into<Option<P::Move>>>(
        &mut self,
        targets: impl Fn(&A, &mut dyn FnMut((A, usize))),
        weight: impl Fn(usize, usize) -> P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) where
        P: Problem<State = (A, usize)>;

    /// Lets a closure state its forms without their types. See [`Host::in_bulk`](super::Host::in_bulk).
    #[doc(hidden)]
    fn forms(&mut self, call: impl FnOnce(&mut Singles<P, Self::Sink>))
    where
        P: Sized;
}

/// Takes the steps of one state. Each has a label, a weight and, unless it stops, the layers that
/// it advances and the state that it reaches.
pub trait Sink<P: Problem + ?Sized> {
    /// The type of the weights of a form: the problem's own, or [`Word`](crate::weight::Word).
    type Weight: Weight;

    /// Whether a step that its weight forbids does no harm, so that it need not be left out.
    const TAKES_FORBIDDEN: bool = false;

    /// Announces which of several states the next steps leave, and says whether to go on.
    #[inline(always)]
    fn select(&mut self, _place: usize) -> bool {
        true
    }

    /// Whether labels are wanted. The bulk forms make none otherwise.
    #[inline(always)]
    fn reads_labels(&self) -> bool {
        false
    }

    /// Is shown each call of the plugin's, and says whether it has dealt with the call as a whole.
    /// If not, it gets the call's single steps next.
    #[inline(always)]
    fn takes(&mut self, _form: &Form<Self::Weight>) -> bool {
        false
    }

    /// As [`takes`](Self::takes), for a call of `shifts`. If it has not dealt with that, it gets the blocks.
    #[inline(always)]
    fn takes_shifts(&mut self, _shifts: &ShiftsForm<Self::Weight>) -> bool {
        false
    }

    /// Is told of a step that is left out, since its weight forbids it.
    #[inline(always)]
    fn forbidden(&mut self) {}

    /// Takes one step.
    fn step(
        &mut self,
        label: Option<P::Move>,
        weight: Parts<P::Weight>,
        target: Option<(usize, P::State)>,
    );
}

/// Receives the steps out of one state, in [`Steps::each`].
///
/// A label of `None` keeps a step out of the reported solutions.
pub struct Next<P: ?Sized, F> {
    pub(crate) sink: F,
    problem: PhantomData<fn(&P)>,
}

impl<P: Problem + ?Sized, F: Sink<P>> Next<P, F> {
    #[inline(always)]
    pub(crate) fn new(sink: F) -> Self {
        Self { sink, problem: PhantomData }
    }

    /// A step to `state` in the next layer.
    #[inline(always)]
    pub fn to(&mut self, label: impl Into<Option<P::Move>>, weight: P::Weight, state: P::State) {
        self.leap(1, label, weight, state);
    }

    /// A step to `state`, this many layers on: from 1 to the problem's [reach](crate::Layered::reach).
    #[inline(always)]
    pub fn leap(
        &mut self,
        layers: usize,
        label: impl Into<Option<P::Move>>,
        weight: P::Weight,
        state: P::State,
    ) {
        self.step(label.into(), weight, Some((layers, state)));
    }

    /// A step that ends the solution here.
    #[inline(always)]
    pub fn stop(&mut self, label: impl Into<Option<P::Move>>, weight: P::Weight) {
        self.step(label.into(), weight, None);
    }

    /// The step that `block` gives to `state`, which it covers.
    #[inline(always)]
    pub(crate) fn along(
        &mut self,
        block: &Block<<P::State as GridState>::Point>,
        state: P::State,
        label: Option<P::Move>,
        weight: P::Weight,
    ) where
        P::State: GridState,
    {
        let target = block.target(state.point());
        self.step(label, weight, target.map(|(layers, point)| (layers, P::State::at(point))));
    }

    /// A step to the integer state `to`, which lands `leap` layers on.
    #[inline(always)]
    pub(crate) fn step_to_position(
        &mut self,
        leap: usize,
        to: usize,
        weight: Parts<P::Weight>,
        label: impl Fn(usize) -> Option<P::Move>,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        if !weight.iter().any(|part| P::GOAL.forbids(part)) {
            let label = self.sink.reads_labels().then(|| label(to)).flatten();
            self.sink.step(label, weight, Some((leap, P::State::at([to]))));
        }
    }

    #[inline(always)]
    fn step(&mut self, label: Option<P::Move>, weight: P::Weight, to: Option<(usize, P::State)>) {
        if F::TAKES_FORBIDDEN || !P::GOAL.forbids(weight) {
            self.sink.step(label, weight.into(), to);
        } else {
            self.sink.forbidden();
        }
    }
}

/// The message of the panic at varying weights that end too soon.
pub(crate) const TOO_FEW_WEIGHTS: &str =
    "varying weights must cover every move that they are stated for";

/// The message of the panic at shifts whose two lists differ in length.
pub(crate) const UNEVEN_SHIFTS: &str = "shifts need one weight for each offset";

/// The weight that a run of varying weights starts with.
#[inline(always)]
pub(crate) fn first_weight<W>(mut weights: impl Iterator<Item = W>) -> W {
    weights.next().expect(TOO_FEW_WEIGHTS)
}

/// Panics unless a window's list of targets, which has this `length`, is empty or has a weight for `to`.
#[inline(always)]
pub(crate) fn assert_has_target(length: usize, to: usize) {
    assert!(
        length == 0 || to < length,
        "the weights of the targets must cover every window: there are {length}, and one reaches {to}"
    );
}
