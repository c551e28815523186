//! Sums over the solutions that use each label, for `through` and marginals. A matrix is taken as a whole,
//! since its labels depend on the target alone. Any other step has a label of its own.

use super::rests::Rests;
use super::singles::Landing;
use super::{Course, ForwardPass};
use crate::backend::{Keyed, may_repeat};
use crate::driver::EachList;
use crate::driver::{Chart, Masses};
use crate::error::{Attempt, Result};
use crate::kernel::{Family, Lift, Plain, RowAlgebra, Soft};
use crate::merge::Merge;
use crate::rules::LayeredRules;
use crate::state::{AnyState, Vertex};
use crate::transition::{ENTRY, Form};
use crate::weight::{Parts, Weight, Word};

/// The labels to come are guessed after one in so many of the layers.
const FORESIGHT: usize = 16;

/// The merge of the solutions that use each label. The steps must all land in later layers.
#[inline(never)]
pub(crate) fn through<'c, W: Weight, M: Merge<W> + Copy>(
    rules: &'c dyn LayeredRules<W>,
    course: &Course<'c>,
    algebra: M,
    chart: &mut dyn Chart<M::Value>,
) -> Attempt<Keyed<M::Value>> {
    let mut pass = ForwardPass::new(rules, course, Plain::<M, W>::new(algebra), Family::Other)?;
    let mut sums = LabelSums::new(&pass, algebra.zero(), RowAlgebra::merge);
    sums.rests.load_values(&pass, true, chart)?;
    sums.starts(&pass)?;
    while !pass.is_last() {
        sums.rests.load_values(&pass, false, chart)?;
        sums.take_forms(&mut pass, false)?;
        pass.advance(false)?;
    }
    Ok(sums.finish(&pass, RowAlgebra::merge)?)
}

/// The share of some labels, which is 0 only if no solution uses the label. The steps must all land in
/// later layers. It halts if the cells of `algebra` do not serve.
pub(crate) fn marginals<'c, A: Soft>(
    rules: &'c dyn LayeredRules<Word>,
    course: &Course<'c>,
    algebra: A,
    each: &dyn EachList<Word>,
    masses: &mut Masses,
) -> Attempt<Keyed<f64>> {
    let mut pass = ForwardPass::new(rules, course, algebra, Family::Other)?;
    let mut sums =
        LabelSums::new(&pass, 0.0, |_, sum, whole| *sum += A::share(whole) + f64::MIN_POSITIVE);
    sums.rests.load_shares(&pass, true, masses)?;
    sums.starts(&pass)?;
    while !pass.is_last() {
        sums.rests.load_shares(&pass, false, masses)?;
        if sums.take_forms(&mut pass, true)? {
            sums.each(&mut pass, each)?;
        }
        pass.advance(false)?;
    }
    Ok(sums.finish(&pass, |_, sum, share| *sum += share)?)
}

struct LabelSums<A: RowAlgebra> {
    algebra: A,
    labels: Keyed<A::Cell>,
    rests: Rests<A::Cell>,
    /// The sum of a label that is new.
    nothing: A::Cell,
    /// Adds to a label's sum the join of an offer and its rest.
    add: fn(&A, &mut A::Cell, A::Cell),
    /// The steps that have been counted.
    steps: usize,
    /// Until the list has this many labels, each step's label is appended without being looked up.
    /// [`finish`](Self::finish) merges any that turn out to be repeats.
    trusted: usize,
}

impl<A: RowAlgebra> LabelSums<A> {
    fn new<W: Weight>(
        pass: &ForwardPass<W, A>,
        nothing: A::Cell,
        add: fn(&A, &mut A::Cell, A::Cell),
    ) -> Self
    where
        A: Lift<W>,
    {
        let memory = &pass.context().memory;
        let labels = Keyed::new(pass.rules.label_list(memory.open()), memory.open());
        Self {
            algebra: pass.algebra,
            labels,
            rests: Rests::new(pass.algebra.one()),
            nothing,
            add,
            steps: 0,
            trusted: 0,
        }
    }

    /// Makes room for the labels of the whole pass, on the guess that it meets new ones at an even rate. That
    /// spares rehashing them, and is left out where memory is short. If no label has come twice so far, as
    /// when each label names its layer, the later ones are appended without being looked up.
    fn make_room(&mut self) -> Result<()> {
        let Keyed { keys, values, memory, .. } = &mut self.labels;
        if 4 * FORESIGHT * (keys.bytes() + memory.used()) <= memory.available() {
            let labels = FORESIGHT * keys.len() + keys.len() / 2;
            if self.steps == keys.len() {
                self.trusted = labels;
                keys.reserve(labels)?;
            } else {
                keys.expect(labels)?;
            }
            memory.reserve(values, labels)?;
        }
        Ok(())
    }

