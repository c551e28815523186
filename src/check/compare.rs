//! The backends side by side, on one instance.

use std::time::{Duration, Instant};

use super::laws::ensure;
use super::{Shape, does_not_apply, same};
use crate::backend::Backend;
use crate::driver::{CostOf, Key, Stats};
use crate::error::{Error, Result};
use crate::query::{Answer, Run};
use crate::space::{Private, Space};
use crate::transition::Goal;
use crate::weight::{Cost, Number};

/// A backend's runs are not repeated once they have taken this long together.
const ENOUGH: Duration = Duration::from_secs(3);

/// The time limit of each run of a comparison that is given none.
pub(crate) const COMPARE_TIME_LIMIT: Duration = Duration::from_secs(10);

/// One backend's row in a [comparison](Run::compare).
#[derive(Clone, Debug)]
pub struct Measurement {
    backend: String,
    figures: Result<Figures>,
}

impl Measurement {
    /// The backend's name. `dense-scalar` is dense storage without the row kernels.
    pub fn backend(&self) -> &str {
        &self.backend
    }

    /// What its runs took.
    ///
    /// # Errors
    /// The limit that it reached, or [`Error::NoSpace`].
    pub fn figures(&self) -> Result<&Figures, &Error> {
        self.figures.as_ref()
    }
}

/// What the repeated runs of one backend took.
#[derive(Clone, Debug)]
pub struct Figures {
    /// Shortest first.
    times: Vec<Duration>,
    stats: Stats,
    occupancy: Option<f64>,
}

impl Figures {
    /// The median time, that of freeing the tables included.
    pub fn median(&self) -> Duration {
        (self.times[(self.times.len() - 1) / 2] + self.times[self.times.len() / 2]) / 2
    }

    /// The longest time less the shortest.
    pub fn spread(&self) -> Duration {
        self.times[self.times.len() - 1] - self.times[0]
    }

    /// The states, the peak memory and the choice of the first run.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The states that sparse storage holds, over the size of the space; the same for every
    /// backend. `None` if there is no space or no sparse run finished.
    pub fn occupancy(&self) -> Option<f64> {
        self.occupancy
    }
}

impl<'p, V: Shape<Weight: Number> + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// Times [`solve`](Self::solve) on every shipped backend, and last on this run's own if it is
    /// another. Nothing is pruned, so that all store the same recurrence.
    ///
    /// The backends take turns, `repeats` times or until one's runs have taken three seconds. The
    /// limits apply to each run, and a backend that reaches one gets a row that says so. The time
    /// limit is ten seconds unless the run has one, since some backend is often hopeless.
    ///
    /// # Errors
    /// [`Error::BrokenLaw`] if two backends disagree, and any error that is not a backend's own.
    pub fn compare(&self, repeats: usize) -> Result<Vec<Measurement>> {
        let mut plain = self.clone().prune(false);
        plain.options.beam = None;
        plain.options.time_limit.get_or_insert(COMPARE_TIME_LIMIT);
        let shipped = plain.shipped();
        let mut names = Vec::new();
        for (name, _) in &shipped {
            names.push(*name);
        }
        if self.backend.shipped(Private(())).is_none() {
            names.push(self.backend.name());
        }
        let mut first: Option<(&str, Answer<V::Rules>)> = None;
        let mut solve = |row: usize| {
            let (name, started) = (names[row], Instant::now());
            let answer = if row < shipped.len() { shipped[row].1.solve() } else { plain.solve() }?;
            let (time, value, stats) = (started.elapsed(), answer.value(), answer.stats().clone());
            let Some((other, expected)) = &first else {
                first = Some((name, answer));
                return Ok((time, stats));
            };
            let cost =
                |value: Option<V::Weight>| value.map_or(Cost::NEVER, |value| V::GOAL.cost(value));
            ensure!(
                same(cost(value), cost(expected.value()))
                    // Floats may round a tie between roots either way.
                    && (answer.roots() == expected.roots() || !CostOf::<V>::WHOLE && V::GOAL != Goal::Any),
                "{name} gives {value:?} at {:?}, and {other} {:?} at {:?}",
                answer.roots(),
                expected.value(),
                expected.roots()
            );
            Ok((time, stats))
        };
        measure(&names, repeats, &mut solve, &|| self.view.space()?.size())
    }
}

/// Has the backends with these `names` take turns to `solve`, in a space of some `size`.
pub fn measure(
    names: &[&str],
    repeats: usize,
    solve: &mut dyn FnMut(usize) -> Result<(Duration, Stats)>,
    size: &dyn Fn() -> Option<usize>,
) -> Result<Vec<Measurement>> {
    let mut rows: Vec<Measurement> = Vec::new();
    for (row, &name) in
        names.iter().enumerate().cycle().take(names.len().saturating_mul(repeats.max(1)))
    {
        let spent = |row: &Measurement| {
            row.figures().map(|figures| figures.times.iter().sum::<Duration>()).ok()
        };
        if rows.get(row).is_some_and(|row| spent(row).is_none_or(|spent| spent >= ENOUGH)) {
            continue;
        }
        let figures = match solve(row) {
            Err(error) if does_not_apply(&error) || matches!(error, Error::TimeLimit { .. }) => {
                Err(error)
            }
            result => {
                let (time, stats) = result?;
                Ok(Figures { times: vec![time], stats, occupancy: None })
            }
        };
        match (rows.get_mut(row).map(|row| &mut row.figures), figures) {
            (Some(Ok(earlier)), Ok(later)) => earlier.times.extend(later.times),
            (Some(earlier), figures) => *earlier = figures,
            (None, figures) => rows.push(Measurement { backend: name.into(), figures }),
        }
    }

    let sparse = rows.iter().filter(|row| matches!(row.backend(), "hash" | "paged"));
    let reached =
        sparse.filter_map(|row| row.figures().ok()).map(|figures| figures.stats.states()).next();
    let occupancy = reached.and_then(|reached| Some(reached as f64 / size()? as f64));
    for figures in rows.iter_mut().filter_map(|row| row.figures.as_mut().ok()) {
        figures.times.sort();
        figures.occupancy = occupancy;
    }
    Ok(rows)
}
