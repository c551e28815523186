//! Follows the first best steps through dense layers by their indices, for a [witness](crate::Run::witness).
//!
//! The general [walk](super::walk) lists every move of a state, and sums each exactly. Here a whole form is
//! summed in floats, in the same order and so to the same result, and only the winner gets its label. The
//! walk takes over again at a layer whose space is not a range, whose numbers are too large for that, or that
//! has a step other than a block, shifts or a dense row of a matrix into the next layer.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::Level;

use super::walk::WalkLabels;
use crate::driver::{CostRows, Pace};
use crate::error::{Error, Result};
use crate::kernel::decisions::first_least;
use crate::rules::LayeredRules;
use crate::state::{AnyState, OwnedVertex, Vertex};
use crate::transition::{BlockForm, BlockWeights, Form, MatrixForm, Positions, ShiftsForm};
use crate::weight::{Goal, Objective, WeightList, WeightRows, Word};

/// Floats add three integers of up to this size exactly.
const EXACT: f64 = (1_u64 << 50) as f64;
/// A best sum of floats that is smaller than this has not overflowed on the way.
const FINITE: f64 = 1e300;
/// The most steps of one form, so that the lists here need no account.
const MOST_STEPS: usize = 1 << 14;
/// After so many tries in a row that get nowhere, there are no more.
const PATIENCE: usize = 4;

/// The memory that is reused from one layer to the next.
pub(super) struct RowsWalk<'p> {
    rules: &'p dyn LayeredRules<Word>,
    lists: Lists,
    idle_tries: usize,
}

/// Room for the steps of a form, wherever their numbers cannot be read in place.
#[derive(Default)]
struct Lists {
    weights: Vec<f64>,
    targets: Vec<f64>,
    rests: Vec<f64>,
    /// The costs of consecutive states of the next layer.
    row: Vec<f64>,
}

impl<'p> RowsWalk<'p> {
    pub fn new(rules: &'p dyn LayeredRules<Word>) -> Self {
        Self { rules, lists: Lists::default(), idle_tries: 0 }
    }

    /// Goes on from `vertex` as far as it can, and gives the vertex where it has stopped if that is another.
    #[inline(never)]
    pub fn advance(
        &mut self,
        rows: &mut dyn CostRows,
        Vertex { level: first, state }: Vertex,
        labels: &mut WalkLabels,
        pace: &mut Pace,
    ) -> Result<Option<OwnedVertex>> {
        let (rules, layers) = (self.rules, self.rules.layers());
        if first >= layers || self.idle_tries == PATIENCE {
            return Ok(None);
        }
        self.idle_tries += 1;
        let (Some(own), Some(mut index)) = (rules.range(first), rules.index(first, state)) else {
            return Ok(None);
        };
        let (objective, mut from, mut layer) = (rules.objective(), own.start + index, first);
        while layer < layers
            && let Some(range) = rules.range(layer + 1)
        {
            rows.focus(layer, index)?;
            let (lists, origin) = (&mut self.lists, range.start);
            let next = NextLayer { rows, layer: layer + 1, range, is_float: objective.is_float() };
            let mut contest = RefCell::new(Contest {
                lists,
                labels,
                objective,
                from,
                next,
                leader: Leader::NONE,
            });
            rules.forms_and_shifts(
                layer,
                &mut |form| contest.borrow_mut().enter(form),
                &mut |shifts| {
                    contest.borrow_mut().enter_shifts(shifts);
                    true
                },
            );
            let Leader { cost, to, has_label, steps } = contest.get_mut().leader;
            if cost.is_nan() || cost.abs() >= FINITE {
                labels.retract(has_label);
                break;
            }
            pace.work(8 + steps / 4)?;
            (layer, from, index) = (layer + 1, to, to - origin);
        }
        if layer == first {
            return Ok(None);
        }
        self.idle_tries = 0;
        let state = rules.space(layer).ok_or(Error::NoSpace)?.state(index);
        Ok(Some(OwnedVertex { level: layer, state }))
    }
}

