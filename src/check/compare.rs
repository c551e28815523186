//! The backends side by side, on one instance.

use std::time::{Duration, Instant};

use super::laws::ensure;
use super::variants::{Variant, shipped};
use super::{Shape, does_not_apply, same};
use crate::backend::Storage;
use crate::driver::{Options, Shaped, Stats};
use crate::error::{Error, Result};
use crate::query::{AnyAnswer, Run, Solver, best};
use crate::weight::{Cost, Goal, Number, Objective, Scalar};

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

impl<'p, V: Shape<Weight: Number> + 'p> Run<'p, V> {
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
        compare(&self.view, None, &self.options, repeats)
    }
}

/// Another way to solve the same problem, which gets a row of its own.
pub(crate) struct Guest<'a, 'p> {
    pub name: &'static str,
    pub solver: &'a dyn Solver<'p>,
}

/// [`Run::compare`].
pub(crate) fn compare<'p>(
    solver: &dyn Solver<'p>,
    guest: Option<Guest<'_, 'p>>,
    options: &Options<'p>,
    repeats: usize,
) -> Result<Vec<Measurement>> {
    let (rules, options) =
        (solver.rules(), Options { prune: false, beam: None, ..options.clone() });
    let size = &|| match rules {
        Shaped::Layered(rules) if rules.layers() > 1 << 28 => None,
        Shaped::Layered(rules) => (0..=rules.layers()).try_fold(0_usize, |sum, layer| {
            sum.checked_add(rules.size(layer).filter(|&size| size < usize::MAX)?)
        }),
        _ => rules.graph().space(0)?.size(),
    };
    let solve = &|Variant { name, options }: &Variant<'p>| {
        let guest = guest.as_ref().filter(|guest| guest.name == name);
        best::solve(guest.map_or(solver, |guest| guest.solver), options)?.finished()
    };
    let mut variants = shipped(rules, &options);
    let hashed =
        |guest: &Guest| Variant { name: guest.name.into(), ..Variant::on(Storage::Hash, &options) };
    variants.extend(guest.as_ref().map(hashed));
    Comparison { objective: rules.graph().objective(), solve, size }
        .run(variants, &options, repeats)
}

/// A problem or a game, as a comparison sees it.
pub(super) struct Comparison<'a, 'p> {
    pub objective: Objective,
    pub solve: &'a dyn Fn(&Variant<'p>) -> Result<AnyAnswer>,
    /// The states of its space.
    pub size: &'a dyn Fn() -> Option<usize>,
}

impl<'p> Comparison<'_, 'p> {
    /// Times the shipped `variants`, and then the backend of `options` if it is a user's own.
    pub fn run(
        &self,
        mut variants: Vec<Variant<'p>>,
        options: &Options<'p>,
        repeats: usize,
    ) -> Result<Vec<Measurement>> {
        variants.extend(options.store.storage().is_none().then(|| Variant::own(options)));
        for variant in &mut variants {
            variant.options.time_limit.get_or_insert(COMPARE_TIME_LIMIT);
        }
        let mut first: Option<(&str, AnyAnswer)> = None;
        let mut solve = |row: usize| {
            let name = &variants[row].name;
            let started = Instant::now();
            let answer = (self.solve)(&variants[row])?;
            let timed = (started.elapsed(), answer.stats.clone());
            let Some((other, expected)) = &first else {
                first = Some((name, answer));
                return Ok(timed);
            };
            let cost = |value: Option<Scalar>| {
                value.map_or(Cost::NEVER, |value| self.objective.cost(value.word))
            };
            // Floats may round a tie between roots either way.
            let rounds = self.objective.is_float() && self.objective.goal != Goal::Any;
            ensure!(
                same(cost(answer.value), cost(expected.value))
                    && (answer.roots == expected.roots || rounds),
                "{name} gives {:?} at {:?}, and {other} {:?} at {:?}",
                answer.value,
                answer.roots,
                expected.value,
                expected.roots
            );
            Ok(timed)
        };
        measure(
            &Vec::from_iter(variants.iter().map(|own| &*own.name)),
            repeats,
            &mut solve,
            self.size,
        )
    }
}

/// Has the backends with these `names` take turns to `solve`, in a space of some `size`.
fn measure(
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
