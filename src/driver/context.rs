//! What one run shares among its drivers and threads: options, limits and statistics.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::plan::Plan;
use super::{Keep, Progress, Stats};
use crate::backend::{Memory, Storage, Store};
use crate::error::{Attempt, Error, Halt, Result};

/// The time between two calls of the progress callback, in milliseconds.
const REPORT_EVERY: u64 = 50;

/// The number of threads that the machine offers.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub type Callback<'p> = Arc<dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'p>;

/// The settings of a run.
#[derive(Clone)]
pub struct Options<'p> {
    pub store: Store<'p>,
    pub memory_limit: usize,
    pub time_limit: Option<Duration>,
    /// 0 stands for every core.
    pub threads: usize,
    pub kernels: bool,
    /// Whether to use checkpoints and squaring even where they do not pay, as a test of those paths.
    pub checkpoints: bool,
    pub prune: bool,
    pub beam: Option<usize>,
    /// The greatest cost that is of interest. If the best solution costs more, the search for it may
    /// give a worse one, or none.
    pub cutoff: Option<f64>,
    pub progress: Option<Callback<'p>>,
}

pub(crate) const DEFAULT_MEMORY_LIMIT: usize = 1 << if usize::BITS < 64 { 30 } else { 32 };

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            store: Store::Shipped(Storage::Auto),
            memory_limit: DEFAULT_MEMORY_LIMIT,
            time_limit: None,
            threads: 0,
            kernels: true,
            checkpoints: false,
            prune: true,
            beam: None,
            cutoff: None,
            progress: None,
        }
    }
}

/// What a driver is given beside the problem and the algebra.
#[derive(Clone)]
pub struct Job<'p> {
    pub context: Arc<Context<'p>>,
    /// The backend of the options, or its fallback.
    pub store: Store<'p>,
    pub keep: Keep,
}

impl<'p> Job<'p> {
    /// Starts the clock of a query.
    pub fn new(options: &Options<'p>, keep: Keep) -> Self {
        Self { context: Context::new(options.clone()), store: options.store.clone(), keep }
    }

    pub fn is_auto(&self) -> bool {
        self.store.storage() == Some(Storage::Auto)
    }
}

/// The limits, threads and counters of one query.
pub struct Context<'p> {
    pub options: Options<'p>,
    pub memory: Memory,
    started: Instant,
    pool: OnceLock<Option<rayon::ThreadPool>>,
    states: AtomicU64,
    /// The bits of the fraction of the current pass that is done; a NaN if that is unknown.
    fraction: AtomicU64,
    next_report: AtomicU64,
    cancelled: AtomicBool,
    has_solution: AtomicBool,
    plan: Mutex<Plan>,
}

impl<'p> Context<'p> {
    pub fn new(options: Options<'p>) -> Arc<Self> {
        Arc::new(Self {
            memory: Memory::with_limit(options.memory_limit),
            options,
            started: Instant::now(),
            pool: OnceLock::new(),
            states: 0.into(),
            fraction: f64::NAN.to_bits().into(),
            next_report: 0.into(),
            cancelled: false.into(),
            has_solution: false.into(),
            plan: Mutex::default(),
        })
    }

    /// The options for a run that is a part of this one. It fails with [`Error::Cancelled`] once this one's
    /// [`tick`](Self::tick) fails.
    pub fn for_part(self: &Arc<Self>) -> Options<'p> {
        let whole = self.clone();
        let flow = move |_: &Progress| {
            if whole.is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let is_limited = self.options.time_limit.is_some() || self.options.progress.is_some();
        let progress = is_limited.then(|| Arc::new(flow) as Callback);
        Options { time_limit: None, progress, ..self.options.clone() }
    }