/// The steps out of the position `from` in one layer.
struct Contest<'a> {
    lists: &'a mut Lists,
    labels: &'a mut WalkLabels,
    objective: Objective,
    from: usize,
    next: NextLayer<'a>,
    leader: Leader,
}

/// The first best step so far. If it has a label, that is the last of the walk.
struct Leader {
    /// It is NaN once some step could not be summed here.
    cost: f64,
    to: usize,
    has_label: bool,
    /// How many steps it has been compared with.
    steps: usize,
}

impl Leader {
    const NONE: Self = Self { cost: f64::INFINITY, to: 0, has_label: false, steps: 0 };
}

impl Contest<'_> {
    #[inline]
    fn enter(&mut self, form: &Form<Word>) {
        let entered = match form {
            _ if self.leader.cost.is_nan() => None,
            Form::Block(block) => self.block(block),
            Form::Matrix(matrix, positions) => self.matrix(matrix, positions),
            _ => None,
        };
        entered.unwrap_or_else(|| self.leader.cost = f64::NAN);
    }

    fn enter_shifts(&mut self, shifts: &ShiftsForm<Word>) {
        self.shifts(shifts).unwrap_or_else(|| self.leader.cost = f64::NAN);
    }

    fn block(&mut self, block: &BlockForm<Word>) -> Option<()> {
        let [axis] = block.axes else { return None };
        if !axis.contains(self.from) {
            return Some(());
        }
        (block.leap == Some(1)).then_some(())?;
        let mut weight = [Word::default()];
        match block.weights {
            BlockWeights::Constant(own) => weight = [own],
            BlockWeights::Varying { row, .. } => {
                row(&[self.from], &mut WeightRows::Buffer(&mut weight)).then_some(())?;
            }
        }
        let to = axis.target(self.from);
        let rest = self.next.read(to..to.checked_add(1)?, &mut self.lists.row)?[0];
        if self.lead(sign(self.objective) * as_float(self.objective, weight[0])? + rest, to, 1) {
            (block.label)(&[self.from], &mut |label| self.label(Some(label)));
        }
        Some(())
    }

    fn shifts(&mut self, &ShiftsForm { offsets, weights, label }: &ShiftsForm<Word>) -> Option<()> {
        let Self { from, objective, ref next, .. } = *self;
        let Lists { weights: own, targets, rests, row } = self.lists;
        let [least, most] =
            offsets.iter().fold([0, 0], |[least, most], &own| [own.min(least), own.max(most)]);
        let first = from.saturating_add_signed(least).max(next.range.start);
        let reached = first..from.saturating_add_signed(most).saturating_add(1).min(next.range.end);
        (reached.len() <= 8 * offsets.len() && offsets.len() <= MOST_STEPS).then_some(())?;
        let row = next.read(reached, row)?;
        let rest = |&offset| row.get(from.wrapping_add_signed(offset).wrapping_sub(first));
        refill(rests, offsets.iter().map(|offset| *rest(offset).unwrap_or(&f64::INFINITY)));
        refill(targets, offsets.iter().map(|_| 0.0));
        let weights = floats(weights, 0..offsets.len(), objective, own)?;
        let (place, cost) = first_least(Level::new(), sign(objective), [weights, targets], rests);
        if self.lead(cost, from.wrapping_add_signed(offsets[place]), offsets.len()) {
            label(place, &mut |label| self.label(Some(label)));
        }
        Some(())
    }

    fn matrix(&mut self, matrix: &MatrixForm<Word>, positions: &Positions) -> Option<()> {
        let Self { from, objective, .. } = *self;
        let (span, columns) = (matrix.dense_span(from)?, matrix.sparsity.row(from));
        let places = matrix.sparsity.places(from..from + 1);
        (span.len().max(places.len()) <= MOST_STEPS).then_some(())?;
        let Lists { weights, targets, rests, row } = self.lists;
        let mut own = match matrix.floats {
            Some((entries, targets)) if !targets.is_empty() => {
                [&entries[places], &targets[span.clone()]]
            }
            _ => [
                floats(matrix.entries, places, objective, weights)?,
                floats(matrix.targets, span.clone(), objective, targets)?,
            ],
        };
        let mut row = self.next.read(span.clone(), row)?;
        let by_entry: Vec<_>;
        if !matrix.sparsity.is_full {
            // There are a target and a rest for each column, and the search needs them for each entry.
            by_entry = columns.iter().map(|to| own[1][to - span.start]).collect();
            refill(rests, columns.iter().map(|to| row[to - span.start]));
            (own[1], row) = (&by_entry, rests);
        }
        let (place, cost) = first_least(Level::new(), sign(objective), own, row);
        if self.lead(cost, columns[place], columns.len()) {
            (positions.step)(from, columns[place], &mut |label, _| self.label(label));
        }
        Some(())
    }

    /// Enters the best of so many `steps`, and says whether it now leads.
    #[inline(always)]
    fn lead(&mut self, cost: f64, to: usize, steps: usize) -> bool {
        self.leader.steps += steps;
        let leads = cost < self.leader.cost;
        if leads {
            self.labels.retract(self.leader.has_label);
            self.leader = Leader { cost, to, has_label: false, ..self.leader };
        }
        leads
    }

    #[inline(always)]
    fn label(&mut self, label: Option<&dyn AnyState>) {
        self.leader.has_label = label.inspect(|&label| self.labels.push(label)).is_some();
    }
}

