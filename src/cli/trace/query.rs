//! The trace page as a query of a run, for a problem that has no command line.

use super::{html, of_game, of_problem};
use crate::cli::plugin::verdict;
use crate::cli::wording::Captions;
use crate::driver::{Driver, Key};
use crate::error::Result;
use crate::query::{AnyAnswer, GameRun, Run, as_game};
use crate::state::{AnyState, Vertex};
use crate::transition::Game;
use crate::weight::{Goal, Number};

impl<'p, V: Driver<Weight: Number> + 'p> Run<'p, V> {
    /// The whole run as one web page, as the command `trace` draws it. The page has this `title`, and puts
    /// states and moves in words by `state_name` and `label`. `state_name` first gets the layer of a
    /// layered problem. It needs the `cli` feature.
    ///
    /// **Cost:** every state and move is visited singly, and stands in the page.
    ///
    /// # Errors
    /// Also [`Error::TooLarge`](crate::Error::TooLarge) past 40,000 states or 1,000 layers.
    pub fn trace_page(
        &self,
        title: &'static str,
        state_name: impl Fn(usize, &Key<V>) -> String,
        label: impl Fn(&V::Move) -> String,
    ) -> Result<String> {
        let captions = GivenCaptions {
            title,
            goal: V::GOAL,
            state_name: &|vertex| state_name(vertex.level, &V::key(vertex)),
            label: &|own| label(own.typed()),
        };
        Ok(html::page(&of_problem(&self.view, &captions, &self.options)?))
    }
}

impl<P: Game> GameRun<'_, P> {
    /// As [`Run::trace_page`], but `state_name` gets the state alone.
    pub fn trace_page(
        &self,
        title: &'static str,
        state_name: impl Fn(&P::State) -> String,
        label: impl Fn(&P::Move) -> String,
    ) -> Result<String> {
        let captions = GivenCaptions {
            title,
            goal: P::GOAL,
            state_name: &|vertex| state_name(vertex.state.typed()),
            label: &|own| label(own.typed()),
        };
        Ok(html::page(&of_game(as_game(self.0.view), &captions, &self.0.options)?))
    }
}

/// The words that a caller gives. The others are those of a plugin that has only the defaults.
struct GivenCaptions<'a> {
    title: &'static str,
    goal: Goal,
    state_name: &'a dyn Fn(Vertex) -> String,
    label: &'a dyn Fn(&dyn AnyState) -> String,
}

impl Captions for GivenCaptions<'_> {
    fn name(&self) -> &'static str {
        self.title
    }

    fn axes(&self) -> &'static [&'static str] {
        &[]
    }

    fn states_are_outcomes(&self) -> bool {
        false
    }

    fn trace_note(&self) -> &str {
        ""
    }

    fn decimals(&self) -> u32 {
        0
    }

    fn state_name(&self, vertex: Vertex) -> String {
        (self.state_name)(vertex)
    }

    fn element(&self, _axis: usize, _position: usize) -> Option<String> {
        None
    }

    fn label(&self, label: &dyn AnyState) -> String {
        (self.label)(label)
    }

    fn headline(&self, answer: AnyAnswer) -> String {
        verdict(self.goal, answer.value, 0)
    }
}
