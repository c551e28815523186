//! The commands, for a game.

use std::io::Write;

use super::failure::{Failure, Outcome};
use super::input::decimal;
use super::instance::{Question, Solving, Task};
use super::plugin::Plugin;
use super::report::{self, Report};
use super::table::Sheet;
use super::trace;
use crate::driver::Stats;
use crate::query::{Answer, Policy, Run};
use crate::transition::Game;

pub fn respond<P: Plugin + Game>(game: &P, task: Task) -> Outcome {
    let Task { question, limits, console, output, notes } = task;
    let mut run = Run::game(game).memory_limit(limits.memory_limit);
    run = run.progress(|progress| console.show(progress));
    run.0.options.time_limit = limits.time_limit;
    let refuse = |what: &str| {
        Err(Failure::bad(format!(
            "{} is a game, so it has no {what}: the moves that are played depend on an opponent or \
             on chance; `table` prints the policy",
            P::NAME
        )))
    };
    match question {
        Question::Solve(Solving { args, .. }) if args.top.is_some() => refuse("solutions to rank"),
        Question::Solve(Solving { args, .. }) if args.witness => refuse("one solution to show"),
        Question::Solve(Solving { args, .. }) if args.beam.is_some() => {
            refuse("states that a beam could drop")
        }
        Question::Solve(solving @ Solving { args, origin, .. }) => {
            let answer = Answer::of_game(game.start(), run.backend(args.query.backend).solve()?);
            if !solving.admits(game, &answer) {
                return Ok(());
            }
            let mut report = Report::new(P::NAME, &args.query, output, notes).of_record(origin);
            report.answer(&game.answer(&answer))?;
            report.proof(true, None)?;
            report.finish(answer.stats())
        }
        Question::Count(_) => refuse("solutions to count"),
        Question::Sample(_) | Question::Marginals(_) => refuse("distribution of solutions"),
        Question::Logsum(_) => refuse("solutions to sum over"),
        Question::Table(args) => {
            let stats = table(game, &run.backend(args.backend).policy()?, output)?;
            notes.extend(args.stats.then(|| report::describe(&stats)).into_iter().flatten());
            Ok(())
        }
        Question::Check => Ok(run.check().map(|()| writeln!(output, "ok"))??),
        Question::Compare { repeats, rows } => {
            Ok(run.compare(repeats).map(|measured| *rows = measured)?)
        }
        Question::Trace(format) => trace::write_game(game, &run, format, output),
    }
}

fn table<P: Plugin + Game>(game: &P, policy: &Policy<P>, output: &mut dyn Write) -> Outcome<Stats> {
    let mut sheet = Sheet(csv::Writer::from_writer(output));
    sheet.row(None, "state", "value", "move")?;
    for entry in policy.states() {
        let (state, value) = entry?;
        let label = policy.best_move(&state).map_or(String::new(), |label| game.label(&label));
        sheet.row(None, &game.state_name(&state), &decimal(value, game.decimals()), &label)?;
    }
    sheet.0.flush()?;
    Ok(policy.stats())
}
