//! One instance of a model as a plugin, and the questions that the engine answers about it.

use dp_engine::{Count, Distribution, Gradient, Natural, Problem, Run, Shape, Solutions};

use crate::batch::Share;
use crate::error::Result;
use crate::limits::afford;
use crate::objective::{EXACT, Sum};
use crate::sums::Sums;

/// One solution of an instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The sum of its weights.
    pub value: f64,
    /// Its rows one after another, each of [`Model::path_width`](crate::Model::path_width) numbers. Each
    /// model says what they are.
    pub path: Vec<usize>,
    /// For [`Shifts`](crate::Shifts) and a [`Lattice`](crate::Lattice), the number of each step that it
    /// takes. Otherwise empty.
    pub choices: Vec<usize>,
}

impl Solution {
    /// About the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        2 * size_of::<Self>() + size_of_val(&*self.path) + size_of_val(&*self.choices)
    }
}

/// What a model adds to its rules: how to run them, and how to read the engine's answers as arrays.
pub(crate) trait Plugin: Problem<Weight: Sum> + Sized {
    const NAME: &'static str;

    fn run(&self) -> Run<'_, impl Shape<Rules = Self, Weight = Self::Weight, Move = Self::Move>>;

    /// Writes the path and the choices of a `solution` that has these `moves`.
    fn describe(&self, moves: &[Self::Move], solution: &mut Solution);

    /// Adds the derivatives to the `sums`, of which there is one for each argument.
    fn differentiate(&self, gradient: &Gradient<Self>, sums: &mut [Sums]);

    /// A state in words, for a trace. Outside layers, the `layer` means nothing.
    fn state_name(&self, _layer: usize, state: &Self::State) -> String {
        format!("{state:?}")
    }

    /// A move in words, for a trace.
    fn label(&self, label: &Self::Move) -> String;
}

/// A [`Plugin`] with its types hidden. A value is `None` if there is no solution.
pub(crate) trait Instance {
    fn best(&self, share: Share) -> Result<Option<f64>>;
    fn witness(&self, share: Share) -> Result<Option<Solution>>;
    fn top(&self, most: usize, share: Share) -> Result<Vec<Solution>>;
    fn sample(
        &self,
        count: usize,
        temperature: f64,
        seed: u64,
        share: Share,
    ) -> Result<Vec<Solution>>;
    fn count(&self, share: Share) -> Result<Natural>;
    fn soft_best(&self, temperature: f64, share: Share) -> Result<f64>;
    /// Gives the soft best value, and adds its derivatives to the `sums`.
    fn gradient(&self, temperature: f64, sums: &mut [Sums], share: Share) -> Result<f64>;
    fn trace_page(&self, share: Share) -> Result<String>;
}

impl<P: Plugin> Instance for P {
    fn best(&self, share: Share) -> Result<Option<f64>> {
        let answer = within(self.run(), share).solve().map_err(|stop| share.watch.explain(stop))?;
        answer.value().map(Sum::exactly).transpose()
    }

    fn witness(&self, share: Share) -> Result<Option<Solution>> {
        let answer =
            within(self.run(), share).witness().map_err(|stop| share.watch.explain(stop))?;
        answer.solutions().first().map(|solution| in_arrays(self, solution)).transpose()
    }

    fn top(&self, most: usize, share: Share) -> Result<Vec<Solution>> {
        take(self, within(self.run(), share).top(), most, share)
    }

    fn sample(
        &self,
        count: usize,
        temperature: f64,
        seed: u64,
        share: Share,
    ) -> Result<Vec<Solution>> {
        let distribution = match temperature {
            f64::INFINITY => Distribution::Uniform,
            _ => Distribution::Boltzmann(temperature),
        };
        take(self, within(self.run(), share).samples(distribution, seed), count, share)
    }

    fn count(&self, share: Share) -> Result<Natural> {
        let count = within(self.run(), share).value(&Count);
        Ok(count.map_err(|error| share.watch.explain(error))?.into_value())
    }

    fn soft_best(&self, temperature: f64, share: Share) -> Result<f64> {
        let value = within(self.run(), share).soft_best(temperature);
        let value = value.map_err(|error| share.watch.explain(error))?.into_value();
        unrounded(self, value, temperature, share)
    }

    fn gradient(&self, temperature: f64, sums: &mut [Sums], share: Share) -> Result<f64> {
        let gradient = within(self.run(), share).gradient(temperature);
        let gradient = gradient.map_err(|error| share.watch.explain(error))?;
        let value = unrounded(self, gradient.value(), temperature, share)?;
        if value.is_finite() {
            self.differentiate(&gradient, sums);
        }
        Ok(value)
    }

    fn trace_page(&self, share: Share) -> Result<String> {
        let run = within(self.run(), share);
        let page = run.trace_page(
            P::NAME,
            |layer, state| self.state_name(layer, state),
            |own| self.label(own),
        );
        page.map_err(|error| share.watch.explain(error))
    }
}

/// Holds a `run` to one `share` of the limits.
pub(crate) fn within<'p, V>(run: Run<'p, V>, share: Share<'p>) -> Run<'p, V> {
    let Share { watch, threads, memory } = share;
    let run = run.threads(threads).memory_limit(memory).progress(|_| watch.flow());
    match watch.remaining().time {
        Some(limit) => run.time_limit(limit),
        None => run,
    }
}

/// A soft best `value`. Fails if it is a best value that a float has had to round.
fn unrounded(instance: &dyn Instance, value: f64, temperature: f64, share: Share) -> Result<f64> {
    if temperature == 0.0 && value.is_finite() && value.abs() >= EXACT as f64 {
        instance.best(share)?;
    }
    Ok(value)
}

fn in_arrays<P: Plugin>(plugin: &P, found: &dp_engine::Solution<P>) -> Result<Solution> {
    let mut solution =
        Solution { value: found.value().exactly()?, path: Vec::new(), choices: Vec::new() };
    plugin.describe(found.moves(), &mut solution);
    Ok(solution)
}

/// The first so many `solutions`, if they fit the memory.
fn take<P: Plugin>(
    plugin: &P,
    solutions: dp_engine::Result<Solutions<P>>,
    most: usize,
    share: Share,
) -> Result<Vec<Solution>> {
    let (mut taken, mut bytes) = (Vec::new(), 0);
    for found in solutions.map_err(|error| share.watch.explain(error))?.take(most) {
        let solution = in_arrays(plugin, &found.map_err(|error| share.watch.explain(error))?)?;
        bytes += solution.bytes();
        if bytes > share.memory || taken.len() == taken.capacity() {
            afford(bytes, share.memory)?;
        }
        taken.push(solution);
    }
    Ok(taken)
}
