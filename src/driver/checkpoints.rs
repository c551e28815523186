//! Runs the loop of a backward pass, and decides which of its layers stay in memory and how the
//! others are recomputed. The dense, sparse and lattice passes each implement [`Sweep`], and call
//! [`Checkpoints::sweep_all`].
//!
//! For the value alone, only the layers that the next one reads are kept. For a chart, all are
//! kept if they fit. Otherwise evenly spaced checkpoints are, and the layers ahead of a walk are
//! recomputed from the next checkpoint in the same way, as deeply as memory demands. The spacing is
//! planned from the size of the cells, and doubles if what their values own outgrows the plan.

use std::ops::Range;
use std::sync::Arc;

use super::cone::Cone;
use crate::driver::{Context, Keep};
use crate::error::{Attempt, Halt, Result};

/// If a walk recomputes only a narrow cone, more memory than this costs more in page faults than it
/// saves.
const AMPLE: usize = 32 << 20;
/// This many layers may go without a checkpoint, in time quadratic in their number.
const SHORT: usize = 64;

/// A backward pass: it computes and holds rows of values, each made from those of later layers.
pub(super) trait Sweep {
    /// The part of each of `layers` that is needed for the value of one state, which has the index
    /// `origin` in the first of them. Without an `origin`, it is the part that the starts need.
    fn cone(&self, layers: Range<usize>, origin: Option<usize>) -> Result<Arc<Cone>>;

    /// Whether a state's cone is narrower than its layers.
    fn is_local(&self) -> bool;

    /// The memory of a row over a span of this length, less what its values own.
    fn bytes(&self, length: usize) -> usize;

    /// Computes the last of `layers`, and as many before it as suits the pass, and returns the
    /// earliest one that it did. It then holds each of those rows that an earlier layer can read.
    fn fill_band(&mut self, layers: Range<usize>, cone: &Cone) -> Attempt<usize>;

    /// The rows that it holds, the latest layer first.
    fn held(&self) -> &[Held];

    /// Drops the rows before the layer `end` that are not wanted.
    fn retain(&mut self, end: usize, wanted: &dyn Fn(usize) -> bool);
}

/// What is known of a stored row.
pub(super) struct Held {
    pub layer: usize,
    pub span: Range<usize>,
    /// The memory of this row and of all later ones.
    bytes: usize,
}

/// The rows of a sweep: a stack, with the earliest layer on top.
pub(super) struct Rows<R> {
    pub held: Vec<Held>,
    rows: Vec<R>,
}

impl<R> Rows<R> {
    /// Bytes of bookkeeping for each stored layer, which the row's own account must be charged.
    pub const ENTRY: usize = 3 * (size_of::<Held>() + size_of::<R>()) / 2;

    pub fn new() -> Self {
        Self { held: Vec::new(), rows: Vec::new() }
    }

    #[inline]
    pub fn get(&self, layer: usize) -> Option<&R> {
        find(&self.held, layer).map(|place| &self.rows[place])
    }

    /// The rows before the layer `end`.
    pub fn before(&mut self, end: usize) -> impl Iterator<Item = (&Held, &mut R)> {
        let rows = self.held.iter().zip(&mut self.rows).rev();
        rows.take_while(move |(held, _)| held.layer < end)
    }

    /// A row, and its span.
    #[inline]
    pub fn entry(&self, layer: usize) -> Option<(&Range<usize>, &R)> {
        find(&self.held, layer).map(|place| (&self.held[place].span, &self.rows[place]))
    }

    /// Adds a row that takes `bytes`, and whose layer is before all others.
    pub fn push(&mut self, layer: usize, span: Range<usize>, bytes: usize, row: R) {
        let bytes = bytes + self.held.last().map_or(0, |later| later.bytes);
        self.held.push(Held { layer, span, bytes });
        self.rows.push(row);
    }

    /// [`Sweep::retain`]. It returns one of the dropped rows, whose memory can serve again.
    pub fn retain(&mut self, end: usize, wanted: &dyn Fn(usize) -> bool) -> Option<R> {
        let mut kept = self.held.partition_point(|held| held.layer >= end);
        let mut before = self.held[..kept].last().map_or(0, |held| held.bytes);
        let mut freed = 0;
        let first = kept;
        for place in first..self.held.len() {
            let own = self.held[place].bytes - before;
            before += own;
            if wanted(self.held[place].layer) {
                self.held[place].bytes -= freed;
                self.held.swap(kept, place);
                self.rows.swap(kept, place);
                kept += 1;
            } else {
                freed += own;
            }
        }
        self.held.truncate(kept);
        self.rows.truncate(kept + 1);
        if self.rows.len() > kept { self.rows.pop() } else { None }
    }
}

/// The place of `layer` among the `held` rows.
#[inline]
fn find(held: &[Held], layer: usize) -> Option<usize> {
    // The layers on top of the stack tend to be consecutive.
    let guess = (held.len() + held.last()?.layer).wrapping_sub(layer).wrapping_sub(1);
    match held.get(guess) {
        Some(row) if row.layer == layer => Some(guess),
        _ => held.binary_search_by(|row| layer.cmp(&row.layer)).ok(),
    }
}

/// Runs a sweep, and keeps the rows that a query will need within reach.
pub(super) struct Checkpoints<'c> {
    context: Arc<Context<'c>>,
    /// One past the last layer.
    end: usize,
    reach: usize,
    /// Whether every row is held.
    complete: bool,
}

/// How far apart the checkpoints of some layers are.
struct Spacing {
    /// The memory that the checkpoints and the rows in use may take.
    allowance: usize,
    /// The distance between two checkpoints. A stride of 1 keeps every layer.
    stride: usize,
}

