//! Reading a solution off a chart, one choice at a time and without recursion.

use std::ops::Range;
use std::sync::Arc;

use super::Solution;
use crate::backend::Memory;
use crate::driver::{Chart, Context, CostOf, Driver, Solved, Stats};
use crate::error::{Error, Result};
use crate::merge::{Merge, move_value};
use crate::state::heap_bytes;
use crate::transition::{Problem, moves_of};
use crate::weight::{Cost, Number};

/// A move that leads to some solution.
pub(super) struct Choice<P: Problem> {
    pub label: Option<P::Move>,
    pub weight: P::Weight,
    children: Range<usize>,
}

/// A chart, and the choices at one point in it.
pub(super) struct Walker<'p, V: Driver, M: Merge<V::Weight>> {
    view: V,
    algebra: M,
    solved: Solved<'p, V::State, M::Value>,
    pub context: Arc<Context<'p>>,
    pub choices: Vec<Choice<V>>,
    /// The value of all solutions that begin with each choice.
    pub values: Vec<M::Value>,
    children: Vec<V::State>,
    /// The account of the three lists.
    memory: Memory,
    /// The moves looked at so far.
    work: usize,
}

impl<'p, V: Driver<Weight: Number>, M: Merge<V::Weight>> Walker<'p, V, M> {
    pub fn new(
        view: V,
        algebra: M,
        solved: Solved<'p, V::State, M::Value>,
        context: Arc<Context<'p>>,
    ) -> Self {
        Self {
            view,
            algebra,
            solved,
            memory: context.memory.open(),
            context,
            choices: Vec::new(),
            values: Vec::new(),
            children: Vec::new(),
            work: 0,
        }
    }

    pub fn has_solutions(&self) -> bool {
        self.solved.roots.iter().any(|value| *value != self.algebra.zero())
    }

    pub fn children(&self, choice: &Choice<V>) -> &[V::State] {
        &self.children[choice.children.clone()]
    }

    pub fn depth(&self, state: &V::State) -> usize {
        self.solved.chart.as_ref().map_or(0, |chart| chart.depth(state))
    }

    /// Lists the choices of `state`. Without one, each root is a choice.
    pub fn look(&mut self, state: Option<&V::State>) -> Result<()> {
        let Self { view, algebra, solved, choices, values, children, memory, context, work } = self;
        choices.clear();
        values.clear();
        children.clear();
        let (zero, mut owned) = (algebra.zero(), context.memory.open());
        let mut offer = |label, weight, below: &[V::State], value: Option<M::Value>| {
            let Some(value) = value.filter(|value| *value != zero) else { return Ok(()) };
            let places = children.len()..children.len() + below.len();
            owned.grow(heap_bytes(&label) + algebra.heap_bytes(&value))?;
            memory.push(choices, Choice { label, weight, children: places })?;
            memory.push(values, value)?;
            below.iter().try_for_each(|child| {
                owned.grow(heap_bytes(child))?;
                memory.push(children, child.clone())
            })
        };
        let Some(state) = state else {
            return view.roots().into_iter().zip(&solved.roots).try_for_each(|(root, value)| {
                offer(None, V::Weight::default(), &[root], Some(value.clone()))
            });
        };
        let chart: &mut dyn Chart<_, _> =
            &mut **solved.chart.as_mut().expect("a walk asks for a chart");
        chart.focus(state)?;
        let mut fault = Ok(());
        moves_of(view, state, |label, weight, below| {
            if fault.is_ok() {
                let value = move_value(algebra, weight, below, |child| chart.value(child));
                *work += 1;
                fault = offer(label, weight, below, value)
                    .and_then(|()| if *work % 1024 == 0 { context.tick() } else { Ok(()) });
            }
        });
        fault?;
        if choices.is_empty() {
            return Err(Error::changed(state));
        }
        Ok(())
    }

    /// The labels and the cost of the solution that `choose` picks. It is shown the values of the
    /// roots, and then those of the moves of each state, parents first and from left to right.
    pub fn walk(
        &mut self,
        mut choose: impl FnMut(&[M::Value]) -> usize,
    ) -> Result<(Vec<V::Move>, CostOf<V>)> {
        let context = self.context.clone();
        let (mut moves, mut cost, mut pace) = (Vec::new(), CostOf::<V>::ZERO, context.pace());
        let (mut pending, mut memory) = (vec![None], context.memory.open());
        while let Some(state) = pending.pop() {
            self.look(state.as_ref())?;
            pace.work(8)?;
            let choice = self.choices.swap_remove(choose(&self.values));
            for child in self.children(&choice).iter().rev() {
                memory.push(&mut pending, Some(child.clone()))?;
            }
            cost = cost.plus(V::GOAL.cost(choice.weight));
            if let Some(label) = choice.label {
                memory.grow(heap_bytes(&label))?;
                memory.push(&mut moves, label)?;
            }
        }
        Ok((moves, cost))
    }
}

/// The first of the cheapest.
pub(super) fn cheapest<C: Cost>(costs: &[C]) -> usize {
    (0..costs.len()).min_by(|&a, &b| costs[a].order(&costs[b])).unwrap_or(0)
}

pub(super) fn solution<P: Problem<Weight: Number>>(
    moves: Vec<P::Move>,
    cost: CostOf<P>,
) -> Result<Solution<P>> {
    Ok(Solution { value: P::GOAL.weight(cost)?.ok_or(Error::Overflow)?, moves })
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
