//! What the command line needs from a problem, beside its rules.

use std::fmt::{self, Display};

use super::flag::Flag;
use super::input::{Input, InputError, decimal};
use super::records::QueryReader;
use crate::query::{Answer, Solution};
use crate::random::Random;
use crate::transition::Problem;
use crate::weight::{Goal, Number};

/// A problem's name and file format. Only `NAME` and `read` are required.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no name and reader for the command line",
    note = "add `impl Plugin for {Self}` with `NAME` and `read`"
)]
pub trait Plugin: Problem<Weight: Number> + Sized + Send + 'static {
    /// The name on the command line, such as `coin-change`.
    const NAME: &'static str;

    /// One line about the problem, for `list`.
    const ABOUT: &'static str = "";

    /// The problem's own flags. Every command takes them, and [`read`](Self::read) gets their values
    /// from [`Input::flag`].
    const FLAGS: &'static [Flag] = &[];

    /// What the axes of a trace stand for, each as a noun: the layers and then the sides of a grid, or
    /// the two sequences of a lattice, or the positions of an interval problem.
    const AXES: &'static [&'static str] = &[];

    /// Whether a state of a layered problem is the outcome of the layer before it, as a hidden state is
    /// that of its observation. A trace then draws each state under the [`element`](Self::element) of that
    /// earlier layer, and not of the next one. A lone start only holds a place, so `trace` and `table`
    /// call it "the start".
    const STATES_ARE_OUTCOMES: bool = false;

    /// The temperature of `sample`, `marginals` and `logsum` when no flag gives one. Set it to 1 if the
    /// weights are logarithms of probabilities. By default all solutions are equally likely, and
    /// `logsum` takes 1.
    const TEMPERATURE: Option<f64> = None;

    /// For a problem whose instance is a pair of records, such as two sequences: reads the second one
    /// alone, and gives the [reader](super::RecordReader) of first ones. Every command then takes a pair
    /// as two files, and `solve` takes `--query` and `--best`.
    const READ_QUERY: Option<QueryReader<Self>> = None;

    /// Reads the next instance. It is called again until [`at_end`](Self::at_end).
    ///
    /// # Errors
    /// Bad input, as an error made by `input` so that it shows its line.
    fn read(input: &mut Input) -> Result<Self, InputError>;

    /// Whether the input holds no further instance. By default, when only blanks are left.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    fn at_end(input: &mut Input) -> Result<bool, InputError> {
        Ok(input.is_empty())
    }

    /// The text of a random instance of about this size, which is at least 1, for `generate` and
    /// `compare --sizes`. `None`, the default, if there is no generator for that size.
    fn generate(_size: usize, _random: &mut Random) -> Option<String> {
        None
    }

    /// The decimal places that the reader scaled away to make the weights whole. Values are
    /// printed, and temperatures read, in the input's units.
    fn decimals(&self) -> u32 {
        0
    }

    /// The line that answers an instance. By default its value or `infeasible`, and under
    /// [`Goal::Any`] `yes` or `no`.
    fn answer(&self, answer: &Answer<Self>) -> String {
        verdict(Self::GOAL, answer.value(), self.decimals())
    }

    /// A state in the problem's own terms, on one line, for `table` and `trace`. By default as
    /// `Debug` prints it.
    fn state_name(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }

    /// What a trace writes at a `position` of an `axis`, both counted from 0: an element of a
    /// sequence, or what a layer decides about. By default nothing.
    fn element(&self, _axis: usize, _position: usize) -> Option<String> {
        None
    }

    /// Sentences that a trace shows above its picture. They should say what a reader could not guess: the
    /// unit of the values, how the answer follows from them, or the order of the layers. By default none.
    fn trace_note(&self) -> &str {
        ""
    }

    /// A move in the problem's own terms, on one line. By default as `Debug` prints it.
    fn label(&self, label: &Self::Move) -> String {
        format!("{label:?}")
    }

    /// A solution in the problem's own terms, on any number of lines. By default its labels.
    ///
    /// A `String` will do for a short one, but it is not charged to the memory limit. [`joined`] writes
    /// a long one as it is made.
    fn show(&self, solution: &Solution<Self>) -> impl Display {
        joined(|| solution.moves().iter().map(|label| self.label(label)), ", ")
    }

    /// The names and texts of further fields of a solution in `--json`, beside `value` and `moves`. By
    /// default none.
    fn fields(&self, _solution: &Solution<Self>) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// Displays the items that `items` yields with a `separator` between them, and holds none of them.
///
/// ```
/// let squares = dp_engine::cli::joined(|| (1..=3).map(|side| side * side), ", ");
/// assert_eq!(squares.to_string(), "1, 4, 9");
/// ```
pub fn joined<I: Iterator<Item: Display>>(
    items: impl Fn() -> I,
    separator: &'static str,
) -> impl Display {
    Joined { items, separator }
}

struct Joined<F> {
    items: F,
    separator: &'static str,
}

impl<F: Fn() -> I, I: Iterator<Item: Display>> Display for Joined<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.items)().enumerate().try_for_each(|(place, item)| {
            write!(formatter, "{}{item}", if place > 0 { self.separator } else { "" })
        })
    }
}

/// A best value in words, or that there is no solution.
pub(super) fn verdict(goal: Goal, value: Option<impl Display>, decimals: u32) -> String {
    match (goal, value) {
        (Goal::Any, Some(_)) => "yes".into(),
        (Goal::Any, None) => "no".into(),
        (_, Some(value)) => decimal(value, decimals),
        (_, None) => "infeasible".into(),
    }
}
