//! The conformance kit: a plugin, an algebra or a backend against plain enumeration.

mod audit;
mod compare;
mod game;
mod graph;
mod laws;
mod structure;
mod truth;

pub use compare::{Figures, Measurement};

#[cfg(feature = "cli")]
pub(crate) use compare::COMPARE_TIME_LIMIT;
pub(crate) use graph::Graph;
#[cfg(feature = "cli")]
pub(crate) use graph::Skeleton;

use audit::Audit;
use laws::ensure;
use truth::Truth;

use crate::backend::{Backend, Map, Storage};
use crate::driver::{Context, Key, Options, SparseMemo};
use crate::error::{Error, Result};
use crate::merge::{Merge, lift_parts};
use crate::query::Run;
use crate::weight::{Cost, Number};

/// The most reachable states of an instance that can be checked.
const STATES: usize = 20_000;
/// The most moves of all its solutions together.
const MOVES: usize = 5_000_000;
/// A backend that needs more memory than this for such an instance is left out.
const MEMORY: usize = 64 << 20;

/// The view through which a [`Run`] sees its problem: [`Layers`](crate::Layers),
/// [`Spans`](crate::Spans), [`Nodes`](crate::Nodes),
/// [`Tabulated`](crate::Tabulated) or [`Memo`](crate::Memo). It is a bound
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
pub trait Shape: Audit {}

impl<V: Audit> Shape for V {}

impl<'p, V: Shape + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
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
        let graph = self.graph()?;
        self.view.audit(&graph, &*self.backend)?;
        let truth = Truth::new(&graph.skeleton, V::GOAL, &graph.labels)?;
        let (mut outcomes, labels) = (Outcomes::default(), &graph.labels);
        for (name, run) in &mut self.small().prune(false).shipped() {
            outcomes.add(truth.compare(name, &(&*run, labels)));
            if V::CHECKPOINTS {
                run.options.checkpoints = true;
                outcomes.add(truth.compare(&format!("{name} from checkpoints"), &(&*run, labels)));
            }
        }
        // A limit that no backend meets would leave nothing checked.
        outcomes.some_apply()?;
        for storage in [Storage::Auto, Storage::Hash] {
            let name = format!("{} with pruning", storage.label());
            outcomes
                .add(truth.compare(&name, &(&self.small().backend(storage).prune(true), labels)));
        }
        outcomes.add(truth.compare(self.backend.name(), &(&self.small(), labels)));
        outcomes.add(truth.compare("the memo driver", &(&self.by_memo(), labels)));
        outcomes.verdict()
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
        let graph = self.graph()?.skeleton;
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
        let shipped =
            self.small().shipped().into_iter().map(|(name, run)| (name, run.value(algebra)));
        let others = [
            (self.backend.name(), self.small().value(algebra)),
            ("the memo driver", self.by_memo().value(algebra)),
        ];
        for (name, outcome) in shipped.chain(others) {
            if let Some(value) = applied(outcome)?.map(|outcome| outcome.into_value()) {
                ensure!(
                    agree(&value, &truth),
                    "{name} gives the value {value:?}, and enumeration {truth:?}"
                );
            }
        }
        Ok(())
    }

    fn graph(&self) -> Result<Graph<V>> {
        Graph::new(&self.view, &self.view.roots(), STATES)
    }

    fn small(&self) -> Self {
        let memory_limit = self.options.memory_limit.min(MEMORY);
        Self {
            options: Options { memory_limit, beam: None, ..self.options.clone() },
            ..self.clone()
        }
    }

    fn by_memo(&self) -> Run<'_, SparseMemo<'_, V>> {
        let (view, backend) = (SparseMemo(&self.view), Storage::Hash.into());
        Run { view, backend, options: self.small().options }
    }

    /// The run on each shipped backend, and on dense storage without its kernels. A tree is left out
    /// where it would only be dense storage again.
    fn shipped(&self) -> Vec<(&'static str, Run<'p, V>)> {
        let on = |storage: Storage| (storage.label(), self.clone().backend(storage));
        let mut runs =
            vec![on(Storage::Dense), ("dense-scalar", on(Storage::Dense).1.kernels(false))];
        runs.extend(
            self.view.suits_a_tree(&Context::new(self.options.clone())).then(|| on(Storage::Tree)),
        );
        runs.extend([Storage::Paged, Storage::Hash, Storage::Auto].map(on));
        runs
    }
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
fn no_worse<C: Cost>(a: C, b: C) -> bool {
    a <= b || !C::WHOLE && a.real() - b.real() <= 1e-6 * b.real().abs().max(1e-6)
}

fn same<C: Cost>(a: C, b: C) -> bool {
    no_worse(a, b) && no_worse(b, a)
}
