//! Takes the steps of `each` forward as [listed](crate::driver::layered::dense::listed) runs, and finds their
//! shares.

use super::ForwardPass;
use super::rests::Rests;
use crate::backend::List;
use crate::driver::layered::dense::listed::{EachList, Listing, StepRun};
use crate::error::{Attempt, Halt};
use crate::kernel::Soft;
use crate::vectorize::vectorized;
use crate::weight::Word;

/// Is shown some runs, and the share of each of their steps. That of a step which some solution takes is not 0,
/// however unlikely it is.
pub(super) type SeeShares<'a> = &'a mut dyn FnMut(&[StepRun], &[f64]) -> Attempt<()>;

impl<A: Soft> ForwardPass<'_, Word, A> {
    /// Takes the layer's calls of `each`. Their labels are interned in `labels`, if there is such a list.
    pub(super) fn each(
        &mut self,
        each: &dyn EachList<Word>,
        rests: &Rests<f64>,
        labels: Option<&mut dyn List>,
        see: SeeShares,
    ) -> Attempt<()> {
        let Self { algebra, layer, ref dense, ref own, ref mut later, .. } = *self;
        let zero = algebra.zero();
        let mut cells = Vec::new();
        let take = &mut |weights: &[Word], runs: &[StepRun]| {
            cells.resize(weights.len(), zero);
            Halt::unless(algebra.lift_row(dense.level, dense.objective, weights, &mut cells))?;
            vectorized(
                dense.level,
                #[inline(always)]
                || {
                    for &StepRun { source, leap, target, ref places, .. } in runs {
                        let (prefix, cells) = (own.cells[source], &mut cells[places.clone()]);
                        let mut unused = [zero];
                        let (arrivals, rests) =
                            match leap.checked_sub(1).map(|place| &mut later[place].cells) {
                                Some(row) if target < row.len() => {
                                    (&mut row[target..], &rests.rows[leap].cells[target..])
                                }
                                Some(_) => (&mut unused[..], std::slice::from_ref(&zero)),
                                None => (&mut unused[..], std::slice::from_ref(&rests.stop)),
                            };
                        for (cell, (arrival, &rest)) in
                            cells.iter_mut().zip(arrivals.iter_mut().zip(rests))
                        {
                            let offer = algebra.join(&prefix, cell);
                            algebra.merge(arrival, offer);
                            let least = if (offer != zero) & (rest != zero) {
                                f64::MIN_POSITIVE
                            } else {
                                0.0
                            };
                            *cell = A::share(algebra.join(&offer, &rest)) + least;
                        }
                    }
                },
            );
            see(runs, &cells)?;
            Ok(dense.context.tick()?)
        };
        let wants = &|index| own.cells[index] != zero;
        let labels = labels.map(|labels| labels as _);
        each.list(Listing { layer, indices: own.span(), wants, labels, take }).map(drop)
    }
}