impl<'c> Checkpoints<'c> {
    /// Sweeps all of `cone`, which starts in layer 0, by calling [`Sweep::fill_band`] from the last layer to the
    /// first. It keeps the rows that `keep` asks for.
    pub fn sweep_all(
        sweep: &mut dyn Sweep,
        cone: &Cone,
        context: Arc<Context<'c>>,
        reach: usize,
        keep: Keep,
    ) -> Attempt<Self> {
        let mut this = Self { context, end: cone.layers.end, reach: reach.max(1), complete: false };
        this.complete = this.descend(sweep, cone, cone.layers.clone(), keep)? == 1;
        if keep != Keep::Roots {
            this.context.plan().checkpoints = !this.complete;
        }
        Ok(this)
    }

    /// Makes the sweep hold the rows that the layer before `first` reads. Given the index `origin`
    /// of a state in that layer, it need only hold the parts that this state reads.
    pub fn focus(&self, sweep: &mut dyn Sweep, first: usize, origin: Option<usize>) -> Result<()> {
        if self.complete || first >= self.end {
            return Ok(());
        }
        match self.recompute(sweep, first, origin) {
            // Rows pile up if ever earlier layers are asked for.
            Err(error) if error.is_memory() && origin.is_none() => {
                sweep.retain(usize::MAX, &|_| false);
                self.recompute(sweep, first, origin)
            }
            result => result,
        }
    }

    fn recompute(&self, sweep: &mut dyn Sweep, first: usize, origin: Option<usize>) -> Result<()> {
        // Find the nearest window of rows that serves the state, dropping all before it.
        loop {
            let start = sweep.held().last().map_or(self.end, |held| held.layer);
            let mut window = start..self.end.min(start + self.reach);
            if start >= first {
                let cone = sweep.cone(first.saturating_sub(1)..window.end, origin)?;
                let covers = |layer| {
                    let held = sweep.held();
                    let wanted = cone.span(layer);
                    find(held, layer).map(|place| &held[place].span).is_some_and(|span| {
                        wanted.is_empty() || span.start <= wanted.start && wanted.end <= span.end
                    })
                };
                if window.all(covers) {
                    let done = self.descend(sweep, &cone, first..start, Keep::Walk);
                    return done.map(drop).map_err(Halt::into_error);
                }
            }
            sweep.retain(start + 1, &|_| false);
        }
    }

    /// Spaces the checkpoints of `layers` as closely as the memory allows.
    fn plan(&self, sweep: &dyn Sweep, cone: &Cone, layers: &Range<usize>, keep: Keep) -> Spacing {
        // Half of the spare memory is left for recomputing, and for the query.
        let working = self.working_bytes(sweep, cone);
        let mut allowance = self.context.memory.available().saturating_sub(working) / 2;
        if sweep.is_local() && keep == Keep::Walk {
            allowance = allowance.min(AMPLE.max(working.saturating_mul(8)));
        }
        let bytes = |layer| sweep.bytes(cone.span(layer).len());
        let kept = |stride: usize| {
            let checkpoints = layers.clone().step_by(stride).skip(1);
            let rows =
                checkpoints.flat_map(|first| first..layers.end.min(first + self.reach.min(stride)));
            rows.map(bytes).fold(0, usize::saturating_add)
        };
        let mut stride = kept(1).div_ceil(allowance.max(1)).max(1);
        while stride < layers.len() && kept(stride) > allowance {
            stride += stride.div_ceil(8);
        }
        if self.context.options.checkpoints {
            stride = stride.max(self.reach + layers.len().isqrt());
        }
        Spacing { allowance: allowance.saturating_add(working), stride }
    }

    /// The memory of the row that is being filled, and of those that it reads.
    fn working_bytes(&self, sweep: &dyn Sweep, cone: &Cone) -> usize {
        sweep.bytes(cone.longest).saturating_mul(self.reach + 1)
    }

    /// Computes `layers` from the rows after them. It keeps the first `reach` rows, and as many at
    /// each checkpoint, and returns the distance between two checkpoints.
    fn descend(
        &self,
        sweep: &mut dyn Sweep,
        cone: &Cone,
        layers: Range<usize>,
        keep: Keep,
    ) -> Attempt<usize> {
        let context = &*self.context;
        let reach = self.reach;
        let Spacing { allowance, mut stride } = match keep {
            Keep::Roots => Spacing { allowance: usize::MAX, stride: usize::MAX },
            _ => self.plan(sweep, cone, &layers, keep),
        };
        let bytes = |sweep: &dyn Sweep| sweep.held().last().map_or(0, |held| held.bytes);
        let before = bytes(sweep);
        let mut top = layers.end;
        let mut pace = context.pace();
        let mut done = 0;
        while top > layers.start {
            let checkpoint = top - 1 - (top - 1 - layers.start) % stride;
            let lowest = sweep.fill_band(checkpoint..top, cone)?;
            let mut unread = layers.end.min(top + reach);
            loop {
                let wanted =
                    |layer| layer < lowest + reach || (layer - layers.start) % stride < reach;
                sweep.retain(unread, &wanted);
                if bytes(sweep) - before <= allowance || stride >= layers.len() {
                    break;
                }
                stride *= 2;
                unread = layers.end;
            }
            if keep != Keep::Roots && stride >= layers.len() && layers.len() > SHORT {
                let working = self.working_bytes(sweep, cone);
                context.memory.afford(working.max(bytes(sweep) - before).saturating_mul(2))?;
            }
            if lowest > layers.start {
                done += (lowest..top).map(|layer| cone.span(layer).len()).sum::<usize>();
                context.reached(done, cone.total as usize);
            }
            pace.work(16)?;
            top = lowest;
        }
        Ok(stride)
    }
}
