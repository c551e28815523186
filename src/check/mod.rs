//! The conformance kit: a plugin, an algebra or a backend against plain enumeration.

mod audit;
pub(crate) mod compare;
pub(crate) mod game;
mod graph;
mod laws;
mod structure;
mod truth;
mod variants;

pub use compare::{Figures, Measurement};

pub(crate) use graph::Graph;
#[cfg(feature = "cli")]
pub(crate) use graph::roots_of;

use std::sync::Arc;

use laws::ensure;
use truth::Truth;
use variants::{SingleMoves, Variant, shipped};

use crate::backend::Storage;
use crate::driver::{Driver, Options, Shaped, by_single_moves};
use crate::error::{Error, Result};
use crate::merge::{Merge, lift_parts};
use crate::query::value::merge_roots;
use crate::query::{Run, Sampler};
use crate::state::Map;
use crate::weight::{Cost, Number};

/// The most reachable states of an instance that can be checked.
const STATES: usize = 20_000;
/// The most moves of all its solutions together.
const MOVES: usize = 5_000_000;
/// A backend that needs more memory than this for such an instance is left out.
const MEMORY: usize = 64 << 20;

/// The view through which a [`Run`] sees its problem: [`Layers`](crate::Layers),
/// [`Spans`](crate::Spans), [`Nodes`](crate::Nodes),
/// [`Recursion`](crate::Recursion), [`Tabulated`](crate::Tabulated) or [`Memo`](crate::Memo). It is a bound
/// for code that takes any run. Sealed.
///
/// Its associated type `Rules` is the plugin behind the view:
///
/// ```
/// use dp_engine::{Answer, Number, Run, Shape};
///
/// fn quickly<'p, V: Shape<Weight: Number> + 'p>(run: Run<'p, V>) -> Option<Answer<V::Rules>> {
///     run.time_limit(std::time::Duration::from_secs(1)).solve().ok()
/// }
/// ```
pub trait Shape: Driver {}

impl<V: Driver> Shape for V {}

impl<'p, V: Shape + 'p> Run<'p, V> {
    /// Tests the plugin, and this run's backend, on a small instance. Call it from a plugin's
    /// tests, with many instances.
    ///
    /// It checks that the spaces are bijections that hold every reachable state; that weights are
    /// in their declared ranges; that bounds, dominance, repeats and declared structure are true;
    /// that labels tell solutions apart, as [`Problem::Move`](crate::Problem::Move) asks; and that
    /// the backend's tables keep their laws. Then it enumerates the solutions, and compares the
    /// value, the count, the witness and the best hundred with those of each backend, with and
    /// without kernels, pruning, checkpoints and squaring, and of the memo driver. A backend that
    /// needs a space or too much memory is left out, unless that leaves none.
    ///
    /// # Errors
    /// [`Error::BrokenLaw`] names the state or the values at fault. [`Error::TooLarge`] refuses an
    /// instance with over 20,000 states, 200,000 moves, or 5 million moves in all its solutions.
    pub fn check(&self) -> Result<()>
    where
        V::Weight: Number,
    {
        check(Arc::new(self.view), &self.options)
    }

    /// Tests `algebra` against the laws of [`Merge`] on this small instance's weights, and then
    /// compares its value on each backend and on the memo driver with plain enumeration, which
    /// shows whether it takes its operands in the right order. Values are compared with `==`, so
    /// for an algebra that rounds use [`check_algebra_by`](Self::check_algebra_by).
    ///
    /// # Errors
    /// As for [`check`](Self::check).
    pub fn check_algebra<M: Merge<V::Weight>>(&self, algebra: &M) -> Result<()> {
        self.check_algebra_by(algebra, |a, b| a == b)
    }

    /// Like [`check_algebra`](Self::check_algebra), but two values agree if they are equal or
    /// `close`. An algebra over floats keeps its laws only up to rounding, and can pass with a
    /// test such as `|a, b| (a - b).abs() <= 1e-9 * b.abs()`.
    ///
    /// # Errors
    /// As for [`check`](Self::check).
    pub fn check_algebra_by<M: Merge<V::Weight>>(
        &self,
        algebra: &M,
        close: impl Fn(&M::Value, &M::Value) -> bool,
    ) -> Result<()> {
        let agree = |a: &M::Value, b: &M::Value| a == b || close(a, b);
        let (rules, options) = (self.view.rules::<V::Weight>(), small(&self.options));
        let graph = Graph::new(rules.graph(), STATES)?;
        let (mut weights, mut seen) = (Vec::new(), Map::default());
        for weight in graph.edges.iter().flatten().flat_map(|edge| edge.weight.iter()) {
            if seen.insert(format!("{weight:?}"), ()).is_none() {
                weights.push(weight);
            }
        }
        laws::algebra(
            algebra,
            &Vec::from_iter(weights.iter().copied().step_by(weights.len() / 6 + 1)),
            &agree,
        )?;

        let mut truth = algebra.zero();
        graph.enumerate(MOVES, |edges| {
            let value = edges.iter().fold(algebra.one(), |value, edge| {
                algebra.join(&value, &lift_parts(algebra, edge.weight))
            });
            algebra.merge(&mut truth, value);
            Ok(())
        })?;
        let mut outcomes = Vec::new();
        for Variant { name, options } in
            shipped(self.view.rules(), &options).into_iter().chain([Variant::own(&options)])
        {
            outcomes.push((name, Run { view: self.view, options }.value(algebra)));
        }
        let hashed = Variant::on(Storage::Hash, &options).options;
        let by_memo = merge_roots(algebra, &hashed, &|job| {
            Ok(by_single_moves(rules.graph(), job, algebra)?.roots)
        });
        outcomes.push(("the memo driver".into(), by_memo));
        for (name, outcome) in outcomes {
            if let Some(value) = applied(outcome)?.map(|outcome| outcome.into_value()) {
                ensure!(
                    agree(&value, &truth),
                    "{name} gives the value {value:?}, and enumeration {truth:?}"
                );
            }
        }
        Ok(())
    }
}

