//! Asks one question of every instance in some files, and prints each answer as soon as it and
//! those before it are known.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::args::Limits;
use super::console::Console;
use super::failure::{Failure, Outcome};
use super::instance::{Entry, Instance, Question, Solving, Task};
use super::source::{Feed, SourceText};
use crate::driver::{Context, Options, SolvedEarly, lock, solve_together};
use crate::error::Error;

/// The most instances that are read ahead, for each thread.
const AHEAD: usize = 256;
/// So many lattices are read ahead for each thread, so that enough of them are of a like size. The first group
/// is smaller, so that answers and cutoffs come soon.
const LATTICES_AHEAD: usize = 1024;
const FIRST_LATTICES: usize = 64;
/// Reading ahead stops once the instances in hand hold one part in this many of the memory limit.
const AHEAD_SHARE: usize = 16;
/// The answers that wait for their turn may hold one part in this many of the memory limit.
const WAITING_SHARE: usize = 16;

pub struct InstanceBatch<'a> {
    pub console: &'a Console,
    pub limits: Limits,
    question: &'a (dyn Fn() -> Question<'a> + Sync),
    /// The most instances that are in hand at once.
    ahead: usize,
    threads: Arc<Context<'static>>,
}

impl<'a> InstanceBatch<'a> {
    /// Starts the clock. Instances run `together` if their answers are short enough to wait for their turn.
    pub fn new(
        console: &'a Arc<Console>,
        limits: Limits,
        question: &'a (dyn Fn() -> Question<'a> + Sync),
        together: bool,
    ) -> Self {
        limits.time_limit.inspect(|&limit| console.watch(limit));
        let threads =
            Context::new(Options { threads: limits.threads.unwrap_or(0), ..Options::default() });
        let ahead = if together && threads.threads() > 1 { AHEAD * threads.threads() } else { 1 };
        Self { console, limits, question, ahead, threads }
    }

    pub fn run_files(&self, plugin: &Entry, files: &[PathBuf]) -> Outcome {
        let Self { console, limits: Limits { memory_limit, .. }, .. } = *self;
        SourceText::all(files, plugin, console, memory_limit)
            .try_for_each(|source| self.run(&mut source?.instances(plugin, console, memory_limit)))
    }

    pub fn run(&self, instances: &mut dyn Feed) -> Outcome {
        let wants_values = match (self.question)() {
            Question::Solve(Solving { args, .. }) => {
                args.top.is_none() && (!args.witness || instances.is_ranked())
            }
            _ => false,
        };
        let mut lattices = FIRST_LATTICES;
        loop {
            let (mut group, mut end) = (Vec::<Box<dyn Instance>>::new(), None);
            let mut are_lattices = false;
            while end.is_none()
                && group.len() < if are_lattices { lattices } else { self.ahead }
                && instances.budget().charged() <= self.limits.memory_limit / AHEAD_SHARE
            {
                match instances.next().transpose() {
                    Ok(Some(instance)) => {
                        are_lattices = wants_values && instance.entrant(None).is_some();
                        group.push(instance);
                    }
                    last => end = Some(last.map(drop)),
                }
            }
            let limits = Limits { memory_limit: instances.budget().memory_left(), ..self.limits };
            let early = if are_lattices { self.solve_early(&group, limits) } else { Vec::new() };
            self.run_group(&group, &early, limits)?;
            lattices = (2 * lattices).min(LATTICES_AHEAD * self.threads.threads());
            instances.budget().release();
            if let Some(end) = end {
                return end;
            }
        }
    }

    /// The best values of those lattices of a `group` that gain from being solved together.
    fn solve_early(&self, group: &[Box<dyn Instance>], limits: Limits) -> Vec<Option<SolvedEarly>> {
        let (question, console) = ((self.question)(), self.console);
        let limits = console.left_of(limits);
        let entrants = Vec::from_iter(group.iter().map_while(|instance| instance.entrant(None)));
        solve_together(&entrants, &Context::new(question.options(limits, console)))
    }

    /// Instances that run together share the memory, and one that lacks it runs again alone.
    fn run_group(
        &self,
        group: &[Box<dyn Instance>],
        early: &[Option<SolvedEarly>],
        alone: Limits,
    ) -> Outcome {
        let Self { console, question, ref threads, .. } = *self;
        let ask = |number: usize, limits: Limits, output: &mut dyn Write| {
            let (limits, mut notes) = (console.left_of(limits), Vec::new());
            let question = match question() {
                Question::Solve(solving) => Question::Solve(Solving {
                    early: early.get(number).and_then(Option::as_ref),
                    ..solving
                }),
                other => other,
            };
            (
                group[number].answer(Task { question, limits, console, output, notes: &mut notes }),
                notes,
            )
        };
        let sharers = group.len().clamp(1, threads.threads());
        let waiting = alone.memory_limit / WAITING_SHARE;
        let shared = Limits {
            threads: Some(threads.threads() / sharers),
            memory_limit: (alone.memory_limit - waiting) / sharers,
            ..alone
        };
        let queue = Mutex::new(Queue::new(group.len(), early, console));
        let run_shared = |number: usize| {
            if !lock(&queue).awaits(number) {
                return Ok(());
            }
            let mut output = Bounded { bytes: Vec::new(), most: waiting / group.len() };
            let (outcome, notes) = ask(number, shared, &mut output);
            let (reply, mut queue) = (Reply { output: output.bytes, notes, outcome }, lock(&queue));
            let failed = reply.outcome.is_err();
            queue.add(number, reply, false);
            if failed || queue.failure.is_some() { Err(Error::Cancelled.into()) } else { Ok(()) }
        };
        loop {
            let next = lock(&queue).next()?;
            if next == group.len() {
                return Ok(());
            } else if sharers > 1 && lock(&queue).awaits(next) {
                // An error only stops the threads from starting more. Its cause is in the queue.
                drop(threads.spread(true, group.len() - next, &|task| run_shared(next + task)));
            } else {
                let (outcome, notes) = ask(next, alone, &mut &*console);
                lock(&queue).add(next, Reply { output: Vec::new(), notes, outcome }, true);
            }
        }
    }
}

