//! Runs the instances of a batch side by side, and hands on their results in order.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, RwLock};
use std::thread;

use crate::error::{Error, Result};
use crate::limits::{POLL, Watch};

/// A question with fewer moves than this is over about as soon as a thread has started.
const WORTH_THREADS: usize = 1 << 18;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// The part of the limits that one instance gets.
#[derive(Clone, Copy)]
pub(crate) struct Share<'w> {
    pub watch: &'w Watch<'w>,
    pub threads: usize,
    pub memory: usize,
}

impl<'w> Share<'w> {
    /// All of the memory, and one thread.
    pub fn alone(watch: &'w Watch<'w>) -> Self {
        Self { watch, threads: 1, memory: watch.limits.memory }
    }
}

/// Does `job` for each of `tasks`, which take about so many `moves` in all, and gives the results to
/// `collect` in their order. The error is that of the first task that fails. Each thread has its own
/// `equipment` for its jobs, since counting the references to a shared matrix would make the threads wait.
///
/// Tasks that run together share the memory limit. One that does not fit its share is done again alone, so
/// a job must not depend on what an earlier try has left.
pub(crate) fn spread<E, T, R: Send>(
    watch: &Watch,
    moves: usize,
    mut tasks: impl ExactSizeIterator<Item = T> + Send,
    equipment: impl Fn() -> E + Sync,
    job: impl Fn(&E, &mut T, Share) -> Result<R> + Sync,
    mut collect: impl FnMut(R) -> Result<()> + Send,
) -> Result<()> {
    let threads = if watch.limits.threads == 0 { *CORES } else { watch.limits.threads };
    let alone = Share::alone(watch);
    if threads == 1 || moves < WORTH_THREADS || tasks.len() == 0 {
        let kept = equipment();
        return tasks.try_for_each(|mut task| {
            watch.check()?;
            collect(job(&kept, &mut task, alone)?)
        });
    }
    let workers = threads.min(tasks.len());
    // Small tasks are taken several at a time, so that the workers seldom meet at a lock.
    let handful = (WORTH_THREADS / moves.div_ceil(tasks.len())).min(tasks.len() / workers / 8);
    let handful = handful.clamp(1, 16);
    let share =
        Share { watch, threads: threads / workers, memory: alone.memory / workers / handful };
    let queue = Mutex::new(Some(tasks.enumerate()));
    let results =
        Mutex::new(InOrder { collect, next: 0, waiting: BTreeMap::new(), outcome: Ok(()) });
    let room = RwLock::new(());
    let work = || {
        let kept = equipment();
        while let Some(taken) = next_of(&queue, handful) {
            let shared = room.read();
            let tried = Vec::from_iter(taken.into_iter().map(|(number, mut task)| {
                (number, watch.check().and_then(|()| job(&kept, &mut task, share)), task)
            }));
            drop(shared);
            let mut results = lock(&results);
            for (number, mut result, mut task) in tried {
                if workers > 1 && matches!(result, Err(Error::Memory(_))) {
                    let _whole = room.write();
                    result = job(&equipment(), &mut task, Share { threads, ..alone });
                }
                if !results.add(number, result) {
                    *lock(&queue) = None;
                    break;
                }
            }
        }
    };
    on_threads(workers, &work, watch);
    results.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

/// Does `work` on so many new threads. This one only waits, so that it is always free to check the `watch`.
fn on_threads(workers: usize, work: &(dyn Fn() + Sync), watch: &Watch) {
    thread::scope(|scope| {
        let (working, finished) = mpsc::channel::<()>();
        let start = |_: &usize| {
            let working = working.clone();
            let worker = move || {
                work();
                drop(working);
            };
            thread::Builder::new().spawn_scoped(scope, worker).is_ok()
        };
        // The system may refuse threads.
        if (0..workers).take_while(start).count() == 0 {
            work();
        }
        drop(working);
        while finished.recv_timeout(POLL / 2) == Err(RecvTimeoutError::Timeout) {
            _ = watch.check();
        }
    });
}

/// Results that have come before their turn.
struct InOrder<R, C> {
    collect: C,
    next: usize,
    waiting: BTreeMap<usize, Result<R>>,
    outcome: Result<()>,
}

impl<R, C: FnMut(R) -> Result<()>> InOrder<R, C> {
    /// Takes the `result` of the task with this `number`, and says whether later tasks are still wanted.
    fn add(&mut self, number: usize, result: Result<R>) -> bool {
        let has_failed = result.is_err();
        self.waiting.insert(number, result);
        while self.outcome.is_ok()
            && let Some(result) = self.waiting.remove(&self.next)
        {
            self.outcome = result.and_then(&mut self.collect);
            self.next += 1;
        }
        self.outcome.is_ok() && !has_failed
    }
}

/// Up to `count` of the next tasks, if there are any.
fn next_of<I: Iterator>(queue: &Mutex<Option<I>>, count: usize) -> Option<Vec<I::Item>> {
    Some(Vec::from_iter(lock(queue).as_mut()?.take(count))).filter(|taken| !taken.is_empty())
}

/// A worker's panic is already on its way to the caller, so a poisoned lock needs no second one.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
