//! A hidden Markov model with discrete symbols.
//!
//! Weights are logarithms of probabilities. So the best solution is the Viterbi path,
//! [`LogSum`](dp_engine::LogSum) gives the log-likelihood, and the marginals at a temperature of 1
//! are the posteriors.

mod format;
mod object;

use dp_engine::{Goal, Layered, Matrix, Problem, Space, Steps};

/// The model is in `state` at `time`, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Visit {
    /// The number of the observation.
    pub time: usize,
    /// The hidden state.
    pub state: usize,
}

/// A model and its observations, from [`Plugin::read`](dp_engine::cli::Plugin::read).
#[derive(Clone, Debug)]
pub struct Hmm {
    /// Equal rows, from whatever state comes before the first observation of a sequence.
    start: Matrix<f64>,
    transition: Matrix<f64>,
    /// For each symbol, its weight in each state.
    emission: Vec<Vec<f64>>,
    /// The observations of all sequences, one after another.
    observations: Vec<usize>,
    /// The times after 0 at which a sequence begins, in order.
    restarts: Vec<usize>,
}

impl Problem for Hmm {
    type State = usize;
    type Move = Visit;
    type Weight = f64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Hmm {
    fn layers(&self) -> usize {
        self.observations.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.emission[0].len())
    }

    #[inline]
    fn steps(&self, time: usize, steps: &mut impl Steps<Self>) {
        let begins = time == 0 || self.restarts.binary_search(&time).is_ok();
        let change = if begins { &self.start } else { &self.transition };
        steps
            .matrix(change, &self.emission[self.observations[time]], |state| Visit { time, state });
    }
}
