//! Reading a solution off a chart, one choice at a time and without recursion.
//!
//! A [`Trail`] knows the moves and not the algebra, and [`Charted`] the reverse.

use std::ops::Range;
use std::sync::Arc;

use super::Solution;
use crate::backend::Memory;
use crate::driver::{Context, CostOf, Solved, Stats};
use crate::error::{Error, Result};
use crate::merge::{Merge, move_value};
use crate::state::{State, heap_bytes};
use crate::transition::{Goal, Problem, Transition, Visit, moves_of};
use crate::weight::{Cost, Number};

/// A move that leads to some solution.
pub(super) struct Choice<L, W> {
    pub label: Option<L>,
    pub weight: W,
    children: Range<usize>,
}

/// A problem with states `S`, labels `L` and weights `W`.
trait View<S, L, W> {
    fn roots(&self) -> Vec<S>;
    fn moves(&self, state: &S, visit: Visit<S, L, W>);
}

impl<P: Transition> View<P::State, P::Move, P::Weight> for P {
    fn roots(&self) -> Vec<P::State> {
        Transition::roots(self)
    }

    fn moves(&self, state: &P::State, visit: Visit<P::State, P::Move, P::Weight>) {
        moves_of(self, state, visit);
    }
}

/// A chart in any algebra, and a list of values.
trait Scale<S, W> {
    /// Empties the list, for the moves of `state` or else the roots.
    fn begin(&mut self, state: Option<&S>) -> Result<()>;

    /// Lists the value of an offer, unless it is zero, and returns the heap memory that it owns.
    fn weigh(&mut self, offer: Offer<S, W>, memory: &mut Memory) -> Result<Option<usize>>;
}

enum Offer<'a, S, W> {
    Root(usize),
    Move(W, &'a [S]),
}

struct Charted<'p, S, M, V> {
    algebra: M,
    zero: V,
    solved: Solved<'p, S, V>,
    values: Vec<V>,
}

impl<S, W, M: Merge<W>> Scale<S, W> for Charted<'_, S, M, M::Value> {
    fn begin(&mut self, state: Option<&S>) -> Result<()> {
        self.values.clear();
        let Some(state) = state else { return Ok(()) };
        self.solved.chart.as_mut().expect("a walk asks for a chart").focus(state)
    }

    fn weigh(&mut self, offer: Offer<S, W>, memory: &mut Memory) -> Result<Option<usize>> {
        let value = match (offer, &self.solved.chart) {
            (Offer::Root(place), _) => self.solved.roots.get(place).cloned(),
            (Offer::Move(weight, children), Some(chart)) => {
                move_value(&self.algebra, weight, children, |child| chart.value(child))
            }
            (Offer::Move(..), None) => None,
        };
        match value {
            Some(value) if value != self.zero => {
                let owned = self.algebra.heap_bytes(&value);
                memory.push(&mut self.values, value)?;
                Ok(Some(owned))
            }
            _ => Ok(None),
        }
    }
}

/// The choices at one point of a problem.
struct Trail<'p, S, L, W> {
    view: Box<dyn View<S, L, W> + 'p>,
    goal: Goal,
    context: Arc<Context<'p>>,
    choices: Vec<Choice<L, W>>,
    children: Vec<S>,
    /// The account of the two lists, and of that of their values.
    memory: Memory,
    /// The moves looked at so far.
    work: usize,
}

/// Lists the choices of a state, and picks one.
type Pick<'a, T, S> = &'a mut dyn FnMut(&mut T, Option<&S>) -> Result<usize>;

impl<S: State, L: State, W: Number> Trail<'_, S, L, W> {
    fn look(&mut self, state: Option<&S>, scale: &mut dyn Scale<S, W>) -> Result<()> {
        let Self { view, choices, children, memory, context, work, .. } = self;
        choices.clear();
        children.clear();
        scale.begin(state)?;
        let mut owned = context.memory.open();
        let mut add = |label, weight, below: &[S], offer: Offer<S, W>| {
            let Some(bytes) = scale.weigh(offer, memory)? else { return Ok(()) };
            let places = children.len()..children.len() + below.len();
            owned.grow(heap_bytes(&label) + bytes)?;
            memory.push(choices, Choice { label, weight, children: places })?;
            for child in below {
                owned.grow(heap_bytes(child))?;
                memory.push(children, child.clone())?;
            }
            Ok(())
        };
        let Some(state) = state else {
            let roots = view.roots();
            for place in 0..roots.len() {
                add(None, W::default(), &roots[place..place + 1], Offer::Root(place))?;
            }
            return Ok(());
        };
        let mut fault = Ok(());
        view.moves(state, &mut |label, weight, below| {
            if fault.is_ok() {
                *work += 1;
                fault = add(label, weight, below, Offer::Move(weight, below));
                if fault.is_ok() && *work % 1024 == 0 {
                    fault = context.tick();
                }
            }
        });
        fault?;
        if choices.is_empty() {
            return Err(Error::changed(state));
        }
        Ok(())
    }

    fn walk(&mut self, pick: Pick<Self, S>) -> Result<(Vec<L>, W::Cost)> {
        let context = self.context.clone();
        let (mut moves, mut cost, mut pace) = (Vec::new(), W::Cost::ZERO, context.pace());
        let (mut pending, mut memory, mut state) = (Vec::new(), context.memory.open(), None);
        loop {
            let place = pick(self, state.as_ref())?;
            pace.work(8)?;
            let choice = self.choices.swap_remove(place);
            for child in choice.children.rev() {
                memory.push(&mut pending, self.children[child].clone())?;
            }
            cost = cost.plus(self.goal.cost(choice.weight));
            if let Some(label) = choice.label {
                memory.grow(heap_bytes(&label))?;
                memory.push(&mut moves, label)?;
            }
            state = pending.pop();
            if state.is_none() {
                return Ok((moves, cost));
            }
        }
    }
}

