//! Reading a solution off a chart, one choice at a time and without recursion.
//!
//! A [`Trail`] knows the moves and not the algebra, and [`Charted`] the reverse.

use std::ops::Range;
use std::sync::Arc;

use super::Solution;
use super::charted::{Charted, Offer, Scale, Shortlist};
use crate::backend::Memory;
use crate::driver::{Context, CostOf, Driver, Focus, Solved};
use crate::error::{Error, Result};
use crate::merge::{Merge, Selective};
use crate::state::{State, heap_bytes};
use crate::transition::{Goal, MatrixStep, Problem, Receiver};
use crate::weight::{Cost, Number, Parts, Weight};

/// A move that leads to some solution.
struct Choice<L, W> {
    label: Option<L>,
    weight: Parts<W>,
    children: Range<usize>,
}

/// A problem with states `S`, labels `L` and weights `W`.
pub(super) trait View<S, L, W> {
    fn roots(&self) -> Vec<S>;
    fn moves(&self, state: &S, receiver: &mut dyn Receiver<S, L, W>);
    fn name(&self, state: &S) -> String;
}

impl<P: Driver> View<P::State, P::Move, P::Weight> for P {
    fn roots(&self) -> Vec<P::State> {
        crate::Transition::roots(self)
    }

    fn moves(&self, state: &P::State, receiver: &mut dyn Receiver<P::State, P::Move, P::Weight>) {
        self.visit(state, receiver);
    }

    fn name(&self, state: &P::State) -> String {
        P::name(state)
    }
}

/// The choices at one point of a problem.
pub(super) struct Trail<'p, S, L, W> {
    pub view: Box<dyn View<S, L, W> + 'p>,
    pub context: Arc<Context<'p>>,
    choices: Choices<S, L, W>,
    /// The labels that a walk makes room for at once. One whose labels do not fit the memory limit
    /// still goes on to its end, and leaves their number here.
    pub labels: usize,
}

struct Choices<S, L, W> {
    list: Vec<Choice<L, W>>,
    children: Vec<S>,
    /// The accounts of the two lists, and of what their items own.
    memory: [Memory; 2],
    /// The moves looked at since the clock was read.
    work: usize,
}

impl<S: State, L: State, W> Choices<S, L, W> {
    fn push(&mut self, label: Option<L>, weight: Parts<W>, below: &[S]) -> Result<()> {
        let Self { list, children, memory: [memory, owned], .. } = self;
        let places = children.len()..children.len() + below.len();
        owned.grow(heap_bytes(&label))?;
        memory.push(list, Choice { label, weight, children: places })?;
        for child in below {
            owned.grow(heap_bytes(child))?;
            memory.push(children, child.clone())?;
        }
        Ok(())
    }
}

/// Takes the moves of `state`.
struct Look<'a, S, L, W> {
    state: &'a S,
    scale: &'a mut dyn Scale<S, W>,
    choices: &'a mut Choices<S, L, W>,
    context: &'a Context<'a>,
    result: Result<()>,
}

impl<S: State, L: State, W: Weight> Look<'_, S, L, W> {
    fn work(&mut self, moves: usize) -> Result<()> {
        self.choices.work += moves;
        if self.choices.work < 1024 {
            return Ok(());
        }
        self.choices.work = 0;
        self.context.tick()
    }

    fn take(&mut self, label: Option<L>, weight: Parts<W>, children: &[S]) -> Result<()> {
        if self.scale.weigh(Offer::Move(weight, children))? {
            self.choices.push(label, weight, children)?;
        }
        self.work(1)
    }

    fn take_row(&mut self, step: &MatrixStep<S, L, W>) -> Result<bool> {
        let (from, mut listed) = ((step.row)(self.state), Shortlist::new());
        let Some(columns) = step.weights.dense_span(from) else { return Ok(false) };
        self.work(columns.len())?;
        let (first, row) = ((step.child)(columns.start), (step.weights, from, columns));
        let taken = self.scale.shortlist(&first, row, &mut listed)?;
        for (to, weight, _) in listed {
            self.take((step.label)(to), weight, &[(step.child)(to)])?;
        }
        Ok(taken)
    }
}

impl<S: State, L: State, W: Weight> Receiver<S, L, W> for Look<'_, S, L, W> {
    fn add(&mut self, label: Option<L>, weight: Parts<W>, children: &[S]) {
        if self.result.is_ok() {
            self.result = self.take(label, weight, children);
        }
    }

    fn best_jump(&mut self) -> Option<usize> {
        self.scale.best_jump(self.state)
    }

    fn matrix(&mut self, step: &MatrixStep<S, L, W>) -> bool {
        self.result.is_err()
            || self.take_row(step).map_err(|error| self.result = Err(error)).unwrap_or(true)
    }
}

/// Lists the choices of a state, and picks one if there is any.
type Pick<'a, T, S> = &'a mut dyn FnMut(&mut T, Option<&S>) -> Result<Option<usize>>;

