//! Chooses the pass that finds the probabilities of moves in bulk, for marginals and gradients. Each pass
//! halts with [`Halt::NARROW`] where it does not serve, and the query then takes the moves singly.

use std::sync::Arc;

use super::{Adjoints, Chart, Context, Course, EachList, Shaped, forward, interval, lattice};
use crate::backend::Keyed;
use crate::error::{Attempt, Halt};
use crate::kernel::{Logs, Reals};
use crate::merge::{Mass, Scaled};
use crate::weight::{Rate, Word};

/// A chart of partition functions.
pub(crate) struct Masses<'a> {
    pub chart: &'a mut dyn Chart<Mass>,
    /// That of the whole problem, which is not 0.
    pub whole: Scaled,
    pub rate: Rate,
}

/// Makes a pass in [`Reals`], and again in [`Logs`] if the values of the `masses` are too far apart for that.
macro_rules! in_soft_cells {
    ($masses:ident, |$algebra:ident| $pass:expr) => {{
        let rate = $masses.rate;
        let $algebra = Reals { rate };
        match $pass {
            Err(Halt::NARROW) => {
                let $algebra = Logs { rate };
                $pass
            }
            result => result,
        }
    }};
}

/// The derivatives of all weights. `each` is the plugin's loop, if it is layered.
pub(crate) fn gradient_in_bulk<'c>(
    rules: Shaped<'c, Word>,
    each: Option<&dyn EachList<Word>>,
    masses: &mut Masses,
    context: &Arc<Context<'c>>,
) -> Attempt<Adjoints> {
    match (rules, each) {
        (Shaped::Layered(rules), Some(each)) => {
            let course = Course::of(masses.chart, rules, context)?.ok_or(Halt::NARROW)?;
            in_soft_cells!(masses, |algebra| forward::gradient(
                rules, &course, algebra, each, masses
            ))
        }
        (Shaped::Lattice(rules), _) => lattice::gradient(rules, masses, context),
        (Shaped::Interval(rules), _) => {
            in_soft_cells!(masses, |algebra| interval::gradient(rules, algebra, masses, context))
        }
        _ => Err(Halt::NARROW),
    }
}

/// The share of each label that some solution uses.
pub(crate) fn marginals_in_bulk<'c>(
    rules: Shaped<'c, Word>,
    each: Option<&dyn EachList<Word>>,
    masses: &mut Masses,
    context: &Arc<Context<'c>>,
) -> Attempt<Keyed<f64>> {
    let (Shaped::Layered(rules), Some(each)) = (rules, each) else { return Err(Halt::NARROW) };
    let course = Course::of(masses.chart, rules, context)?.filter(Course::is_flat);
    let course = course.ok_or(Halt::NARROW)?;
    in_soft_cells!(masses, |algebra| forward::marginals(rules, &course, algebra, each, masses))
}