/// A chart, and the choices at one point in it.
pub(super) struct Walker<'p, S, L, W, M: Merge<W>> {
    trail: Trail<'p, S, L, W>,
    charted: Charted<'p, S, M, M::Value>,
}

pub(super) type WalkerOf<'p, P, M> =
    Walker<'p, <P as Problem>::State, <P as Problem>::Move, <P as Problem>::Weight, M>;

impl<'p, S: State, L: State, W: Number, M: Merge<W>> Walker<'p, S, L, W, M> {
    pub fn new<P: Transition<State = S, Move = L, Weight = W> + 'p>(
        view: P,
        algebra: M,
        solved: Solved<'p, S, M::Value>,
        context: Arc<Context<'p>>,
    ) -> Self {
        let trail = Trail {
            view: Box::new(view),
            goal: P::GOAL,
            memory: context.memory.open(),
            context,
            choices: Vec::new(),
            children: Vec::new(),
            work: 0,
        };
        Self {
            trail,
            charted: Charted { zero: algebra.zero(), algebra, solved, values: Vec::new() },
        }
    }

    pub fn context(&self) -> Arc<Context<'p>> {
        self.trail.context.clone()
    }

    pub fn has_solutions(&self) -> bool {
        any_but(&self.charted.solved.roots, &self.charted.zero)
    }

    pub fn choices(&self) -> &[Choice<L, W>] {
        &self.trail.choices
    }

    /// The value of all solutions that begin with each choice.
    pub fn values(&self) -> &[M::Value] {
        &self.charted.values
    }

    pub fn children(&self, choice: &Choice<L, W>) -> &[S] {
        &self.trail.children[choice.children.clone()]
    }

    pub fn depth(&self, state: &S) -> usize {
        self.charted.solved.chart.as_ref().map_or(0, |chart| chart.depth(state))
    }

    /// Lists the choices of `state`. Without one, each root is a choice.
    pub fn look(&mut self, state: Option<&S>) -> Result<()> {
        self.trail.look(state, &mut self.charted)
    }

    /// The labels and the cost of the solution that `choose` picks. It is shown the values of the
    /// roots, and then those of the moves of each state, parents first and from left to right.
    pub fn walk(&mut self, choose: Choose<M::Value>) -> Result<(Vec<L>, W::Cost)> {
        self.trail.walk(&mut |trail, state| {
            trail.look(state, &mut self.charted)?;
            Ok(choose(&self.charted.values))
        })
    }
}

/// Picks a place among values.
pub(super) type Choose<'a, V> = &'a mut dyn FnMut(&[V]) -> usize;

fn any_but<V: PartialEq>(values: &[V], zero: &V) -> bool {
    values.iter().any(|value| value != zero)
}

/// The least of `costs`.
pub(super) fn least<C: Cost>(costs: &[C]) -> C {
    costs.iter().copied().fold(C::NEVER, C::least)
}

/// The first of the cheapest.
pub(super) fn cheapest<C: Cost>(costs: &[C]) -> usize {
    (0..costs.len()).min_by(|&a, &b| costs[a].order(&costs[b])).unwrap_or(0)
}

pub(super) fn solution<P: Problem<Weight: Number>>(
    moves: Vec<P::Move>,
    cost: CostOf<P>,
) -> Result<Solution<P>> {
    Ok(Solution { value: value(P::GOAL, cost)?, moves })
}

fn value<W: Number>(goal: Goal, cost: W::Cost) -> Result<W> {
    goal.weight(cost)?.ok_or(Error::Overflow)
}

/// Solutions made on demand, from [`Run::top`](crate::Run::top) or
/// [`Run::samples`](crate::Run::samples). It holds the run's tables, and ends after an error.
pub struct Solutions<'p, P: Problem> {
    next: Option<Maker<'p, P>>,
    context: Arc<Context<'p>>,
}

type Maker<'p, P> = Box<dyn FnMut() -> Result<Option<Solution<P>>> + 'p>;

impl<'p, P: Problem> Solutions<'p, P> {
    pub(super) fn new(
        context: Arc<Context<'p>>,
        next: impl FnMut() -> Result<Option<Solution<P>>> + 'p,
    ) -> Self {
        Self { next: Some(Box::new(next)), context }
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.context.stats()
    }
}

impl<P: Problem> Iterator for Solutions<'_, P> {
    type Item = Result<Solution<P>>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next.as_mut()?;
        let item = self.context.tick().and_then(|()| next()).transpose();
        if !matches!(item, Some(Ok(_))) {
            self.next = None;
        }
        item
    }
}
