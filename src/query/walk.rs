//! Reading a solution off a chart, one choice at a time and without recursion.

use super::charted::Charted;
use super::choices::Choices;
use super::rows_walk::RowsWalk;
use crate::backend::List;
use crate::driver::Focus;
use crate::error::{Error, Result};
use crate::merge::{Merge, Selective};
use crate::state::{AnyState, Vertex};
use crate::weight::{Cost, Goal, Parts, Weight, Word};

/// Picks a place among values.
pub(super) type Choose<'a, V> = &'a mut dyn FnMut(&[V]) -> usize;

/// A chart, and the choices at one point in it.
pub(super) struct Walker<'p, W, M: Merge<W>> {
    pub charted: Charted<'p, W, M>,
    choices: Choices<W, M>,
    /// The labels that a walk makes room for at once. One whose labels do not fit the memory limit
    /// still goes on to its end, and leaves their number here.
    pub expected_labels: usize,
    /// If it is set, it takes what steps it can, and those are neither chosen nor weighed.
    pub rows_walk: Option<RowsWalk<'p>>,
}

/// The labels of a solution, and its cost under the problem's goal.
pub(super) struct Walked {
    pub moves: Box<dyn List>,
    pub cost: Cost,
}

impl<'p, W: Weight, M: Merge<W>> Walker<'p, W, M> {
    pub fn new(charted: Charted<'p, W, M>) -> Self {
        Self { choices: Choices::new(&charted), charted, expected_labels: 0, rows_walk: None }
    }

    /// From now on, shows only the moves that beat all before them, so that the last is the best.
    pub fn select(&mut self)
    where
        M: Selective<W>,
    {
        self.choices.beats = Some(M::beats);
    }

    /// The labels of a solution of `first`, or else of the roots. `weigh` sees each weight, and says
    /// whether it is a number.
    pub fn walk_from(
        &mut self,
        first: Option<Vertex>,
        choose: Choose<M::Value>,
        weigh: &mut dyn FnMut(Parts<W>) -> bool,
    ) -> Result<Box<dyn List>> {
        let Self { charted, choices, expected_labels, rows_walk } = self;
        let (graph, context, mut pending) =
            (charted.graph, charted.context.clone(), charted.vertices());
        let mut labels = WalkLabels::new(graph.label_list(context.memory.open()), *expected_labels);
        let mut pace = context.pace();
        first.map_or(Ok(()), |first| pending.push(first))?;
        loop {
            if let (Some(walk), Some(vertex)) = (&mut *rows_walk, pending.last())
                && let Some(rows) = charted.chart.cost_rows()
                && let Some(later) = walk.advance(rows, vertex, &mut labels, &mut pace)?
            {
                pending.truncate(pending.len() - 1);
                pending.push(later.vertex())?;
            }
            let vertex = pending.last();
            let name = || vertex.map_or("the roots".into(), |vertex| graph.name(vertex));
            choices.look(charted, vertex, Focus::Path)?;
            if choices.list.is_empty() {
                return Err(Error::changed(&format_args!("{}", name())));
            }
            pace.work(8 + choices.list.len())?;
            let choice = &choices.list[choose(&choices.values)];
            let label = choice.label.map(|place| choices.labels.get(place));
            if !weigh(choice.weight) {
                let own = label.map_or("a move".into(), |label| format!("the move {label:?}"));
                return Err(Error::NotANumber { place: format!("{own} from {}", name()) });
            }
            label.into_iter().for_each(|label| labels.push(label));
            pending.truncate(pending.len().saturating_sub(1));
            for child in choice.children.clone().rev() {
                pending.push(choices.children.get(child))?;
            }
            if pending.len() == 0 {
                return labels.list.inspect_err(|_| *expected_labels = labels.count);
            }
        }
    }

    /// The label of the best move of `vertex`, if it has a solution and the chart can tell.
    pub fn best_move(&mut self, vertex: Vertex) -> Result<Option<Option<&dyn AnyState>>>
    where
        M: Selective<W>,
    {
        self.select();
        let Self { charted, choices, .. } = self;
        choices.look(charted, Some(vertex), Focus::Children)?;
        let Some(best) = choices.list.last() else { return Ok(None) };
        // A child without a value has no solution if its parent has a value, and is otherwise unknown.
        if choices.lacks_child {
            charted.chart.focus(vertex, Focus::Own)?;
            if charted.chart.value(vertex).is_none() {
                return Ok(None);
            }
        }
        // Outside layers, a closure labels a move with the state that it leaves, which is no news here.
        let is_layered = charted.graph.repeats_states();
        if charted.graph.reports_states() && !is_layered {
            return Ok(Some(best.children.clone().next().map(|at| choices.children.get(at).state)));
        }
        Ok(Some(best.label.map(|place| choices.labels.get(place))))
    }
}

impl<M: Merge<Word>> Walker<'_, Word, M> {
    /// The solution that `choose` picks. It is shown the values of the roots, and then those of the moves
    /// of each state, parents first and from left to right.
    pub fn walk(&mut self, choose: Choose<M::Value>) -> Result<Walked> {
        let (objective, mut cost) = (self.charted.graph.objective(), Cost::ZERO);
        let moves = self.walk_from(None, choose, &mut |weight| {
            cost = cost.plus(objective.total(weight));
            objective.goal == Goal::Any
                || !weight.iter().any(|part| objective.scalar(part).real().is_nan())
        })?;
        Ok(Walked { moves, cost })
    }
}

/// The labels of a walk. Once they do not fit the memory limit they are only counted.
pub(super) struct WalkLabels {
    list: Result<Box<dyn List>>,
    count: usize,
}

impl WalkLabels {
    fn new(mut list: Box<dyn List>, capacity: usize) -> Self {
        Self { list: list.reserve(capacity).map(|()| list), count: 0 }
    }

    /// Takes the last label back, if it `is_there`.
    #[inline]
    pub fn retract(&mut self, is_there: bool) {
        if is_there {
            self.count -= 1;
            self.list.iter_mut().for_each(|list| list.truncate(self.count));
        }
    }

    #[inline]
    pub fn push(&mut self, label: &dyn AnyState) {
        self.count += 1;
        if let Ok(list) = &mut self.list
            && let Err(error) = list.push(label)
        {
            self.list = Err(error);
        }
    }
}

/// The least of `costs`.
pub(super) fn least(costs: &[Cost]) -> Cost {
    costs.iter().copied().fold(Cost::NEVER, Cost::min)
}

/// The first of the cheapest.
pub(super) fn cheapest(costs: &[Cost]) -> usize {
    (0..costs.len()).min_by(|&a, &b| costs[a].cmp(&costs[b])).unwrap_or(0)
}
