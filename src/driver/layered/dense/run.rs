//! Plans a dense run: it records the blocks if they are all the steps, finds the part of each layer
//! that has to be filled, and estimates the time. The layered driver calls [`DenseRun::new`] before
//! it chooses its storage, and `DenseRun::solve`, in `mod.rs`, if it chooses this run.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;
use smallvec::SmallVec;

use super::best_jumps::BestJumps;
use super::convolution::offset_of;
use super::part::LayerSides;
use crate::backend::Storage;
use crate::driver::cone::Cone;
use crate::driver::layered::ops::{
    Analysis, AnalysisInput, LayerOps, Recording, extents, recorder,
};
use crate::driver::plan::{self, Advice, DenseEstimate};
use crate::driver::{Context, Job, Keep};
use crate::error::{Error, Result};
use crate::kernel::{self, Bounds, Cells, CostRange, Family, Layout};
use crate::rules::{LayerSpaces, LayeredRules};
use crate::transition::{BlockForm, BlockWeights, Form, WITHIN};
use crate::weight::{Goal, Objective, Weight};

/// The plan of a dense run, which holds for any row algebra.
#[derive(Clone)]
pub(in crate::driver) struct DenseRun<'c> {
    pub(super) spaces: &'c dyn LayerSpaces,
    pub(super) context: Arc<Context<'c>>,
    /// The instruction set of the kernels.
    pub(super) level: Level,
    pub(super) keep: Keep,
    pub(super) objective: Objective,
    pub(super) layers: usize,
    /// The most layers that a step advances, which is at least 1.
    pub(super) reach: usize,
    pub(super) family: Family,
    /// The recorded blocks and what follows from them, if they are all the steps.
    pub(super) analysis: Option<Arc<Analysis<'c>>>,
    /// Why the run misses a faster path, if the plugin could change that.
    pub(super) advice: Option<Advice>,
    /// A layer whose calls of `each`, if it has any, may keep the run off the row kernels.
    pub(super) layer_of_each: Option<usize>,
    /// Whether the pass has to ask the plugin for weights that the record does not hold.
    pub(super) reads_weights: bool,
    /// The span of each layer that is filled. For recorded blocks it is a range of coordinates on
    /// axis 0, and otherwise it is all the layer's indices.
    pub(super) cone: Arc<Cone>,
    row_cost: RowCost,
    /// Whether the run takes steps that land in their own layer.
    pub(super) within: bool,
    /// Whether some form makes dense storage the best.
    pub is_structured: bool,
    /// Whether the blocks were not recorded because they are quicker as the plugin states them.
    is_direct: bool,
    /// Whether a segment tree takes the place of the pass.
    pub(super) is_tree: bool,
    /// The best jumps within each layer. If a chart is kept, it is `Some` whenever steps land in their own
    /// layers, even if none of them is a jump.
    pub(super) best_jumps: Option<Arc<BestJumps>>,
}

/// The states in one unit of a layer's span, and the bytes that they take in the narrowest cells.
#[derive(Clone, Copy)]
struct RowCost {
    states: f64,
    least_bytes: f64,
}

impl<'c> DenseRun<'c> {
    /// Plans a run in an algebra of this `family`, whose values take `value_bytes`. Unless `within`
    /// is set, a step that lands in its own layer will halt the run. Fails if the problem has no
    /// space, or if one layer does not fit the memory limit.
    #[inline(never)]
    pub fn new<W: Weight>(
        rules: &'c dyn LayeredRules<W>,
        job: &Job<'c>,
        family: Family,
        value_bytes: usize,
        within: bool,
    ) -> Result<Self> {
        let context = &job.context;
        let layers = rules.layers();
        let objective = rules.objective();
        let wants_tree = job.store.storage() == Some(Storage::Tree);
        let size = |layer| rules.size(layer).ok_or(Error::NoSpace);
        let first = size(0)?;
        if first == usize::MAX {
            context.memory.afford(first)?;
        }
        let widest = first.max(size(layers / 2)?).max(size(layers)?);
        let is_small = job.is_auto() && plan::is_too_small_to_record(widest);
        let may_record = context.options.kernels && !is_small;
        let is_direct = may_record && !wants_tree && is_quicker_unrecorded(rules, widest);
        let recording = match !within && (wants_tree || may_record && !is_direct) {
            true => analyse(rules, family, context)?,
            false => Recording::Declined(None),
        };
        let layer_of_each = match recording {
            Recording::Each { layer } => Some(layer),
            _ => (is_small && context.options.kernels && layers > 0).then_some(layers / 2),
        };
        let (analysis, advice) = match recording {
            Recording::Each { .. } => (None, None),
            Recording::Complete(analysis) => (Some(Arc::new(analysis)), None),
            Recording::Declined(advice) => (None, advice),
        };
        let reads_weights = analysis.as_ref().is_none_or(|analysis| {
            analysis.has_varying && (!family.ignores_weights() || objective.can_forbid())
        });
        let cone = match &analysis {
            Some(analysis) => analysis.live.clone(),
            None => whole_layers(rules, context)?,
        };
        let bare = Self::unrecorded(rules, context.clone(), family, cone, within);
        let mut dense = Self {
            keep: job.keep,
            family: if analysis.is_some() { family } else { bare.family },
            analysis,
            advice,
            layer_of_each,
            reads_weights,
            row_cost: RowCost { states: 1.0, least_bytes: value_bytes.min(4) as f64 },
            is_direct,
            best_jumps: (within && job.keep != Keep::Roots).then(Arc::default),
            ..bare
        };
        if dense.analysis.is_none()
            && widest > 16
            && !(is_small && dense.estimate().beats_any_sparse_run())
        {
            // A form that this sample misses is taken all the same, if the run turns out dense.
            let sample = [0, 1, layers / 2, layers.saturating_sub(1)];
            dense.is_structured |=
                sample.iter().any(|&layer| layer < layers && is_structured(rules, layer));
        }
        dense.choose_rows_or_tree(job, value_bytes)
    }

