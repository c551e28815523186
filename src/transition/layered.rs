//! Problems that take one decision after another.

use std::hash::Hash;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Problem, Steps};
use crate::space::{NoSpace, Space};

/// A problem that takes one decision after another: a solution is a path of steps from a start
/// in layer 0 to a state after the last layer, or to a step that stops.
///
/// **Law:** `steps` gives the same steps in the same order each time. That order breaks ties
/// between equally good solutions.
///
/// **Cost:** for a value alone, [`Run::layered`](crate::Run::layered) keeps `reach() + 1` layers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Layered` problem",
    note = "for an `Interval` problem use `interval`, and for a `Transition` use `tabulate` or `memo`"
)]
pub trait Layered: Problem {
    /// The number of decisions.
    fn layers(&self) -> usize;

    /// The state before the first decision.
    ///
    /// # Panics
    /// By default, since a problem must implement this or [`starts`](Self::starts).
    fn start(&self) -> Self::State {
        panic!("a layered problem must implement `start` or `starts`")
    }

    /// States several ways to begin, each with a weight. By default there is only
    /// [`start`](Self::start), which takes no move.
    ///
    /// The problem still has one root, which [`Answer::roots`](crate::Answer::roots) shows as the
    /// first start. Label the starts to see which one a solution takes.
    fn starts(&self, starts: &mut Starts<Self>) {
        starts.first = Some(Start { label: None, weight: None, state: self.start() });
    }

    /// States the steps out of `layer`, which is less than [`layers`](Self::layers): in bulk with
    /// [`Steps::block`] and its like, or one state at a time with [`Steps::each`].
    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>);

    /// The weight of ending in `state` after the last layer, or `None` if that is no solution.
    /// By default every state ends for free.
    fn finish(&self, _state: &Self::State) -> Option<Self::Weight> {
        Some(Self::Weight::default())
    }

    /// A numbering of the states of a layer, from 0 to [`layers`](Self::layers) inclusive, which
    /// the array backends need. It is asked for many times a layer and must be the same each time,
    /// so keep it quick to make.
    fn space(&self, _layer: usize) -> Option<impl Space<Self::State>> {
        None::<NoSpace>
    }

    /// The most layers that one step advances. A longer [leap](crate::Next::leap), or one past the end,
    /// is an [`Error::BrokenLaw`](crate::Error::BrokenLaw).
    fn reach(&self) -> usize {
        1
    }

    /// Runs of layers that repeat, such as `Some(0..self.layers())`. By default there are none.
    ///
    /// **Law:** the runs are in order and apart, and each layer of one has the same steps as its
    /// first, but for their labels.
    ///
    /// **Cost:** for a value alone, the engine squares the steps between the k states that a run of n
    /// layers reaches, where that is quicker: O(k³ log n), under any algebra and in any form.
    ///
    /// # Errors
    /// A problem with such a run fails at once with [`Error::TooLarge`](crate::Error::TooLarge) if a
    /// query would visit over 10^9 layers one by one, or an exact value would pass 16 MiB. Squaring
    /// compares some layers of a run with its first, and a difference is an
    /// [`Error::BrokenLaw`](crate::Error::BrokenLaw).
    fn repeats(&self) -> impl IntoIterator<Item = Range<usize>> {
        []
    }

    /// An optimistic value for the rest of a solution from `state`, which lets the search for the
    /// best solution drop hopeless states.
    ///
    /// **Law:** no way to go on from `state` is better than this for the goal. The engine looks
    /// for bounds only if the first start has a bound or a dominance.
    ///
    /// # Errors
    /// A run fails with [`Error::BrokenLaw`](crate::Error::BrokenLaw) if it finds a solution that beats
    /// the bound of its start or of its last state. Only [`Run::check`](crate::Run::check) tests the others.
    fn bound(&self, _layer: usize, _state: &Self::State) -> Option<Self::Weight> {
        None
    }

    /// How `state` compares with the others of its layer, which lets the search for the best
    /// solution drop a state when one that dominates it was reached at least as well.
    ///
    /// **Law:** see [`Dominance`].
    fn dominance(&self, _state: &Self::State) -> Option<Dominance<impl Hash + Eq>> {
        None::<Dominance<()>>
    }
}

/// Receives the ways to begin, in [`Layered::starts`]. Their order breaks ties.
pub struct Starts<P: Problem + ?Sized> {
    pub(crate) first: Option<Start<P>>,
    others: Vec<Start<P>>,
    /// Whether the others are wanted.
    keeps_others: bool,
}

pub(crate) struct Start<P: Problem + ?Sized> {
    pub label: Option<P::Move>,
    /// `None` for the start that takes no move.
    pub weight: Option<P::Weight>,
    pub state: P::State,
}

impl<P: Problem + ?Sized> Starts<P> {
    /// A move to `state` in layer 0. A label of `None` keeps it out of the reported solutions.
    #[inline]
    pub fn at(&mut self, label: impl Into<Option<P::Move>>, weight: P::Weight, state: P::State) {
        let start = Start { label: label.into(), weight: Some(weight), state };
        match self.first {
            _ if P::GOAL.forbids(weight) => {}
            None => self.first = Some(start),
            Some(_) if self.keeps_others => self.others.push(start),
            Some(_) => {}
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Start<P>> {
        self.first.iter().chain(&self.others)
    }
}

#[inline]
pub(crate) fn starts_of<P: Layered>(problem: &P) -> Starts<P> {
    let mut starts = Starts { first: None, others: Vec::new(), keeps_others: true };
    problem.starts(&mut starts);
    starts
}

#[inline]
pub(crate) fn first_start<P: Layered>(problem: &P) -> Option<Start<P>> {
    let mut starts = Starts { first: None, others: Vec::new(), keeps_others: false };
    problem.starts(&mut starts);
    starts.first
}

/// The weight of ending in `state`, unless that is no solution or its weight forbids it.
#[inline(always)]
pub(crate) fn finish_of<P: Layered>(problem: &P, state: &P::State) -> Option<P::Weight> {
    problem.finish(state).filter(|&weight| !P::GOAL.forbids(weight))
}

/// A state's class and the resources that it has used.
///
/// **Law:** of two states in one layer and class, the one that has used no more of any resource
/// can be finished at least as well as the other.
///
/// **Cost:** a hash look-up for the class, and a sort for one resource. With several resources,
/// each state is also compared with the undominated states of its class.
#[derive(Clone, Debug)]
pub struct Dominance<C> {
    pub(crate) class: C,
    pub(crate) used: SmallVec<[i64; 2]>,
}

impl<C> Dominance<C> {
    /// Only states of an equal `class` are compared. Less of each resource in `used` is better;
    /// negate one of which more is better. The states of a class list equally many resources.
    #[inline]
    pub fn new<const N: usize>(class: C, used: [i64; N]) -> Self {
        let used = SmallVec::from_slice(&used);
        Self { class, used }
    }
}