    /// What the run has chosen so far.
    #[inline(never)]
    pub(crate) fn plan(&self) -> MutexGuard<'_, Plan> {
        lock(&self.plan)
    }

    /// Announces at once that a search has a solution in hand.
    pub fn found(&self) {
        self.has_solution.store(true, Relaxed);
        self.next_report.store(0, Relaxed);
    }

    pub fn count(&self, states: usize) {
        self.states.fetch_add(states as u64, Relaxed);
    }

    pub fn reached(&self, done: usize, total: usize) {
        self.fraction.store((done as f64 / total as f64).to_bits(), Relaxed);
    }

    pub fn stats(&self) -> Stats {
        let states = self.states.load(Relaxed);
        let peak_bytes = self.memory.peak();
        let plan = self.plan().clone();
        let elapsed = self.started.elapsed();
        Stats { plan, wording: OnceLock::new(), states, peak_bytes, elapsed }
    }

    /// Enforces the time limit and serves the progress callback.
    #[inline(never)]
    pub fn tick(&self) -> Result<()> {
        if self.options.time_limit.is_none() && self.options.progress.is_none() {
            return Ok(());
        }
        let elapsed = self.started.elapsed();
        if let Some(limit) = self.options.time_limit.filter(|&limit| elapsed >= limit) {
            return Err(Error::TimeLimit { limit });
        }
        let now = elapsed.as_millis() as u64;
        let due = |next| (next <= now).then_some(now + REPORT_EVERY);
        if let Some(report) = &self.options.progress
            && self.next_report.fetch_update(Relaxed, Relaxed, due).is_ok()
        {
            let fraction =
                Some(f64::from_bits(self.fraction.load(Relaxed))).filter(|f| f.is_finite());
            let progress = Progress {
                has_solution: self.has_solution.load(Relaxed),
                fraction,
                states: self.states.load(Relaxed),
                elapsed,
            };
            self.cancelled.fetch_or(report(&progress).is_break(), Relaxed);
        }
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Whether [`tick`](Self::tick) fails, as it then goes on doing.
    #[cold]
    pub fn is_stopped(&self) -> bool {
        self.tick().is_err()
    }

    pub fn threads(&self) -> usize {
        if self.options.threads == 0 { *CORES } else { self.options.threads }
    }

    /// Does `job` for each number below `tasks`, on several threads if the work is `worth` starting
    /// them. The error is that of the first that fails.
    #[inline(never)]
    pub fn spread(
        &self,
        worth: bool,
        tasks: usize,
        job: &(dyn Fn(usize) -> Attempt<()> + Sync),
    ) -> Attempt<()> {
        let Some(pool) = (worth && tasks > 1).then(|| self.pool()).flatten() else {
            return (0..tasks).try_for_each(job);
        };
        let next = AtomicUsize::new(0);
        let first_failure: Mutex<Option<Failure>> = Mutex::new(None);
        let work = || loop {
            let task = next.fetch_add(1, Relaxed);
            if task >= tasks {
                break;
            } else if let Err(halt) = job(task) {
                next.store(tasks, Relaxed);
                let mut first = lock(&first_failure);
                if first.as_ref().is_none_or(|failure| task < failure.task) {
                    *first = Some(Failure { task, halt });
                }
            }
        };
        pool.in_place_scope(|scope| {
            (1..tasks).take(pool.current_num_threads()).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        lock(&first_failure).take().map_or(Ok(()), |failure| Err(failure.halt))
    }

    /// [`spread`](Self::spread), with an item for each task to change.
    pub fn spread_over<T: Send>(
        &self,
        worth: bool,
        items: &mut [T],
        job: &(dyn Fn(usize, &mut T) -> Attempt<()> + Sync),
    ) -> Attempt<()> {
        if !worth {
            return items.iter_mut().enumerate().try_for_each(|(number, item)| job(number, item));
        }
        let tasks = items.len();
        let items = Mutex::new(items.iter_mut().enumerate());
        // Which thread gets which item does not matter, since an item brings its own number.
        self.spread(true, tasks, &|_| {
            let next = lock(&items).next();
            next.map_or(Ok(()), |(number, item)| job(number, item))
        })
    }

    /// The threads that help the caller's, started on first use. The system may refuse them.
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        let start = || rayon::ThreadPoolBuilder::new().num_threads(self.threads() - 1).build().ok();
        self.pool.get_or_init(|| (self.threads() > 1).then(start).flatten()).as_ref()
    }
}

/// A task of [`Context::spread`] that did not finish.
struct Failure {
    task: usize,
    halt: Halt,
}

/// A plugin's panic is already on its way to the caller, so a poisoned lock needs no second one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