impl<S: State, L: State, W: Weight> Trail<'_, S, L, W> {
    /// Lists the choices of `state`. Without one, each root is a choice.
    fn look(&mut self, state: Option<&S>, focus: Focus, scale: &mut dyn Scale<S, W>) -> Result<()> {
        let Self { view, choices, context, .. } = self;
        choices.list.clear();
        choices.children.clear();
        choices.memory[1].shrink(usize::MAX);
        scale.begin(state, focus)?;
        let Some(state) = state else {
            let roots = view.roots();
            for place in 0..roots.len() {
                if scale.weigh(Offer::Root(place))? {
                    choices.push(None, W::default().into(), &roots[place..=place])?;
                }
            }
            return Ok(());
        };
        let mut look = Look { state, scale, choices, context, result: Ok(()) };
        view.moves(state, &mut look);
        look.result
    }

    /// The labels of a solution of `state`, or else of the roots. `weigh` sees each weight, and says
    /// whether it is a number.
    fn walk(
        &mut self,
        mut state: Option<S>,
        pick: Pick<Self, S>,
        weigh: &mut dyn FnMut(Parts<W>) -> bool,
    ) -> Result<Vec<L>> {
        let context = self.context.clone();
        let (mut labels, mut pace) =
            (Labels::new(self.labels, context.memory.open()), context.pace());
        let (mut pending, mut memory) = (Vec::new(), context.memory.open());
        loop {
            let Some(place) = pick(self, state.as_ref())? else {
                return Err(Error::changed(
                    state.as_ref().map_or(&"the roots" as _, |state| state as _),
                ));
            };
            pace.work(8)?;
            let choice = self.choices.list.swap_remove(place);
            for child in choice.children.rev() {
                memory.push(&mut pending, self.choices.children[child].clone())?;
            }
            if !weigh(choice.weight) {
                let from = state.map_or("the roots".into(), |state| self.view.name(&state));
                let own =
                    choice.label.map_or("a move".into(), |label| format!("the move {label:?}"));
                return Err(Error::NotANumber { place: format!("{own} from {from}") });
            }
            choice.label.into_iter().for_each(|label| labels.push(label));
            state = pending.pop();
            if state.is_none() {
                return labels.list.inspect_err(|_| self.labels = labels.count);
            }
        }
    }
}

/// The labels of a walk. Once they do not fit the memory limit they are only counted.
struct Labels<L> {
    list: Result<Vec<L>>,
    count: usize,
    memory: Memory,
}

impl<L: State> Labels<L> {
    fn new(capacity: usize, mut memory: Memory) -> Self {
        let mut list = Vec::new();
        Self { list: memory.reserve(&mut list, capacity).map(|()| list), count: 0, memory }
    }

    fn push(&mut self, label: L) {
        self.count += 1;
        if let Ok(list) = &mut self.list
            && let Err(error) =
                self.memory.grow(heap_bytes(&label)).and_then(|()| self.memory.push(list, label))
        {
            self.list = Err(error);
            self.memory.shrink(usize::MAX);
        }
    }
}

/// A chart, and the choices at one point in it.
pub(super) struct Walker<'p, S, L, W, M: Merge<W>> {
    pub trail: Trail<'p, S, L, W>,
    pub charted: Charted<'p, S, M, M::Value>,
}

pub(super) type WalkerOf<'p, P, M> =
    Walker<'p, <P as Problem>::State, <P as Problem>::Move, <P as Problem>::Weight, M>;

impl<'p, S: State, L: State, W: Weight, M: Merge<W>> Walker<'p, S, L, W, M> {
    pub fn new<P: Driver<State = S, Move = L, Weight = W> + 'p>(
        view: P,
        algebra: M,
        solved: Solved<'p, S, M::Value>,
        context: Arc<Context<'p>>,
    ) -> Self {
        let memory = [context.memory.open(), context.memory.open()];
        let choices = Choices { list: Vec::new(), children: Vec::new(), memory, work: 0 };
        let zero = algebra.zero();
        let charted = Charted::new(algebra, zero, solved, &context.memory);
        Self { trail: Trail { view: Box::new(view), context, choices, labels: 0 }, charted }
    }

    pub fn context(&self) -> Arc<Context<'p>> {
        self.trail.context.clone()
    }

    pub fn has_solutions(&self) -> bool {
        any_but(&self.charted.roots, &self.charted.zero)
    }

    /// The labels and the cost under `goal` of the solution that `choose` picks. It is shown the values
    /// of the roots, and then those of the moves of each state, parents first and from left to right.
    pub fn walk(&mut self, goal: Goal, choose: Choose<M::Value>) -> Result<(Vec<L>, W::Cost)>
    where
        W: Number,
    {
        let mut cost = W::Cost::ZERO;
        let moves = self.walk_from(None, choose, &mut |weight| {
            cost = cost.plus(goal.total(weight));
            goal == Goal::Any || !weight.iter().any(|part| part.real().is_nan())
        })?;
        Ok((moves, cost))
    }

    pub fn walk_from(
        &mut self,
        state: Option<S>,
        choose: Choose<M::Value>,
        weigh: &mut dyn FnMut(Parts<W>) -> bool,
    ) -> Result<Vec<L>> {
        let pick: Pick<_, _> = &mut |trail: &mut Trail<S, L, W>, state| {
            trail.look(state, Focus::Path, &mut self.charted)?;
            Ok((!self.charted.values.is_empty()).then(|| choose(&self.charted.values)))
        };
        self.trail.walk(state, pick, weigh)
    }

    /// From now on, shows only the moves that beat all before them, so that the last is the best.
    pub fn select(&mut self)
    where
        M: Selective<W>,
    {
        self.charted.beats = Some(M::beats);
    }

    /// The label of the best move of `state`, if it has a solution and the chart can tell.
    pub fn best_move(&mut self, state: &S) -> Result<Option<Option<L>>>
    where
        M: Selective<W>,
    {
        self.select();
        self.trail.look(Some(state), Focus::Children, &mut self.charted)?;
        let best = self.trail.choices.list.pop().map(|choice| choice.label);
        // A child without a value has no solution if its parent has a value, and is otherwise unknown.
        if best.is_some() && self.charted.lacks_child {
            self.charted.chart.focus(state, Focus::Own)?;
            return Ok(self.charted.chart.value(state).and(best));
        }
        Ok(best)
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