/// The layer that the steps land in.
struct NextLayer<'a> {
    rows: &'a dyn CostRows,
    layer: usize,
    range: Range<usize>,
    is_float: bool,
}

impl<'a> NextLayer<'a> {
    /// The costs of some `positions`, perhaps in `list`. It is `None` if there are none, if the rows do not
    /// hold them all, or if one is an integer that is too large.
    #[inline(always)]
    fn read<'l>(&self, positions: Range<usize>, list: &'l mut Vec<f64>) -> Option<&'l [f64]>
    where
        'a: 'l,
    {
        let Range { start, end } = self.range;
        (start <= positions.start && !positions.is_empty() && positions.end <= end).then_some(())?;
        let rests =
            self.rows.read(self.layer, positions.start - start..positions.end - start, list)?;
        let is_exact = |rest: &f64| rest.abs() <= EXACT || *rest == f64::INFINITY;
        (self.is_float || rests.iter().all(is_exact)).then_some(rests)
    }
}

#[inline(always)]
fn refill(list: &mut Vec<f64>, items: impl Iterator<Item = f64>) {
    list.clear();
    list.extend(items);
}

/// Writes the `weights` at some `places` to a `list`, or zeros if there are no weights. It is `None` if one is
/// an integer that is too large.
#[inline(never)]
fn floats<'l>(
    weights: WeightList<Word>,
    places: Range<usize>,
    objective: Objective,
    list: &'l mut Vec<f64>,
) -> Option<&'l [f64]> {
    weights.read(places.clone(), |words| match objective.is_float() {
        true => refill(list, words.iter().map(|word| word.float())),
        false => refill(list, words.iter().map_while(|&word| as_float(objective, word))),
    });
    if weights.len == 0 {
        list.resize(places.len(), 0.0);
    }
    (list.len() == places.len()).then_some(list)
}

/// What a weight is multiplied by to be a cost.
#[inline(always)]
fn sign(objective: Objective) -> f64 {
    if objective.goal == Goal::Max { -1.0 } else { 1.0 }
}

/// A `weight` as a float, unless it is an integer that is too large.
#[inline(always)]
fn as_float(objective: Objective, weight: Word) -> Option<f64> {
    Some(objective.scalar(weight).real()).filter(|own| objective.is_float() || own.abs() <= EXACT)
}
