//! The builder that says how a game is run.

use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::time::Duration;

use super::policy::{AnyGame, AnyPolicy, as_game, narrow};
use super::{AnyAnswer, Outcome, Policy, Run};
use crate::backend::Backend;
use crate::driver::{Job, Keep, Options, Progress};
use crate::error::Result;
use crate::space::Private;
use crate::transition::Game;

/// A [`Game`], a backend and limits, from [`Run::game`]. A game has no solutions to count, rank or
/// sample, so its queries are [`solve`](Self::solve), [`policy`](Self::policy),
/// [`check`](Self::check) and [`compare`](Self::compare). They run on one thread.
///
/// # Errors
/// Queries fail as those of a [`Run`] do, and with [`Error::Usage`](crate::Error::Usage) under
/// [`Goal::Any`](crate::Goal::Any).
#[must_use]
pub struct GameRun<'p, P>(pub(crate) Run<'p, &'p P>);

impl<'p, P: Game> Run<'p, &'p P> {
    /// Runs `game` by tabulation if nested loops can fill its space, and otherwise from its start down.
    pub fn game(game: &'p P) -> GameRun<'p, P> {
        GameRun(Self::new(game))
    }
}

impl<P> Clone for GameRun<'_, P> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'p, P: Game> GameRun<'p, P> {
    /// As [`Run::backend`].
    pub fn backend(mut self, backend: impl Backend<P::State> + 'p) -> Self {
        self.0.options.store = backend.into_store(Private(()));
        self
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
        let AnyAnswer { value, stats, .. } = solve(as_game(self.0.view), &self.0.options)?;
        Ok(Outcome { value: value.expect("a game has a value").typed(), stats })
    }

    /// The value and the best move of every reachable state.
    ///
    /// **Cost:** one pass that keeps its whole table.
    pub fn policy(&self) -> Result<Policy<'p, P>> {
        AnyPolicy::new(as_game(self.0.view), &self.0.options)
            .map(|policy| Policy(policy, PhantomData))
    }
}

/// [`GameRun::solve`].
pub(crate) fn solve<'p>(game: &'p dyn AnyGame, options: &Options<'p>) -> Result<AnyAnswer> {
    Job::new(options, Keep::Roots).ask(|job| {
        let value = narrow(game.objective(), game.solve(job)?.roots[0])?;
        Ok(AnyAnswer::proved(game.graph(), Some(value), job.context.stats()))
    })
}
