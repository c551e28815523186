//! Stochastic control over arrays. Each model is a [`dp_engine::Control`] plugin, and this file asks any of
//! them for its policy.

mod chances;
mod levels;
mod mdp;

pub use levels::Control;
pub use mdp::Mdp;

use dp_engine::{GameRun, Goal, Run};

use crate::batch::Share;
use crate::error::{Result, refuse};
use crate::frame::{Frame, Side};
use crate::limits::{Limits, Watch, product};
use crate::objective::check_goal;
use crate::reader::Reader;
use crate::weights::Weights;

/// For how long a control problem goes on, and what counts.
#[derive(Clone)]
pub struct Schedule<'a> {
    /// A maximum, as by default, or a minimum.
    pub goal: Goal,
    /// What a reward is worth one stage later: from 0 to 1, and by default 1.
    pub discount: f64,
    /// The number of stages. Without one, as by default, the discount must be under 1.
    pub horizon: Option<usize>,
    /// The reward for each state at the horizon. An infinitely bad one forbids that end.
    pub terminal: Option<Weights<'a>>,
    /// Without a horizon, the most by which a value may be wrong, as a share of the largest. By default 10⁻⁹.
    pub tolerance: f64,
}

impl Default for Schedule<'_> {
    fn default() -> Self {
        Self { goal: Goal::Max, discount: 1.0, horizon: None, terminal: None, tolerance: 1e-9 }
    }
}

impl Schedule<'_> {
    fn validate(&self) -> Result<()> {
        let Self { goal, discount, horizon, tolerance, .. } = *self;
        check_goal(goal)?;
        if !(0.0..=1.0).contains(&discount) {
            refuse!("discount is {discount}, but must be from 0 to 1");
        } else if horizon.is_none() && discount == 1.0 {
            refuse!("discount is 1, which needs a horizon; give one, or a discount under 1");
        } else if tolerance <= 0.0 || !tolerance.is_finite() {
            refuse!("tolerance is {tolerance}, but must be positive and finite");
        }
        Ok(())
    }
}

/// One question about a control problem whose arguments are in a [`Frame`].
enum Question<'q> {
    /// Writes the values at the first stage, and the best actions of every stage.
    Solve {
        value: &'q mut [f64],
        policy: &'q mut [i64],
    },
    Trace(&'q mut String),
}

/// The arguments of one kind of control problem that are not weights.
trait Process: Send + Sync {
    fn answer(&self, reader: Reader, schedule: &Schedule, question: Question) -> Result<()>;
}

/// A control problem whose shapes have been checked, from an [`Mdp`] or a [`Control`].
pub struct ControlModel<'a> {
    frame: Frame<'a>,
    process: Box<dyn Process + 'a>,
    schedule: Schedule<'a>,
    /// The shape of the states.
    states: Vec<usize>,
}

impl ControlModel<'_> {
    /// The sizes that the arguments broadcast to, but for the horizon.
    pub fn sides(&self) -> &[Side] {
        &self.frame.sides
    }

    /// The shape of an array with an element for each state.
    pub fn states(&self) -> &[usize] {
        &self.states
    }

    /// Writes the `value` of every state at the first stage, and as the `policy` the first best action of
    /// every state, for one stage after another. Without a horizon there is one stage. A state that
    /// cannot avoid a forbidden end has an infinitely bad value.
    ///
    /// **Cost:** one thread. Beside the policy, a run keeps a byte or two for each of its elements.
    ///
    /// # Errors
    /// At one of the `limits`. [`Error::Invalid`](crate::Error::Invalid) for a NaN, for probabilities that
    /// do not add up to 1, for a state without an action, and for a list of the wrong length.
    pub fn solve(&self, value: &mut [f64], policy: &mut [i64], limits: &Limits) -> Result<()> {
        let (states, stages) = (product(&self.states), self.schedule.horizon.unwrap_or(1));
        if value.len() != states || policy.len() != product(&[stages, states]) {
            refuse!(
                "value needs {states} elements, and policy that many for each of {stages} stages"
            );
        }
        self.ask(Question::Solve { value, policy }, limits)
    }

    /// The play from the first state as a web page. See [`Run::trace_page`].
    ///
    /// # Errors
    /// As for [`solve`](Self::solve), and if the problem is too large to draw.
    pub fn trace_page(&self, limits: &Limits) -> Result<String> {
        let mut page = String::new();
        self.ask(Question::Trace(&mut page), limits).map(|()| page)
    }

    fn ask(&self, question: Question, limits: &Limits) -> Result<()> {
        let watch = Watch::new(limits);
        let reader = Reader::new(&self.frame, 0, Share::alone(&watch));
        self.process.answer(reader, &self.schedule, question)
    }
}

/// What a control plugin adds to its rules. The caller's states are the first of its cells, and it
/// chooses in the first turn of a stage.
trait ControlPlugin: dp_engine::Control + Sized {
    const NAME: &'static str;

    /// A cell before one `turn`, in words.
    fn cell_name(&self, turn: usize, cell: &Self::Cell) -> String;

    fn answer(&self, question: Question, share: Share) -> Result<()> {
        let explain = |error| share.watch.explain(error);
        let run = within(Run::game(self), share);
        match question {
            Question::Solve { value, policy } => {
                let solved = run.policy().map_err(explain)?;
                let states = value.len();
                // A policy lacks its arrays only if some value has overflowed.
                let first = solved.values(0).map_err(|error| match error {
                    dp_engine::Error::Usage { .. } => explain(dp_engine::Error::Overflow),
                    error => explain(error),
                })?;
                value.copy_from_slice(&first[..states]);
                for (stage, actions) in policy.chunks_mut(states).enumerate() {
                    let best = solved.actions(stage, 0).map_err(explain)?;
                    actions.iter_mut().zip(best).for_each(|(own, best)| *own = best as i64);
                    share.watch.check()?;
                }
            }
            Question::Trace(page) => {
                let name = |at: &Self::State| {
                    format!("{} at stage {}", self.cell_name(at.turn, &at.cell), at.stage)
                };
                *page = run
                    .trace_page(Self::NAME, name, |action| format!("action {action}"))
                    .map_err(explain)?;
            }
        }
        Ok(())
    }
}

/// Holds a `run` to its `share` of the limits.
fn within<'p, P: dp_engine::Control>(
    run: GameRun<'p, P>,
    Share { watch, memory, .. }: Share<'p>,
) -> GameRun<'p, P> {
    let run =
        run.backend(dp_engine::Storage::Dense).memory_limit(memory).progress(|_| watch.flow());
    match watch.remaining().time {
        Some(limit) => run.time_limit(limit),
        None => run,
    }
}
