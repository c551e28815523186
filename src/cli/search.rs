//! `solve --query`: one record against each record of a database.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use super::args;
use super::batch::{Bounded, InstanceBatch};
use super::budget::InputBudget;
use super::database::{Database, Located};
use super::failure::{Failure, Outcome};
use super::instance::{Entry, Instance, Question, Solving, Task};
use super::ranking::{Ranking, Reported};
use super::source::{Feed, QueryRecord, SourceText};
use super::text::Text;
use crate::driver::Entrant;

/// The answers of the best records may hold one part in this many of the memory limit.
const RANKING_SHARE: usize = 2;

pub fn run(
    batch: &InstanceBatch,
    plugin: &Entry,
    query: &Path,
    best: Option<NonZeroUsize>,
    args: &args::Solve,
) -> Outcome {
    let (paths, memory_limit) = (SourceText::paths(&args.input.files), batch.limits.memory_limit);
    if query.as_os_str() == "-" && paths.contains(&query) {
        return Err(Failure::bad("standard input cannot hold both the query and the database"));
    }
    let budget = InputBudget::new(memory_limit, 0);
    let text = Text::load(query, budget.room())?;
    let Some(query) = QueryRecord::read(&text, plugin, batch.console, budget)? else {
        return Err(Failure::bad(format!("--query: {} holds several records, not one", text.name)));
    };
    drop(text);
    let database = Database::new(paths, query, plugin, batch.console, memory_limit);
    let ranking = best.map(|places| Arc::new(Ranking::new(places.get())));
    let most_ranked = memory_limit / RANKING_SHARE;
    let mut search = Search { database, ranking, ranked: 0, most_ranked };
    batch.run(&mut search)?;
    search.ranking.map_or(Ok(()), |ranking| ranking.print(batch.console))
}

/// The records of a database, as instances that report under their names.
struct Search<'a> {
    database: Database<'a>,
    ranking: Option<Arc<Ranking>>,
    /// The memory of the ranking that the budget knows of, and the most that it may take.
    ranked: usize,
    most_ranked: usize,
}

impl Feed for Search<'_> {
    fn is_ranked(&self) -> bool {
        self.ranking.is_some()
    }

    fn budget(&mut self) -> &mut InputBudget {
        let ranked = self.ranking.as_ref().map_or(0, |ranking| ranking.bytes());
        let budget = &mut self.database.budget;
        budget.held = budget.held + ranked - std::mem::replace(&mut self.ranked, ranked);
        budget
    }
}

impl Iterator for Search<'_> {
    type Item = Outcome<Box<dyn Instance>>;

    fn next(&mut self) -> Option<Self::Item> {
        let (ranking, most) = (self.ranking.clone(), self.most_ranked);
        let found = self.database.next().transpose()?;
        Some(found.map(|found| Box::new(Competitor { found, ranking, most }) as _))
    }
}

/// A record. Its answer is printed, or else offered to a `ranking` of at `most` so many bytes.
struct Competitor {
    found: Located,
    ranking: Option<Arc<Ranking>>,
    most: usize,
}

impl Instance for Competitor {
    fn answer(&self, task: Task) -> Outcome {
        answer(&self.found, self.ranking.as_deref(), self.most, task)
    }

    fn entrant(&self, _: Option<f64>) -> Option<Entrant<'_>> {
        let candidate =
            self.ranking.as_ref().map(|ranking| ranking.candidate(self.found.place.records));
        self.found.instance.entrant(candidate.and_then(|candidate| candidate.cutoff()))
    }
}

/// Solves one record. See [`Competitor`].
fn answer(found: &Located, ranking: Option<&Ranking>, most: usize, task: Task) -> Outcome {
    let Task { question: Question::Solve(solving), limits, console, output, notes } = task else {
        unreachable!("only `solve` has --query");
    };
    console.reach(found.place);
    let solving = Solving { origin: Some(&found.origin), ..solving };
    let Some(ranking) = ranking else {
        let question = Question::Solve(solving);
        return found.instance.answer(Task { question, limits, console, output, notes });
    };
    let candidate = ranking.candidate(found.place.records);
    let question = Question::Solve(Solving { candidate: Some(&candidate), ..solving });
    let mut output = Bounded { bytes: Vec::new(), most: most.saturating_sub(ranking.bytes()) };
    let mut notes = Vec::new();
    let task = Task { question, limits, console, output: &mut output, notes: &mut notes };
    found.instance.answer(task).map_err(|failure| match failure {
        Failure::Output(error) if error.kind() == io::ErrorKind::OutOfMemory => Failure::limit(
            "the answers of the best records do not fit the memory limit; lower --best, or raise \
             the limit with --memory-limit",
        ),
        other => other,
    })?;
    candidate.take_place(Reported { output: output.bytes.into(), notes });
    Ok(())
}
