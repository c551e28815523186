//! Standard output and standard error, the progress bar, and the clock of `--time-limit`.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::args::Limits;
use super::failure::Failure;
use crate::driver::{Progress, lock};
use crate::error::Error;

/// A run shows a progress bar once it has taken this long.
const PATIENCE: Duration = Duration::from_secs(1);
/// How long after the time limit the process is ended, if it has not returned: soon, unless there
/// is a solution to report first.
pub const GRACE: Duration = Duration::from_millis(60);
const GRACE_TO_REPORT: Duration = Duration::from_secs(5);

/// The records that a search has come to, and their share of the database if its size is known.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct SearchProgress {
    pub records: u64,
    pub fraction: Option<f64>,
}

pub struct Console {
    output: Mutex<BufWriter<Stdout>>,
    bar: Mutex<Option<ProgressBar>>,
    /// How far a search through a database has come. The bar then shows this, and not one run.
    searched: Mutex<Option<SearchProgress>>,
    /// Whether each standard stream is a terminal.
    shows_output: bool,
    shows_errors: bool,
    started: Instant,
    /// Whether a run would have something to print if it were stopped now.
    has_solution: AtomicBool,
    finished: AtomicBool,
}

impl Console {
    pub fn new() -> Arc<Self> {
        let (output, started) = (Mutex::new(BufWriter::new(io::stdout())), Instant::now());
        Arc::new(Self {
            output,
            bar: Mutex::default(),
            searched: Mutex::default(),
            shows_output: io::stdout().is_terminal(),
            shows_errors: io::stderr().is_terminal(),
            started,
            has_solution: false.into(),
            finished: false.into(),
        })
    }

    /// What is left of `limit`, which counts from the start of the program.
    fn remaining(&self, limit: Duration) -> Duration {
        limit.saturating_sub(self.started.elapsed())
    }

    /// The `limits` of a run that starts now.
    pub fn left_of(&self, limits: Limits) -> Limits {
        Limits { time_limit: limits.time_limit.map(|limit| self.remaining(limit)), ..limits }
    }

    /// Ends the process soon after `limit`, even if it is waiting for input or inside a plugin.
    pub fn watch(self: &Arc<Self>, limit: Duration) {
        let console = self.clone();
        // Without this thread the engine still keeps the limit, so failing to start it is no error.
        drop(std::thread::Builder::new().spawn(move || {
            std::thread::sleep(console.remaining(limit).saturating_add(GRACE));
            if console.has_solution.load(Relaxed) {
                std::thread::sleep(GRACE_TO_REPORT);
            }
            console.abort(Error::TimeLimit { limit }.into());
        }));
    }

    /// Ends the process with `failure`, from any thread, unless it is ending already.
    pub fn abort(&self, failure: Failure) {
        if !self.finished.swap(true, Relaxed) {
            std::process::exit(self.conclude(Err(failure)).into());
        }
    }

    /// Writes what is left, reports a failure, and gives the exit status.
    pub fn finish(&self, outcome: Result<(), Failure>) -> u8 {
        while self.finished.swap(true, Relaxed) {
            // The watch is ending the process.
            std::thread::park();
        }
        self.conclude(outcome)
    }

    fn conclude(&self, outcome: Result<(), Failure>) -> u8 {
        self.hide_bar();
        let flushed = lock(&self.output).flush();
        let (status, report) = outcome
            .and(flushed.map_err(Failure::from))
            .map_or_else(Failure::into_exit, |()| (0, None));
        report.inspect(|report| self.say(report));
        status
    }

    /// Writes a line to standard error, after the output so far.
    pub fn say(&self, line: &str) {
        self.hide_bar();
        // A failure to write the output is met again at the end; one to write here has no remedy.
        drop(lock(&self.output).flush());
        drop(writeln!(io::stderr(), "{line}"));
    }

    /// The progress callback of every run.
    pub fn show(&self, progress: &Progress) -> ControlFlow<()> {
        self.has_solution.store(progress.has_solution, Relaxed);
        // A long list of solutions thus appears as it is made. A failure is met again at the end.
        drop(lock(&self.output).flush());
        if lock(&self.searched).is_none() {
            self.draw(progress.elapsed(), progress.fraction(), progress.states(), "states");
        } else {
            self.draw_search();
        }
        ControlFlow::Continue(())
    }

    /// Shows that a search has come so far, unless another thread has come further.
    pub fn reach(&self, place: SearchProgress) {
        let mut searched = lock(&self.searched);
        if *searched < Some(place) {
            *searched = Some(place);
        }
        drop(searched);
        self.draw_search();
    }

    fn draw_search(&self) {
        let searched = *lock(&self.searched);
        if let Some(SearchProgress { records, fraction }) = searched {
            self.draw(self.started.elapsed(), fraction, records, "records");
        }
    }

    fn draw(&self, elapsed: Duration, fraction: Option<f64>, count: u64, unit: &str) {
        if elapsed < PATIENCE || !self.shows_errors {
            return;
        }
        let mut bar = lock(&self.bar);
        let bar = bar.get_or_insert_with(|| ProgressBar::new(1000).with_elapsed(elapsed));
        let template = match fraction {
            Some(_) => "{elapsed:>4} {wide_bar} {percent:>3}% {msg}",
            None => "{elapsed:>4} {spinner} {msg}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        bar.set_position((1000.0 * fraction.unwrap_or(0.0)) as u64);
        bar.set_message(format!("{} {unit}", indicatif::HumanCount(count)));
    }

    /// The output, once the bar is out of its way.
    fn clear_output(&self) -> MutexGuard<'_, BufWriter<Stdout>> {
        if self.shows_output {
            self.hide_bar();
        }
        lock(&self.output)
    }

    fn hide_bar(&self) {
        lock(&self.bar).take().inspect(|bar| bar.finish_and_clear());
    }
}

impl Write for &Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.clear_output().write(bytes)
    }

    fn write_fmt(&mut self, text: std::fmt::Arguments) -> io::Result<()> {
        self.clear_output().write_fmt(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        lock(&self.output).flush()
    }
}
