//! Takes a layer's steps forward one at a time: those that no row operation serves, and those whose labels
//! are wanted.

use super::ForwardPass;
use crate::backend::AnySpace;
use crate::error::{Attempt, Error, Halt, Result};
use crate::kernel::Lift;
use crate::rules::{Batch, Consumer, Edge};
use crate::state::AnyState;
use crate::transition::Form;
use crate::weight::Weight;

/// The states that are taken in one batch.
const BATCH: usize = 512;

/// Where a step lands: so many layers on, at an index. It is `None` if the step stops.
pub(super) type Landing = Option<(usize, usize)>;

/// Is shown the label, the offer and the landing of a step.
pub(super) type SeeLabel<'a, C> = &'a mut dyn FnMut(&dyn AnyState, &C, Landing) -> Result<()>;

impl<'c, W: Weight, A: Lift<W>> ForwardPass<'c, W, A> {
    /// Takes the steps of the calls that are not `done`, and can show those that have labels.
    pub(super) fn single_steps(
        &mut self,
        done: &dyn Fn(&Form<W>) -> bool,
        see: Option<SeeLabel<A::Cell>>,
    ) -> Attempt<()> {
        let Self { rules, layer, .. } = *self;
        let space = |leap| rules.space(layer + leap).ok_or(Error::NoSpace);
        let spaces = (0..=self.later.len()).map(space).collect::<Result<Vec<_>>>()?;
        let memory = &self.context().memory;
        let [mut states, mut targets] = [(); 2].map(|()| rules.state_list(memory.open()));
        let mut labels = see.is_some().then(|| rules.label_list(memory.open()));
        let zero = self.algebra.zero();
        let mut indices = self.own.span();
        let mut steps =
            ForwardSteps { pass: self, spaces: &spaces, sources: Vec::new(), done, see };
        while !indices.is_empty() {
            let own = &steps.pass.own;
            let is_reached = |&index: &usize| own.get(index) != Some(&zero);
            steps.sources.clear();
            steps.sources.extend(indices.by_ref().filter(is_reached).take(BATCH));
            states.truncate(0);
            for run in steps.sources.chunk_by(|first, second| first + 1 == *second) {
                spaces[0].list(run[0]..run[0] + run.len(), &mut *states)?;
            }
            rules.steps(layer, &*states, &mut *targets, labels.as_deref_mut(), &mut steps)?;
        }
        Ok(())
    }
}

struct ForwardSteps<'a, 's, 'c, W, A: Lift<W>> {
    pass: &'a mut ForwardPass<'c, W, A>,
    /// The space of the layer, and of those after it.
    spaces: &'a [Box<dyn AnySpace + 'c>],
    /// The indices of the states in the batch.
    sources: Vec<usize>,
    done: &'a dyn Fn(&Form<W>) -> bool,
    see: Option<SeeLabel<'s, A::Cell>>,
}

impl<W: Weight, A: Lift<W>> Consumer<W> for ForwardSteps<'_, '_, '_, W, A> {
    fn takes(&mut self, form: &Form<W>) -> bool {
        (self.done)(form)
    }

    fn consume(&mut self, Batch { edges, targets, stops, labels, .. }: Batch<W>) -> Attempt<()> {
        let ForwardPass { algebra, ref own, ref mut later, ref dense, .. } = *self.pass;
        let mut faults = A::Faults::default();
        let mut offer = |&Edge { from, weight, .. }: &Edge<W>| {
            let prefix = own.cells[self.sources[from as usize] - own.first].clone();
            weight.iter().fold(prefix, |prefix, part| {
                algebra.join(&algebra.lift(part, &mut faults), &prefix)
            })
        };
        for (number, (edge, target)) in edges.iter().zip(targets.iter()).enumerate() {
            let leap = edge.leap as usize;
            let Some(index) = self.spaces[leap].index(target) else { continue };
            let offer = offer(edge);
            if let (Some(see), Some(label)) =
                (&mut self.see, labels.and_then(|own| own.of_edge(number)))
            {
                see(label, &offer, Some((leap, index)))?;
            }
            if let Some(cell) =
                later.get_mut(leap.wrapping_sub(1)).and_then(|row| row.get_mut(index))
            {
                algebra.merge(cell, offer);
            }
        }
        for (number, stop) in stops.iter().enumerate() {
            if let (Some(see), Some(label)) =
                (&mut self.see, labels.and_then(|own| own.of_stop(number)))
            {
                see(label, &offer(stop), None)?;
            }
        }
        dense.context.tick()?;
        Halt::unless(algebra.accepts(faults))
    }
}
