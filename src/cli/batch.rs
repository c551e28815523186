//! Asks one question of every instance in some files, and prints the answers in order.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use super::args::Limits;
use super::console::Console;
use super::failure::{Failure, Outcome};
use super::instance::{Entry, Instance, Question, Task};
use super::source::Source;
use crate::driver::{Context, Options};

/// The most instances that are read ahead, for each thread.
const AHEAD: usize = 256;

pub struct Batch<'a> {
    pub plugin: &'a Entry,
    pub console: &'a Arc<Console>,
    pub limits: Limits,
    pub question: &'a (dyn Fn() -> Question<'a> + Sync),
    /// Whether answers are short enough to wait for their turn, so that instances can run together.
    pub together: bool,
}

impl Batch<'_> {
    pub fn run(&self, files: &[PathBuf]) -> Outcome {
        self.limits.time_limit.inspect(|&limit| self.console.watch(limit));
        let threads = Context::new(Options {
            threads: self.limits.threads.unwrap_or(0),
            ..Options::default()
        });
        Source::all(files, self.plugin, self.limits.memory_limit)
            .try_for_each(|source| self.run_source(&source?, &threads))
    }

    fn run_source(&self, source: &Source, threads: &Context) -> Outcome {
        let mut instances = source.instances(self.plugin, self.console);
        let ahead =
            if self.together && threads.threads() > 1 { AHEAD * threads.threads() } else { 1 };
        let (console, limits, question) = (&**self.console, self.limits, self.question);
        let ask = |instance: &dyn Instance, limits: Limits, output: &mut dyn Write| {
            let limits = Limits {
                time_limit: limits.time_limit.map(|limit| console.remaining(limit)),
                ..limits
            };
            let mut notes = Vec::new();
            (
                instance(Task { question: question(), limits, console, output, notes: &mut notes }),
                notes,
            )
        };
        loop {
            let mut bad = Ok(());
            let group: Vec<_> = instances
                .by_ref()
                .take(ahead)
                .map_while(|read| read.map_err(|failure| bad = Err(failure)).ok())
                .collect();
            let alone = Limits {
                memory_limit: limits.memory_limit.saturating_sub(instances.memory()),
                ..limits
            };
            // Instances that run together share the memory, and one that lacks it runs again alone.
            let sharers = group.len().clamp(1, threads.threads());
            let shared = Limits {
                threads: Some(threads.threads() / sharers),
                memory_limit: alone.memory_limit / sharers,
                ..limits
            };
            let mut answers = Vec::from_iter(group.iter().map(|_| None));
            threads.spread_over(sharers > 1, &mut answers, &|number, answer| {
                let mut output = Vec::new();
                let result = (sharers > 1).then(|| ask(&*group[number], shared, &mut output));
                *answer = result.map(|result| (result, output));
                Ok(())
            })?;
            for (instance, early) in group.iter().zip(answers) {
                let lacks_memory = |outcome: &Outcome| matches!(outcome, Err(Failure::Engine(error)) if error.is_memory());
                let (outcome, notes) =
                    match early.filter(|((outcome, _), _)| !lacks_memory(outcome)) {
                        Some((result, output)) => {
                            (&mut &*console).write_all(&output).map(|()| result)?
                        }
                        None => ask(instance, alone, &mut &*console),
                    };
                notes.iter().for_each(|note| console.say(note));
                outcome?;
            }
            if group.len() < ahead {
                return bad;
            }
        }
    }
}
