//! How a [`Plugin`] puts states, moves and answers in words, with its types hidden.

use std::io::{self, Write};

use super::input::decimal;
use super::plugin::Plugin;
use super::report::Shown;
use crate::check::roots_of;
use crate::driver::Shaped;
use crate::query::{Answer, AnyAnswer, AnySolution, Solution};
use crate::state::{AnyState, Vertex};
use crate::transition::ENTRY;
use crate::weight::Word;

/// The words of a [`Plugin`] that a trace needs. Each method stands for the plugin's item of that name.
pub trait Captions {
    fn name(&self) -> &'static str;
    fn axes(&self) -> &'static [&'static str];
    fn states_are_outcomes(&self) -> bool;
    fn trace_note(&self) -> &str;
    fn decimals(&self) -> u32;
    fn state_name(&self, vertex: Vertex) -> String;
    fn element(&self, axis: usize, position: usize) -> Option<String>;
    fn label(&self, label: &dyn AnyState) -> String;
    /// The line that answers an instance.
    fn headline(&self, answer: AnyAnswer) -> String;
}

/// The name of a state that only holds the place before the first move.
pub const START: &str = "the start";

/// Whether `vertex` only holds the place before the first move of a layered problem. That is the engine's
/// own state before several starts, or the lone start of a plugin whose states are outcomes.
pub fn is_start(rules: Shaped<Word>, words: &dyn Captions, vertex: Vertex) -> bool {
    let is_lone_start = || roots_of(rules.graph()).iter().any(|root| root.level == 0);
    matches!(rules, Shaped::Layered(_))
        && (vertex.level == ENTRY
            || vertex.level == 0 && words.states_are_outcomes() && is_lone_start())
}

/// A [`Plugin`] with its types hidden.
pub trait Wording: Captions {
    fn temperature(&self) -> Option<f64>;
    fn answer(&self, answer: AnyAnswer) -> Worded<'_>;
    fn show(&self, solution: AnySolution) -> Box<dyn Shown + '_>;
}

/// The line that answers an instance, and the solutions of that answer.
pub struct Worded<'a> {
    pub line: String,
    pub solutions: Vec<Box<dyn Shown + 'a>>,
}

/// The one implementation of [`Wording`].
pub struct PluginWording<'p, P: Plugin> {
    pub problem: &'p P,
    /// The plugin's own name for a state of its hypergraph.
    pub key: fn(Vertex) -> P::State,
}

impl<P: Plugin> Captions for PluginWording<'_, P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn axes(&self) -> &'static [&'static str] {
        P::AXES
    }

    fn states_are_outcomes(&self) -> bool {
        P::STATES_ARE_OUTCOMES
    }

    fn trace_note(&self) -> &str {
        self.problem.trace_note()
    }

    fn decimals(&self) -> u32 {
        self.problem.decimals()
    }

    fn state_name(&self, vertex: Vertex) -> String {
        self.problem.state_name(&(self.key)(vertex))
    }

    fn element(&self, axis: usize, position: usize) -> Option<String> {
        self.problem.element(axis, position)
    }

    fn label(&self, label: &dyn AnyState) -> String {
        self.problem.label(label.typed())
    }

    fn headline(&self, answer: AnyAnswer) -> String {
        self.answer(answer).line
    }
}

impl<P: Plugin> Wording for PluginWording<'_, P> {
    fn temperature(&self) -> Option<f64> {
        P::TEMPERATURE
    }

    fn answer(&self, answer: AnyAnswer) -> Worded<'_> {
        let answer = Answer::typed(answer, self.key);
        let mut worded = Worded { line: self.problem.answer(&answer), solutions: Vec::new() };
        for solution in answer.into_solutions() {
            worded.solutions.push(Box::new(Printed { problem: self.problem, solution }));
        }
        worded
    }

    fn show(&self, solution: AnySolution) -> Box<dyn Shown + '_> {
        Box::new(Printed { problem: self.problem, solution: Solution::typed(solution) })
    }
}

/// A solution, with the plugin that puts it in words.
struct Printed<'a, P: Plugin> {
    problem: &'a P,
    solution: Solution<P>,
}

impl<P: Plugin> Shown for Printed<'_, P> {
    fn value(&self) -> String {
        decimal(self.solution.value(), self.problem.decimals())
    }

    fn label(&self, place: usize) -> Option<String> {
        self.solution.moves().get(place).map(|label| self.problem.label(label))
    }

    fn fields(&self) -> Vec<(&'static str, String)> {
        self.problem.fields(&self.solution)
    }

    fn show(&self, output: &mut dyn Write) -> io::Result<()> {
        writeln!(output, "{}", self.problem.show(&self.solution))
    }
}