    /// A run over the indices in `cone`, which takes each form as the plugin states it.
    pub(super) fn unrecorded<W>(
        rules: &'c dyn LayeredRules<W>,
        context: Arc<Context<'c>>,
        family: Family,
        cone: Arc<Cone>,
        within: bool,
    ) -> Self {
        let objective = rules.objective();
        // The loop over `each`, and a declared law, have the problem's own goal built in.
        let is_other_goal = matches!(family, Family::Optimum(own) if own != objective);
        Self {
            spaces: rules,
            level: kernel::level(context.options.kernels),
            context,
            keep: Keep::Roots,
            objective,
            layers: rules.layers(),
            reach: rules.reach_from(0).max(1),
            family: if is_other_goal { Family::Other } else { family },
            cone,
            analysis: None,
            advice: None,
            layer_of_each: None,
            reads_weights: true,
            row_cost: RowCost { states: 1.0, least_bytes: 4.0 },
            within,
            is_structured: within,
            is_direct: false,
            is_tree: false,
            best_jumps: None,
        }
    }

    /// Chooses between rows and a tree, and fails if one row would not fit the memory limit.
    fn choose_rows_or_tree(mut self, job: &Job, value_bytes: usize) -> Result<Self> {
        if self.analysis.is_some() {
            let cells = self.family.cells(self.bounds(CostRange::FREE), !self.reads_weights, None);
            let layout = self.layout(cells)?;
            self.row_cost = RowCost {
                states: layout.extents[1..].iter().product::<usize>() as f64,
                least_bytes: layout.strides[0] as f64 * cells.bytes(value_bytes),
            };
        }
        if job.store.storage() == Some(Storage::Tree) {
            self.is_tree =
                self.analysis.as_ref().is_some_and(|analysis| analysis.changes.is_some());
            self.advice = if self.is_tree { None } else { Some(Advice::ManyChanges) };
        } else if job.is_auto() && self.analysis.is_some() {
            self.is_tree = self.in_tree(&self.estimate()).is_some();
        }
        let bytes = self.cone.longest as f64 * self.row_cost.least_bytes.max(0.125);
        self.context.memory.afford(bytes as usize).map(|()| self)
    }

    /// Whether the steps are known to be blocks that run as operations on rows.
    pub(super) fn has_row_kernels(&self) -> bool {
        self.analysis.is_some() || self.is_direct
    }

    pub fn estimate(&self) -> DenseEstimate {
        let RowCost { states, least_bytes } = self.row_cost;
        let kernel_bytes = self.has_row_kernels().then(|| least_bytes / states);
        let in_rows =
            DenseEstimate::new(self.cone.total * states, self.cone.layers.end, kernel_bytes);
        self.in_tree(&in_rows).filter(|_| self.is_tree).unwrap_or(in_rows)
    }

    /// The estimate for a segment tree, if one can take the blocks and is quicker than `in_rows`.
    fn in_tree(&self, in_rows: &DenseEstimate) -> Option<DenseEstimate> {
        let analysis = self.analysis.as_ref()?;
        in_rows.in_tree(analysis.extents[0], analysis.changes?)
    }

    /// The states that the run would visit in `layer`.
    pub fn states(&self, layer: usize) -> f64 {
        self.cone.span(layer).len() as f64 * self.row_cost.states
    }

    /// What is known of the costs of all solutions, if the costs of finishing are in this range.
    pub(super) fn bounds(&self, finishing: CostRange) -> Bounds {
        self.analysis.as_ref().map_or(Bounds::Moves, |analysis| Bounds::Paths {
            step: analysis.step.with(finishing.least).with(finishing.most),
            total: analysis.total.plus(finishing),
        })
    }

    /// A range that holds 0 and every cost of finishing. The plugin is asked only if the choice of
    /// cells depends on it.
    pub(super) fn finishing_costs(&self) -> CostRange {
        let (Family::Optimum(objective), Some(_)) = (self.family, &self.analysis) else {
            return CostRange::FREE;
        };
        match self.spaces.finishing_range(self.indices(self.layers, self.last_span())) {
            [least, most] if objective.goal == Goal::Max => {
                CostRange { least: -most, most: -least }
            }
            [least, most] => CostRange { least, most },
        }
    }