/// Holds an answer until its turn. A longer one than `most` bytes runs again alone, and is then printed
/// as it is made.
pub struct Bounded {
    pub bytes: Vec<u8>,
    pub most: usize,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.most {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What is still to be printed of one instance, and how its run ended.
struct Reply {
    output: Vec<u8>,
    notes: Vec<String>,
    outcome: Outcome,
}

impl Reply {
    fn lacks_memory(&self) -> bool {
        match &self.outcome {
            Err(Failure::Engine(error)) => error.is_memory(),
            Err(Failure::Output(error)) => error.kind() == io::ErrorKind::OutOfMemory,
            _ => false,
        }
    }

    fn print(self, mut console: &Console) -> Outcome {
        console.write_all(&self.output)?;
        self.notes.iter().for_each(|note| console.say(note));
        self.outcome
    }
}

enum Slot {
    Awaited,
    /// It lacked memory beside others.
    RunAlone,
    Known(Reply),
    Printed,
}

/// Prints replies in order, up to the first failure.
struct Queue<'a> {
    slots: Vec<Slot>,
    printed: usize,
    failure: Option<Failure>,
    early: &'a [Option<SolvedEarly>],
    console: &'a Console,
}

impl<'a> Queue<'a> {
    fn new(length: usize, early: &'a [Option<SolvedEarly>], console: &'a Console) -> Self {
        let slots = (0..length).map(|_| Slot::Awaited).collect();
        Self { slots, printed: 0, failure: None, early, console }
    }

    fn awaits(&self, number: usize) -> bool {
        matches!(self.slots[number], Slot::Awaited)
    }

    /// The first instance that has not been printed, or the failure that ends the batch.
    fn next(&mut self) -> Outcome<usize> {
        self.failure.take().map_or(Ok(self.printed), Err)
    }

    /// Takes the reply of an instance that ran `alone` or not, and prints all whose turn has come.
    fn add(&mut self, number: usize, reply: Reply, alone: bool) {
        self.slots[number] =
            if reply.lacks_memory() && !alone { Slot::RunAlone } else { Slot::Known(reply) };
        while self.failure.is_none()
            && let Some(slot @ Slot::Known(_)) = self.slots.get_mut(self.printed)
            && let Slot::Known(reply) = std::mem::replace(slot, Slot::Printed)
        {
            self.failure = reply.print(self.console).err();
            self.printed += 1;
            // The next answer is about to follow if its value is known.
            if self.failure.is_none() && self.early.get(self.printed).is_none_or(Option::is_none) {
                self.failure = self.console.flush().err().map(Failure::from);
            }
        }
    }
}
