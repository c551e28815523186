//! The builder that says how a game is run.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use super::lazy::Lazy;
use super::policy::narrow;
use super::{Outcome, Policy, Run};
use crate::backend::{Backend, Storage};
use crate::driver::{Job, Keep, Progress, game};
use crate::error::Result;
use crate::transition::Game;

/// A [`Game`], a backend and limits, from [`Run::game`]. A game has no solutions to count, rank or
/// sample, so its queries are [`solve`](Self::solve), [`policy`](Self::policy),
/// [`check`](Self::check) and [`compare`](Self::compare). They run on one thread.
///
/// # Errors
/// Queries fail as those of a [`Run`] do, and with [`Error::Usage`](crate::Error::Usage) under
/// [`Goal::Any`](crate::Goal::Any).
#[must_use]
pub struct GameRun<'p, P, B = Storage>(pub(crate) Run<'p, &'p P, B>);

impl<'p, P: Game> Run<'p, &'p P> {
    /// Runs `game` by tabulation if nested loops can fill its space, and otherwise from its start down.
    pub fn game(game: &'p P) -> GameRun<'p, P> {
        GameRun(Self::new(game))
    }
}

impl<P, B> Clone for GameRun<'_, P, B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'p, P: Game, B: Backend<P::State> + 'p> GameRun<'p, P, B> {
    /// As [`Run::backend`].
    pub fn backend<C: Backend<P::State>>(self, backend: C) -> GameRun<'p, P, C> {
        GameRun(Run { view: self.0.view, backend: Arc::new(backend), options: self.0.options })
    }

    /// As [`Run::memory_limit`].
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self(self.0.memory_limit(bytes))
    }

    /// As [`Run::time_limit`].
    pub fn time_limit(self, limit: Duration) -> Self {
        Self(self.0.time_limit(limit))
    }

    /// As [`Run::progress`].
    pub fn progress(
        self,
        report: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'p,
    ) -> Self {
        Self(self.0.progress(report))
    }

    /// The value of the start under best play.
    ///
    /// **Cost:** one pass. Tabulation keeps only the stages that a move spans.
    pub fn solve(&self) -> Result<Outcome<P::Weight>> {
        self.0.ask_of(Keep::Roots, |job: &Job<B>| {
            let value = narrow::<P>(game::solve(self.0.view, job)?.roots[0])?;
            Ok(Outcome { value, stats: job.context.stats() })
        })
    }

    /// The value and the best move of every reachable state.
    ///
    /// **Cost:** one pass that keeps its whole table.
    pub fn policy(&self) -> Result<Policy<'p, P>> {
        let game = self.0.view;
        let chart = Lazy::new(self.0.job(Keep::All), move |job| {
            Ok(game::solve(game, job)?.chart.expect("all values are kept"))
        })?;
        Ok(Policy { game, chart: chart.into() })
    }
}
