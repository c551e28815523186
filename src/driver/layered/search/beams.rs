//! Which passes to run.
//!
//! A pass is a proof if no state that its width dropped could have led to anything better. For a
//! witness, one more pass keeps every best solution, so that ties fall as on any other backend.

use std::any::Any;

use super::layer::{Lists, States};
use super::pass::{Pass, Report};
use super::survivors::Survivors;
use crate::backend::Storage;
use crate::driver::Context;
use crate::driver::layered::Overtaken;
use crate::driver::plan::{Path, Reason};
use crate::error::{Error, Result};
use crate::weight::{Cost, Exact, Real};

/// The widths of an exact search.
const WIDTHS: [usize; 5] = [1, 16, 256, 16_384, usize::MAX];
/// A beam first runs those widths that are at most one part in this many of its own. They give it a
/// solution to prune with and may prove it, and add less than a third to its greatest cost.
const WARM_UP: usize = 4;

/// A [`Found`](crate::driver::Found) without the type of its states.
pub(super) struct Outcome<C> {
    pub cost: C,
    pub chart: Option<(Lists, Survivors<C>)>,
    pub floor: Option<C>,
    pub stopped: Option<Error>,
}

type Search<C> = fn(&mut dyn States<C>, &Context, bool, Overtaken) -> Result<Outcome<C>>;

/// This crate's copy of [`search`]. A direct call would compile it again in the plugin's crate.
pub(super) fn compiled<C: Cost>() -> Search<C> {
    static EXACT: Search<Exact> = search;
    static REAL: Search<Real> = search;
    let search: &dyn Any = if C::WHOLE { &EXACT } else { &REAL };
    *search.downcast_ref().expect("a cost is exact or real")
}

fn search<C: Cost>(
    states: &mut dyn States<C>,
    context: &Context,
    charted: bool,
    overtaken: Overtaken,
) -> Result<Outcome<C>> {
    let (beam, prune, shape) = (context.options.beam, context.options.prune, states.shape());
    context.plan().choose(Storage::Hash, beam.map_or(Reason::Pruned, |_| Reason::Beam));
    context.plan().path = Path::PrunedSearch;
    let mut run = |width, cutoff, ties, charted: bool| -> Result<_> {
        let pass = Pass { context, shape, prune, width, cutoff, ties };
        let mut survivors = charted.then(|| Survivors::new(context));
        let report = pass.run(states, survivors.as_mut(), overtaken)?;
        let chart = survivors.map(|survivors| survivors.evaluate(states, context));
        Ok((report, chart.transpose()?))
    };

    let mut best = (C::NEVER, None);
    // The least cost found, which a pass without a chart may know before `best` does.
    let (mut cost, mut floor) = (C::NEVER, C::OVERFLOWED);
    let mut search = || -> Result<()> {
        let narrow = |width: &usize| beam.is_none_or(|beam| *width <= beam / WARM_UP);
        for width in WIDTHS.into_iter().filter(narrow).chain(beam) {
            let (Report { cost: found, floor: dropped }, chart) =
                run(width, cost, false, charted && (beam.is_some() || width < usize::MAX))?;
            if found < cost {
                cost = found;
                if chart.is_some() == charted {
                    best = (cost, chart);
                    context.found();
                }
            }
            floor = floor.most(dropped.least(cost));
            if floor == cost {
                break;
            }
        }
        if charted && beam.is_none() && cost != C::NEVER {
            let (mut report, mut chart) = run(usize::MAX, cost, true, true)?;
            if !C::WHOLE && report.cost > cost {
                // A bound is rounded so badly that it cut off the solution in hand.
                (report, chart) = run(usize::MAX, C::NEVER, true, true)?;
            }
            best = (report.cost, chart);
        }
        Ok(())
    };
    match search().err() {
        // Nothing that was found under a broken law can be trusted, least of all its floor.
        Some(error) if best.0 == C::NEVER || matches!(error, Error::BrokenLaw { .. }) => Err(error),
        stopped => Ok(Outcome {
            cost: best.0,
            chart: best.1,
            floor: (floor < cost || stopped.is_some()).then_some(floor),
            stopped,
        }),
    }
}
