//! The commands, for a game.

use super::failure::{Failure, Outcome};
use super::input::decimal;
use super::instance::{Question, Solving, Task};
use super::plugin::Plugin;
use super::report::{self, Report};
use super::wording::{PluginWording, Wording};
use super::{table, trace};
use crate::check::game::{check, compare};
use crate::query::game::solve;
use crate::query::{AnyGame, AnyPolicy, as_game};
use crate::transition::Game;

pub fn respond<P: Plugin + Game>(game: &P, task: Task) -> Outcome {
    let words =
        PluginWording { problem: game, key: |vertex| vertex.state.typed::<P::State>().clone() };
    answer(as_game(game), &words, task)
}

pub fn answer(game: &dyn AnyGame, words: &dyn Wording, task: Task) -> Outcome {
    let options = task.options();
    let Task { question, output, notes, .. } = task;
    let refuse = |what: &str| {
        Err(Failure::bad(format!(
            "{} is a game, so it has no {what}: the moves that are played depend on an opponent or \
             on chance; `table` prints the policy",
            words.name()
        )))
    };
    match question {
        Question::Solve(Solving { args, .. }) if args.top.is_some() => refuse("solutions to rank"),
        Question::Solve(Solving { args, .. }) if args.witness => refuse("one solution to show"),
        Question::Solve(Solving { args, .. }) if args.beam.is_some() => {
            refuse("states that a beam could drop")
        }
        Question::Solve(solving @ Solving { args, origin, .. }) => {
            let answer = solve(game, &options)?;
            let value = || answer.value.map(|value| decimal(value, words.decimals()));
            if !solving.admits(game.objective().goal, value) {
                return Ok(());
            }
            let mut report =
                Report::new(words.name(), &args.query, output, notes).of_record(origin);
            let stats = answer.stats.clone();
            report.answer(&words.answer(answer).line)?;
            report.proof(true, None)?;
            report.finish(&stats)
        }
        Question::Count(_) => refuse("solutions to count"),
        Question::Sample(_) | Question::Marginals(_) => refuse("distribution of solutions"),
        Question::Logsum(_) => refuse("solutions to sum over"),
        Question::Table(args) => {
            let stats = table::write_policy(&AnyPolicy::new(game, &options)?, words, output)?;
            notes.extend(args.stats.then(|| report::describe(&stats)).into_iter().flatten());
            Ok(())
        }
        Question::Check => Ok(check(game, &options).map(|()| writeln!(output, "ok"))??),
        Question::Compare { repeats, rows } => {
            Ok(compare(game, &options, repeats).map(|measured| *rows = measured)?)
        }
        Question::Trace(format) => format.write(&trace::of_game(game, words, &options)?, output),
    }
}
