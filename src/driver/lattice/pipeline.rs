//! Shares the rows of a lattice among threads, as a pipeline of strips.
//!
//! A strip is a range of columns. It goes through the rows one group after another, and may begin a group
//! once the strip before it has finished that group. `bit_vectors` and `rows` both fill their tables so.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::driver::Context;
use crate::driver::context::lock;
use crate::error::Attempt;

/// Gets the number of a strip, and the numbers of the groups, each as soon as the strip may begin it.
type FillStrip<'a> = &'a (dyn Fn(usize, &mut StripGroups) -> Attempt<()> + Sync);

/// Calls `fill` for each of the `strips`, on several threads if the work is `shared`.
#[inline(never)]
pub(super) fn in_strips(
    context: &Context,
    shared: bool,
    [strips, groups]: [usize; 2],
    fill: FillStrip,
) -> Attempt<()> {
    let pipeline = shared.then(|| Pipeline {
        finished: Mutex::new(Some(vec![0; strips])),
        advanced: Condvar::new(),
    });
    // Strips begin in their order, so one that waits for another never keeps it from a thread.
    context.spread(shared, strips, &|strip| {
        fill(strip, &mut StripGroups { pipeline: pipeline.as_ref(), strip, begun: 0, groups })
    })
}

struct Pipeline {
    /// The groups that each strip has finished, or `None` once a strip has failed.
    finished: Mutex<Option<Vec<usize>>>,
    advanced: Condvar,
}

/// The groups of one strip. They end early if another strip fails, whose error is then that of the run.
pub(super) struct StripGroups<'a> {
    pipeline: Option<&'a Pipeline>,
    strip: usize,
    begun: usize,
    groups: usize,
}

impl Iterator for StripGroups<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let Self { strip, begun: group, groups, .. } = *self;
        if let Some(Pipeline { finished, advanced }) = self.pipeline {
            let mut finished = lock(finished);
            finished.as_mut()?[strip] = group;
            advanced.notify_all();
            let must_wait = |finished: &mut Option<Vec<usize>>| {
                group < groups
                    && strip > 0
                    && finished.as_ref().is_some_and(|own| own[strip - 1] <= group)
            };
            advanced
                .wait_while(finished, must_wait)
                .unwrap_or_else(PoisonError::into_inner)
                .as_ref()?;
        }
        self.begun += 1;
        (group < groups).then_some(group)
    }
}

impl Drop for StripGroups<'_> {
    /// A strip that fails or panics releases those that wait for it.
    fn drop(&mut self) {
        if let Some(pipeline) = self.pipeline.filter(|_| self.begun <= self.groups) {
            *lock(&pipeline.finished) = None;
            pipeline.advanced.notify_all();
        }
    }
}