    /// Counts one step, if some solution takes it.
    #[inline(always)]
    fn step(&mut self, label: &dyn AnyState, offer: &A::Cell, landing: Landing) -> Result<()> {
        let Self { algebra, labels, rests, nothing, add, steps, trusted } = self;
        let zero = algebra.zero();
        let Some(rest) = rests.get(landing).filter(|&rest| *rest != zero && *offer != zero) else {
            return Ok(());
        };
        *steps += 1;
        let mut place = labels.values.len();
        if place < *trusted {
            labels.keys.push(label)?;
            labels.memory.push(&mut labels.values, nothing.clone())?;
        } else {
            place = labels.place(label, |_| Ok(nothing.clone()))?;
        }
        let sum = &mut labels.values[place];
        let before = algebra.heap_bytes(sum);
        add(algebra, sum, algebra.join(offer, rest));
        labels.memory.adjust(before, algebra.heap_bytes(sum))
    }

    /// Returns one sum for each distinct label. If a label was appended more than once, `merge` adds up its sums.
    fn finish<W>(
        self,
        pass: &ForwardPass<W, A>,
        merge: fn(&A, &mut A::Cell, A::Cell),
    ) -> Result<Keyed<A::Cell>> {
        let Self { algebra, labels, nothing, .. } = self;
        let memory = &pass.dense.context.memory;
        if self.trusted == 0 || !may_repeat(&*labels.keys, memory.open())? {
            return Ok(labels);
        }
        let mut merged = Keyed::new(pass.rules.label_list(memory.open()), memory.open());
        for (label, sum) in labels.keys.iter().zip(labels.values) {
            let place = merged.place(label, |_| Ok(nothing.clone()))?;
            merge(&algebra, &mut merged.values[place], sum);
        }
        merged.memory.grow(algebra.owned_bytes(&merged.values)).map(|()| merged)
    }

    fn starts<W: Weight>(&mut self, pass: &ForwardPass<W, A>) -> Result<()>
    where
        A: Lift<W>,
    {
        let mut result = Ok(());
        let start = &mut |label: Option<&dyn AnyState>, weight: Parts<W>, states: &[Vertex]| {
            let landing = pass.rules.index(0, states[0].state).map(|index| (0, index));
            if let (Some(label), Some(offer), Ok(())) =
                (label, pass.algebra.lift_one(weight.first), &result)
            {
                result = self.step(label, &offer, landing);
            }
        };
        pass.rules.moves(Vertex { level: ENTRY, state: &() }, start);
        result
    }

    /// Takes the steps of one layer, but with `leaves_each` set not those of `each`. Says whether it has any such.
    fn take_forms<W: Weight>(
        &mut self,
        pass: &mut ForwardPass<W, A>,
        leaves_each: bool,
    ) -> Attempt<bool>
    where
        A: Lift<W>,
    {
        if pass.layer == pass.dense.layers / FORESIGHT {
            self.make_room()?;
        }
        let sides = &pass.sides();
        let is_done = &|form: &Form<W>| match form {
            Form::Matrix(..) => sides.have_row_operation(form, true),
            form => leaves_each && matches!(form, Form::Each),
        };
        let (mut has_singles, mut has_each) = (false, false);
        pass.for_each_form(|pass, _, form| {
            has_singles |= !is_done(form);
            has_each |= matches!(form, Form::Each);
            let (Form::Matrix(matrix, positions), true) = (form, is_done(form)) else {
                return Ok(());
            };
            pass.matrix(matrix, sides)?;
            let mut result = Ok(());
            for (index, arrival) in pass.scratch.cells.iter().enumerate() {
                if *arrival != pass.algebra.zero() && result.is_ok() {
                    (positions.step)(0, sides.next[0].start + index, &mut |label, _| {
                        // Assigning every result would stall on the table's cache misses, so only an error is kept.
                        if let Some(label) = label
                            && let Err(error) = self.step(label, arrival, Some((1, index)))
                        {
                            result = Err(error);
                        }
                    });
                }
            }
            Ok(result?)
        })?;
        if has_singles {
            pass.single_steps(
                is_done,
                Some(&mut |label, offer, landing| self.step(label, offer, landing)),
            )?;
        }
        Ok(has_each)
    }
}

impl<A: Soft> LabelSums<A> {
    fn each(&mut self, pass: &mut ForwardPass<Word, A>, each: &dyn EachList<Word>) -> Attempt<()> {
        let Keyed { keys, values, memory, .. } = &mut self.labels;
        let mut lengthen = |values: &mut Vec<f64>, length| {
            (values.len()..length).try_for_each(|_| memory.push(values, 0.0))
        };
        pass.each(each, &self.rests, Some(&mut **keys), &mut |runs, shares| {
            for run in runs.iter().filter(|run| run.has_labels()) {
                lengthen(values, run.label + run.places.len())?;
                values[run.label..]
                    .iter_mut()
                    .zip(&shares[run.places.clone()])
                    .for_each(|(sum, share)| *sum += share);
            }
            Ok(())
        })
    }
}
