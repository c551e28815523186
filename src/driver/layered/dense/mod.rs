//! Any algebra over the whole space, backward, in rows of a row algebra.
//!
//! If every step is a block on a grid, the recorded operations run on the row kernels over the live
//! part of each layer. Otherwise the same pass has the plugin fill each row, a move or a
//! form at a time. Blocks that change few ranges go to a segment `tree` instead of any pass.
//!
//! `pass` and `band` decide what to fill when, and know neither the plugin nor the algebra. `rows`
//! is compiled for each row algebra, and `computed` for each pair of that and a plugin.

mod arithmetic;
mod band;
mod chart;
mod computed;
mod in_place;
mod jumps;
mod matrix;
mod part;
mod pass;
mod rows;
mod scan;
mod transfer;
mod tree;
mod window;

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;

use super::ops::{Analysis, Costs, LayerOps, Record, Rules};
use super::{Values, reach_from, sparse, within};
use crate::backend::{Backend, Storage};
use crate::driver::cone::Cone;
use crate::driver::plan::{self, Advice, DenseEstimate, Path, Reason};
use crate::driver::{Context, CostOf, Job, Keep};
use crate::error::{Error, Result};
use crate::kernel::{self, Bounds, Cells, CostRange, Family, Layout, Lift, WithRows};
use crate::merge::{Families, Merge};
use crate::space::{Private, Space};
use crate::transition::{Goal, Layered, finish_of};
use crate::weight::{Number, Numeric, Weight};
use jumps::BestJumps;
use pass::Report;
use rows::Swept;

/// A dense run that is ready to begin, for any row algebra.
#[derive(Clone)]
pub(super) struct Dense<'c> {
    rules: &'c dyn Rules,
    context: Arc<Context<'c>>,
    level: Level,
    kernels: bool,
    keep: Keep,
    layers: usize,
    reach: usize,
    family: Family,
    /// `None` if the steps are taken a move at a time.
    blocks: Option<Arc<Analysis>>,
    advice: Option<Advice>,
    /// Whether varying weights have to be read.
    reads_weights: bool,
    /// The span of each layer: on axis 0 for blocks, and otherwise all its indices.
    cone: Arc<Cone>,
    /// The states for each unit of a span, and the bytes that they take at least.
    slab: (f64, f64),
    /// Whether some steps land in their own layer, and whether any form makes dense storage the best.
    within: bool,
    pub is_structured: bool,
    /// Whether the run is in a segment tree, and whether that was asked for.
    tree: Option<bool>,
    best_jumps: Option<Arc<BestJumps>>,
}

/// What a dense run needs to know beside the plugin's rules.
struct Request<'a, 'c> {
    context: &'a Arc<Context<'c>>,
    storage: Option<Storage>,
    within: bool,
    kernels: bool,
    keep: Keep,
    layers: usize,
    reach: usize,
    family: Family,
    /// Whether the algebra is an optimum for another goal than the problem's own.
    foreign: bool,
    can_forbid: bool,
    value_bytes: usize,
    costs: Costs<'a>,
}

impl<'c> Dense<'c> {
    /// Fails if there is no space, or one of its layers does not fit the memory limit. Only a run that
    /// is told of steps `within` a layer takes them.
    pub fn new<P: Layered, M: Merge<P::Weight>>(
        problem: &'c P,
        job: &Job<'c, impl Backend<P::State>>,
        algebra: &M,
        within: bool,
    ) -> Result<Self> {
        let family = Family::of(algebra);
        let request = Request {
            context: &job.context,
            storage: job.backend.shipped(Private(())),
            within,
            kernels: job.kernels,
            keep: job.keep,
            layers: problem.layers(),
            reach: reach_from(problem, 0).max(1),
            family,
            foreign: matches!(family, Family::Optimum { goal, .. } if goal != P::GOAL),
            can_forbid: P::GOAL.can_forbid::<P::Weight>(),
            value_bytes: size_of::<M::Value>(),
            costs: &|record, layer| costs(algebra, record, layer),
        };
        Self::prepare(problem, request)
    }