/// [`Run::check`].
pub(crate) fn check<'p>(solver: Arc<dyn Sampler<'p> + 'p>, options: &Options<'p>) -> Result<()> {
    let (rules, options) = (solver.rules(), small(options));
    let graph = Graph::new(rules.graph(), STATES)?;
    audit::audit(rules, &graph, &options.store)?;
    let (truth, mut outcomes) = (Truth::new(&graph, rules.graph())?, Outcomes::default());
    for Variant { name, options } in shipped(rules, &Options { prune: false, ..options.clone() }) {
        outcomes.add(truth.compare(&name, &solver, &options));
        if let Shaped::Layered(_) | Shaped::Lattice(_) = rules {
            let options = Options { checkpoints: true, ..options };
            outcomes.add(truth.compare(&format!("{name} from checkpoints"), &solver, &options));
        }
    }
    // A limit that no backend meets would leave nothing checked.
    outcomes.some_apply()?;
    for storage in [Storage::Auto, Storage::Hash] {
        let Variant { name, options } =
            Variant::on(storage, &Options { prune: true, ..options.clone() });
        outcomes.add(truth.compare(&format!("{name} with pruning"), &solver, &options));
    }
    outcomes.add(truth.compare(options.store.name(), &solver, &options));
    let by_memo: Arc<dyn Sampler> = Arc::new(SingleMoves(rules.graph()));
    outcomes.add(truth.compare(
        "the memo driver",
        &by_memo,
        &Variant::on(Storage::Hash, &options).options,
    ));
    outcomes.verdict()
}

/// The options of a check.
fn small<'p>(options: &Options<'p>) -> Options<'p> {
    Options { memory_limit: options.memory_limit.min(MEMORY), beam: None, ..options.clone() }
}

/// How the runs of a check ended.
#[derive(Default)]
struct Outcomes(Vec<Result<()>>);

impl Outcomes {
    fn add(&mut self, outcome: Result<()>) {
        self.0.push(outcome);
    }

    /// Fails as the last run did, if none suited the instance.
    fn some_apply(&mut self) -> Result<()> {
        let none = self.0.iter().all(|outcome| outcome.as_ref().is_err_and(does_not_apply));
        self.0.pop_if(|_| none).unwrap_or(Ok(()))
    }

    /// The first failure of a run that suited the instance.
    fn verdict(self) -> Result<()> {
        self.0.into_iter().try_for_each(|outcome| applied(outcome).map(drop))
    }
}

/// Whether a backend failed only because it does not suit the instance.
fn does_not_apply(error: &Error) -> bool {
    error.is_memory() || *error == Error::NoSpace
}

fn applied<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if does_not_apply(&error) => Ok(None),
        result => result.map(Some),
    }
}

/// Whether `a` is at most `b`, but for the rounding of floats.
fn no_worse(a: Cost, b: Cost) -> bool {
    a <= b
        || (a.is_float() || b.is_float()) && a.real() - b.real() <= 1e-6 * b.real().abs().max(1e-6)
}

fn same(a: Cost, b: Cost) -> bool {
    no_worse(a, b) && no_worse(b, a)
}