    pub(super) fn layout(&self, cells: Cells) -> Result<Layout> {
        let indices = [self.cone.longest];
        let extents = self.analysis.as_ref().map_or(&indices[..], |analysis| &analysis.extents);
        let layout = Layout::new(extents, cells.lanes().unwrap_or(1));
        layout.ok_or_else(|| self.context.memory.refusal(usize::MAX))
    }

    /// A range of the indices of `layer` that holds all states of `span`.
    pub(super) fn indices(&self, layer: usize, span: Range<usize>) -> Range<usize> {
        if self.analysis.is_none() {
            return span;
        }
        let extents = extents(self.spaces, layer);
        let slab: usize = extents[1..].iter().product();
        let swaps_first = extents.len() > 1 && self.swapped() == 0 && !span.is_empty();
        if swaps_first { 0..extents[0] * slab } else { span.start * slab..span.end * slab }
    }

    /// The live part of the last layer.
    pub(super) fn last_span(&self) -> Range<usize> {
        self.cone.span(self.layers)
    }

    /// The plugin's axis along which the rows run. It changes places with the last axis.
    pub(super) fn swapped(&self) -> usize {
        self.analysis.as_ref().map_or(0, |analysis| analysis.record.swapped)
    }
}

/// Records the blocks of `rules`, or says why they are not all its steps.
fn analyse<'c, W: Weight>(
    rules: &'c dyn LayeredRules<W>,
    family: Family,
    context: &Context,
) -> Result<Recording<'c>> {
    let costs = &|layer: &LayerOps| {
        let weights = layer.weights::<W>().as_flattened().iter();
        weights.fold(CostRange::FREE, |costs, &weight| costs.with(family.cost(weight)))
    };
    let starts = &start_indices(rules)?;
    let recorder = &recorder(rules);
    Analysis::record(AnalysisInput { spaces: rules, recorder, starts, costs }, context)
}

/// The index of each start in the space of layer 0. Fails if one has none.
#[inline(never)]
fn start_indices<W>(rules: &dyn LayeredRules<W>) -> Result<SmallVec<[usize; 2]>> {
    let mut indices = Ok(SmallVec::new());
    rules.starts(&mut |_, state| match (&mut indices, rules.index(0, state)) {
        (Ok(indices), Some(index)) => indices.push(index),
        (Ok(_), None) => indices = Err(Error::outside(&(0, state))),
        (Err(_), _) => {}
    });
    indices
}

/// Whether the middle layer has only blocks, which are mostly the terms of a convolution and enough of
/// them, or of which some vary over a short range. No layer has more states than the `widest`.
fn is_quicker_unrecorded<W>(rules: &dyn LayeredRules<W>, widest: usize) -> bool {
    let layer = rules.layers() / 2;
    if layer == rules.layers() || widest > plan::LONGEST_CONVOLVED {
        return false;
    }
    let (mut terms, mut constant, mut varying, mut others) = (0, 0, 0, 0);
    let spaces = LayerSides::of(rules, layer);
    rules.forms(layer, &mut |form| match form {
        Form::Block(block) if offset_of(block, &spaces).is_some() => terms += 1,
        Form::Block(BlockForm { weights: BlockWeights::Constant(_), .. }) => constant += 1,
        Form::Block(_) => varying += 1,
        _ => others += 1,
    });
    let is_short = widest <= plan::SHORT_LAYER && spaces.own.len() == 1 && rules.reach() == 1;
    others == 0
        && if varying > 0 { is_short } else { plan::pays_to_convolve(terms) && constant <= terms }
}

/// Whether `layer` has a window, jumps, or a step within it.
fn is_structured<W>(rules: &dyn LayeredRules<W>, layer: usize) -> bool {
    let mut is_structured = false;
    rules.forms(layer, &mut |form| {
        is_structured |= match form {
            Form::Block(block) => block.leap == Some(WITHIN),
            form => matches!(form, Form::Window(_) | Form::Jumps(..)),
        }
    });
    is_structured
}

/// Whether a segment tree can take all the steps of a problem.
#[inline(never)]
pub(crate) fn suits_a_tree<W: Weight>(rules: &dyn LayeredRules<W>, context: &Context) -> bool {
    let analysis = || analyse(rules, Family::Other, context);
    rules.size(0).is_some_and(|size| size < usize::MAX)
        && matches!(analysis(), Ok(Recording::Complete(analysis)) if analysis.changes.is_some())
}

/// Makes the cone that has every index of every layer.
fn whole_layers(spaces: &dyn LayerSpaces, context: &Context) -> Result<Arc<Cone>> {
    let mut cone = Cone::new(0, context.memory.open());
    let mut pace = context.pace();
    for layer in 0..=spaces.layers() {
        let size = spaces.size(layer).ok_or(Error::NoSpace)?;
        if size > cone.longest {
            context.memory.afford(size)?;
        }
        cone.push(0..size)?;
        pace.work(1)?;
    }
    Ok(Arc::new(cone))
}