    fn prepare(rules: &'c dyn Rules, request: Request<'_, 'c>) -> Result<Self> {
        let Request { context, keep, layers, reach, mut family, within, .. } = request;
        let [auto, tree] = [Storage::Auto, Storage::Tree].map(|own| request.storage == Some(own));
        let size = rules.size(0)?;
        context.memory.afford(if size == usize::MAX { size } else { 0 })?;
        let widest = size.max(rules.size(layers / 2)?).max(rules.size(layers)?);
        let (blocks, advice) = match !within
            && (tree || request.kernels && !(auto && plan::is_too_small_to_record(widest)))
        {
            true => match Analysis::new(rules, (layers, reach), request.costs, context)? {
                Ok(analysis) => (Some(Arc::new(analysis)), None),
                Err(advice) => (None, advice),
            },
            false => (None, None),
        };
        let (cone, reads_weights) = match &blocks {
            Some(blocks) => (
                blocks.live.clone(),
                blocks.has_varying && (!family.ignores_weights() || request.can_forbid),
            ),
            None => (whole_layers(rules, layers, context)?, true),
        };
        if blocks.is_none() && request.foreign {
            // The loops over single moves have the problem's own goal built in.
            family = Family::Other;
        }
        // A form that this sample misses is taken all the same, if the run turns out dense.
        let sample = [0, 1, layers / 2, layers.saturating_sub(1)];
        let is_structured = within
            || blocks.is_none()
                && widest > 16
                && sample.iter().any(|&layer| rules.is_structured(layer));
        let (level, context) = (kernel::level(request.kernels), context.clone());
        let mut dense = Self {
            rules,
            context,
            level,
            kernels: request.kernels,
            keep,
            layers,
            reach,
            family,
            blocks,
            advice,
            reads_weights,
            cone,
            slab: (1.0, request.value_bytes.min(4) as f64),
            within,
            is_structured,
            tree: None,
            best_jumps: (within && keep != Keep::Roots).then(Arc::default),
        };
        if dense.blocks.is_some() {
            let cells = dense.cells(CostRange::FREE, None);
            let (layout, bytes) = (dense.layout(cells)?, cells.bytes(request.value_bytes));
            dense.slab = (
                layout.extents[1..].iter().product::<usize>() as f64,
                layout.strides[0] as f64 * bytes,
            );
        }
        if tree && dense.blocks.as_ref().is_none_or(|blocks| blocks.changes.is_none()) {
            dense.advice = Some(Advice::ManyChanges);
        } else if tree || auto && dense.in_tree(&dense.estimate()).is_some() {
            dense.tree = Some(tree);
        }
        dense
            .context
            .memory
            .afford((dense.cone.longest as f64 * dense.slab.1.max(0.125)) as usize)?;
        Ok(dense)
    }

    pub fn estimate(&self) -> DenseEstimate {
        let (states, bytes) = self.slab;
        let kernel_bytes = self.blocks.as_ref().map(|_| bytes / states);
        let estimate =
            DenseEstimate::new(self.cone.total * states, self.cone.layers.end, kernel_bytes);
        self.tree.and_then(|_| self.in_tree(&estimate)).unwrap_or(estimate)
    }

    fn in_tree(&self, estimate: &DenseEstimate) -> Option<DenseEstimate> {
        let blocks = self.blocks.as_ref()?;
        estimate.in_tree(blocks.extents[0], blocks.changes?)
    }

    /// The states that the run would visit in `layer`.
    pub fn states(&self, layer: usize) -> f64 {
        self.cone.span(layer).len() as f64 * self.slab.0
    }

    pub fn solve<const CHART: bool, P: Layered, M: Merge<P::Weight> + Copy + 'c>(
        self,
        problem: &'c P,
        algebra: M,
    ) -> Result<Values<'c, P, M::Value>> {
        if let Some(asked) = self.tree {
            self.context.plan().choose(Storage::Tree, Reason::FewChanges);
            if asked {
                self.context.plan().storage = Storage::Tree;
            }
            let swept =
                tree::sweep(&self, &computed::finishes(problem, self.last_span())?, algebra)?;
            return chart::solved::<CHART, _, _>(problem, algebra, swept, &self);
        }
        let finishing = algebra.family(Finishing { dense: &self, problem });
        let mut swept = None;
        let strayed = self.widen(finishing, &mut |cells| {
            let done = cells.run(algebra, Sweeping { dense: &self, problem, cells })?;
            Ok(swept.insert(done).report())
        })?;
        // A step that leaves the space is an error only if its state can be reached.
        if strayed && self.within {
            return Err(within::met());
        } else if strayed {
            sparse::verify(problem, &self.context)?;
        }
        let swept = swept.expect("the last cells were wide enough");
        chart::solved::<CHART, _, _>(problem, algebra, swept, &self)
    }

    /// Sweeps in ever wider cells, until they turn out to be wide enough. Says whether a step strayed.
    fn widen(
        &self,
        finishing: CostRange,
        sweep: &mut dyn FnMut(Cells) -> Result<Report>,
    ) -> Result<bool> {
        let mut failed = None;
        loop {
            let cells = self.cells(finishing, failed);
            let path =
                if self.blocks.is_some() { Path::RowKernels(cells) } else { Path::DenseMoves };
            self.context.plan().follow(path, self.advice);
            match sweep(cells) {
                Err(Error::Overflow) if cells != Cells::Values => failed = Some(cells),
                Ok(Report { strayed, multiplied: true }) => {
                    self.context.plan().follow(Path::RowKernels(cells), None);
                    return Ok(strayed);
                }
                result => return result.map(|report| report.strayed),
            }
        }
    }

    /// The next cells to try, if finishing has these costs.
    fn cells(&self, finishing: CostRange, failed: Option<Cells>) -> Cells {
        let bounds = self.blocks.as_ref().map_or(Bounds::Moves, |blocks| Bounds::Paths {
            step: blocks.step.with(finishing.least).with(finishing.most),
            total: blocks.total.plus(finishing),
        });
        self.family.cells(bounds, !self.reads_weights, failed)
    }

    fn layout(&self, cells: Cells) -> Result<Layout> {
        let indices = [self.cone.longest];
        let extents = self.blocks.as_ref().map_or(&indices[..], |blocks| &blocks.extents);
        let layout = Layout::new(extents, cells.lanes().unwrap_or(1));
        layout.ok_or_else(|| self.context.memory.refusal(usize::MAX))
    }

    /// The indices of the last layer that hold the states of `span`, on the row kernels.
    fn last_indices(&self, span: Range<usize>) -> Range<usize> {
        let extents = self.rules.extents(self.layers);
        let slab: usize = extents[1..].iter().product();
        let swaps_first = extents.len() > 1 && self.swapped() == 0 && !span.is_empty();
        if swaps_first { 0..extents[0] * slab } else { span.start * slab..span.end * slab }
    }

    /// The live part of the last layer.
    fn last_span(&self) -> Range<usize> {
        self.cone.span(self.layers)
    }

    /// The axis of the plugin's along which the rows run.
    fn swapped(&self) -> usize {
        self.blocks.as_ref().map_or(0, |blocks| blocks.record.ops.swapped)
    }
}

/// Whether a segment tree can take all steps of a problem with so many layers and this reach.
pub(super) fn suits_a_tree(rules: &dyn Rules, shape: (usize, usize), context: &Context) -> bool {
    let analysis = || Analysis::new(rules, shape, &|_, _| CostRange::FREE, context);
    rules.size(0).is_ok_and(|size| size < usize::MAX)
        && analysis().is_ok_and(|analysis| analysis.is_ok_and(|blocks| blocks.changes.is_some()))
}

/// The range of the costs of a recorded layer and of 0.
fn costs<W: Weight>(algebra: &impl Merge<W>, record: &Record, layer: &LayerOps) -> CostRange {
    let weights = record.weights::<W>(layer).as_flattened();
    weights.iter().fold(CostRange::FREE, |costs, &weight| costs.with(Family::cost(algebra, weight)))
}

/// Every index of every layer.
fn whole_layers(rules: &dyn Rules, layers: usize, context: &Context) -> Result<Arc<Cone>> {
    let (mut cone, mut pace) = (Cone::new(0, context.memory.open()), context.pace());
    for layer in 0..=layers {
        let size = rules.size(layer)?;
        context.memory.afford(size)?;
        cone.push(0..size)?;
        pace.work(1)?;
    }
    Ok(Arc::new(cone))
}

/// Finds the range of the costs of finishing and of 0, where the choice of cells depends on it.
struct Finishing<'a, 'c, P> {
    dense: &'a Dense<'c>,
    problem: &'a P,
}

impl<P: Layered<Weight: Number>> Finishing<'_, '_, P> {
    fn costs(self, goal: Goal) -> CostRange {
        let (Self { dense, problem }, mut costs) = (self, CostRange::FREE);
        if goal != Goal::Any
            && dense.blocks.is_some()
            && let Some(space) = problem.space(dense.layers)
        {
            space.for_each(dense.last_indices(dense.last_span()), |state| {
                let Some(weight) = finish_of(problem, state) else { return };
                let cost = if goal == Goal::Max { -weight.real() } else { weight.real() };
                if !(costs.least..=costs.most).contains(&cost) {
                    costs = costs.with(cost);
                }
            });
        }
        costs
    }
}

impl<P: Layered, V> Families<P::Weight, V> for Finishing<'_, '_, P> {
    type Output = CostRange;

    fn optimum(self, goal: Goal, _: fn(CostOf<P>) -> V) -> CostRange
    where
        P::Weight: Number,
    {
        self.costs(goal)
    }
    fn other(self) -> CostRange {
        CostRange::FREE
    }
}

/// The one place where a plugin meets a row algebra.
struct Sweeping<'a, 'c, P> {
    dense: &'a Dense<'c>,
    problem: &'c P,
    cells: Cells,
}

impl<'c, P: Layered, V: 'static> WithRows<'c, P::Weight, V> for Sweeping<'_, 'c, P> {
    type Output = Result<Box<dyn Swept<V> + 'c>>;

    fn run<A: Lift<P::Weight> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        rows::sweep(self.dense, self.problem, algebra, self.cells, value)
    }
}
