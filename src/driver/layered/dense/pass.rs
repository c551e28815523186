//! The backward pass of a dense run, which decides which part of which layer is filled when.
//!
//! `sweep` calls [`DensePass::run`], which hands the loop over the layers to [`Checkpoints`]. That
//! calls back `fill_band` for a [`Band`] of several layers at a time. From there, `fill_tiles` cuts
//! the band into tiles that fit the cache, `fill_tile` goes through the layers of one tile, and
//! `fill_row` gives one layer of it to the kernel, through [`RowOps`].

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::band::Band;
use super::chart::Findings;
use super::programs::ProgramCache;
use super::row::{Row, RowOps};
use super::run::DenseRun;
use super::{in_place, last_layer};
use crate::backend::{PerAxis, coordinates};
use crate::driver::Keep;
use crate::driver::checkpoints::{Checkpoints, Held, Rows, Sweep};
use crate::driver::cone::{Cone, extend_range};
use crate::driver::context::lock;
use crate::driver::layered::ops::{LayerOps, OpRecord, extents};
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Cells, Layout, Scale};

/// The bytes of a tile's row on the kernels, so that the few in use fit the second-level cache.
const TILE: usize = 128 << 10;
/// The bytes of a band on the kernels that make it worth sharing among threads.
const SHARED_FROM: usize = 8 << 20;
/// The states that make one task for a thread, if each takes a call or an allocation.
const TASK: usize = 1 << 14;
/// The bytes of a row that stay in the first-level cache from one use to the next.
const CHUNK: usize = 8 << 10;

pub(super) struct DensePass<'c> {
    dense: DenseRun<'c>,
    row_ops: Box<dyn RowOps + 'c>,
    cell: CellSize,
    /// The most layers from one settled row to the next, if the cells need settling.
    period: Option<usize>,
    /// If rows have scales, the binary exponent of those that are being read and filled.
    scale: Option<i64>,
    layout: Layout,
    /// The blocks of the layers that are being filled. It is `None` if the analysis had room to
    /// keep those of all layers, or if there is no analysis.
    record: Option<OpRecord>,
    /// The finished rows that are still held.
    rows: Rows<Row>,
    /// A dropped row, whose memory can serve again.
    spare: Option<Row>,
    workspaces: Mutex<Vec<Workspace>>,
    strayed: AtomicBool,
}

/// What the pass knows of the type of its cells.
#[derive(Clone, Copy)]
pub(super) struct CellSize {
    /// The bits that one position takes.
    pub bits: usize,
    /// Whether a value can own memory.
    pub owns: bool,
}

/// The memory that a thread reuses from one tile to the next.
#[derive(Default)]
struct Workspace {
    /// The rows that the tile has filled last, the most recent first.
    ring: VecDeque<Row>,
    programs: ProgramCache,
}

/// The rows of a band's first layers, which earlier layers will read.
type Outputs = SmallVec<[Row; 2]>;

impl<'c> DensePass<'c> {
    /// Fills every layer, and keeps those that the run asks for.
    pub fn run(
        dense: &DenseRun<'c>,
        row_ops: Box<dyn RowOps + 'c>,
        cells: Cells,
        cell: CellSize,
    ) -> Attempt<(Self, Checkpoints<'c>)> {
        let DenseRun { context, analysis, cone, .. } = dense;
        let partial = analysis
            .as_ref()
            .map(|analysis| &analysis.record)
            .filter(|record| record.layers.start > 0);
        let mut pass = Self {
            dense: dense.clone(),
            row_ops,
            cell,
            period: cells.period(),
            scale: (cells == Cells::Reals).then_some(0),
            layout: dense.layout(cells)?,
            record: partial.map(|record| {
                OpRecord::new(record.dimensions, record.swapped, context.memory.open())
            }),
            rows: Rows::new(),
            spare: None,
            workspaces: Mutex::default(),
            strayed: analysis.as_ref().is_some_and(|analysis| analysis.may_stray).into(),
        };
        // This is the whole pass: it calls `fill_band` until layer 0 is filled.
        let checkpoints = Checkpoints::sweep_all(
            &mut pass,
            cone,
            context.clone(),
            dense.reach + usize::from(dense.within),
            dense.keep,
        )?;
        pass.spare = None;
        Ok((pass, checkpoints))
    }

    pub fn findings(&self) -> Findings {
        Findings { strayed: self.strayed.load(Relaxed), multiplied: self.row_ops.has_multiplied() }
    }

    /// The row and the position of a state, if it is held.
    pub fn find(&self, layer: usize, index: usize) -> Option<(&Row, usize)> {
        let (span, row) = self.rows.entry(layer)?;
        let point = self.point(layer, index);
        span.contains(&point[0]).then(|| (row, self.layout.position(point)))
    }
}

impl Sweep for DensePass<'_> {
    fn fill_band(&mut self, layers: Range<usize>, cone: &Cone) -> Attempt<usize> {
        if let (Some(record), Some(analysis)) = (&mut self.record, &self.dense.analysis) {
            record.cover(&analysis.recorder, layers.start..layers.end.min(self.dense.layers))?;
        }
        self.align_scales(layers.end)?;
        let band = self.plan_band(layers.clone(), cone);
        // A row that outgrows the cache and gains little from a band is better updated in place.
        if band.layers.len() < 4
            && cone.span(layers.end - 1).len() > 2 * self.span_length(TILE)
            && (!band.is_shared || self.dense.context.threads() < 4)
            && let Some(first) = self.update_in_place(layers, cone)?
        {
            return Ok(first);
        }
        let mut spare = self.spare.take();
        let mut outputs = Outputs::new();
        for span in band.layers.clone().take(self.dense.reach).map(|layer| cone.span(layer)) {
            let most = self.layout.positions(&span).len() / 4 * 5 + 4 * self.margin();
            outputs.push(self.new_row(&span, spare.take(), 0, most)?);
        }
        let first = band.layers.start;
        let mut outputs = self.fill_tiles(&band, outputs)?;
        self.dense.context.count(band.work * self.layout.extents[1..].iter().product::<usize>());
        while let Some(mut row) = outputs.pop() {
            let layer = first + outputs.len();
            let span = cone.span(layer);
            if self.scale.is_some() {
                self.row_ops.measure(&mut row, self.layout.positions(&span))?;
            }
            self.rows.push(layer, span, row.memory.used(), row);
        }
        Ok(first)
    }

    fn cone(&self, layers: Range<usize>, origin: Option<usize>) -> Result<Arc<Cone>> {
        match (&self.dense.analysis, origin) {
            (Some(analysis), Some(index)) => {
                let origin = self.point(layers.start, index)[0];
                analysis.cone(layers, origin, &self.dense.context).map(Arc::new)
            }
            _ => Ok(self.dense.cone.clone()),
        }
    }

    fn is_local(&self) -> bool {
        self.dense.analysis.is_some()
    }

    fn bytes(&self, length: usize) -> usize {
        let positions =
            length.saturating_mul(self.layout.strides[0]).saturating_add(3 * self.margin());
        (positions.saturating_mul(self.cell.bits) / 8).saturating_add(128 + Rows::<Row>::ENTRY)
    }

    fn held(&self) -> &[Held] {
        &self.rows.held
    }

    fn retain(&mut self, end: usize, wanted: &dyn Fn(usize) -> bool) {
        self.spare = self.rows.retain(end, wanted).filter(|_| !self.cell.owns);
    }
}

impl DensePass<'_> {
    /// Chooses how many of the last `layers` make the next band, and how long its tiles are.
    fn plan_band<'a>(&self, mut layers: Range<usize>, cone: &'a Cone) -> Band<'a> {
        let DenseRun { context, reach, analysis, .. } = &self.dense;
        let owns = self.cell.owns;
        // A cell is slow to fill if it takes a call of the plugin or an allocation.
        let slow = analysis.is_none() || owns;
        let top = cone.span(layers.end - 1).len();
        let tile = match slow {
            // A window, a jump or a scan may span its whole layer.
            true if self.dense.is_structured => cone.longest,
            true if owns => TASK.div_ceil(self.layout.strides[0]),
            true => (top / (4 * context.threads())).clamp(TASK, 16 * TASK),
            false => self.span_length(TILE),
        };
        // Some bands have just one layer. The rows inside a longer one take memory, what their
        // values own is not weighed, and they cannot be rescaled.
        let ring = self.bytes(cone.longest.min(2 * tile)).saturating_mul(4 * (reach + 1));
        if owns
            || self.scale.is_some()
            || self.dense.is_structured
            || ring > context.memory.available()
            || slow && top > TASK
        {
            layers.start = layers.end - 1;
        }
        let threads = if slow { 1 } else { context.threads() };
        let mut band = Band::new(layers, self.record(), cone, tile, threads);
        band.is_shared = match slow {
            true => band.work * self.layout.strides[0] >= 3 * TASK,
            false => self.bytes(band.work) >= SHARED_FROM,
        };
        band
    }

    /// Cuts the band into tiles along axis 0, and has each fill its part of the `outputs`.
    fn fill_tiles(&self, band: &Band, outputs: Outputs) -> Attempt<Outputs> {
        let context = &*self.dense.context;
        let mut whole = 0..0;
        let layers = band.layers.clone().take(outputs.len());
        let spans = SmallVec::<[_; 2]>::from_iter(layers.map(|layer| band.cone.span(layer)));
        spans.iter().for_each(|span| extend_range(&mut whole, span.clone()));
        let count = whole.len().div_ceil(band.tile).max(1);
        let shared = band.is_shared && count > 1 && context.threads() > 1;
        let count = count.next_multiple_of(if shared { context.threads() } else { 1 });
        // Tiles meet between two vectors.
        let unit = if self.layout.extents.len() == 1 { self.layout.lanes } else { 1 };
        let first = whole.start / unit * unit;
        let outputs = Mutex::new(outputs);
        let length = (whole.end - first).div_ceil(count).next_multiple_of(unit);
        context.spread(shared, count, &|tile| {
            let start = first + tile * length;
            let end = first + (tile + 1) * length;
            let parts = SmallVec::<[_; 2]>::from_iter(
                spans.iter().map(|span| span.start.max(start)..span.end.min(end)),
            );
            let mut workspace = lock(&self.workspaces).pop().unwrap_or_default();
            self.fill_tile(band, &parts, &outputs, shared, &mut workspace)?;
            lock(&self.workspaces).push(workspace);
            Ok(())
        })?;
        Ok(std::mem::take(&mut lock(&outputs)))
    }

    /// Goes backward through the layers of one tile, which is to fill these `parts` of the
    /// `outputs`. If the outputs are `shared` with other threads, it fills rows of its own and
    /// copies them.
    fn fill_tile(
        &self,
        band: &Band,
        parts: &[Range<usize>],
        outputs: &Mutex<Outputs>,
        shared: bool,
        Workspace { ring, programs }: &mut Workspace,
    ) -> Attempt<()> {
        let DenseRun { context, reach, layers, .. } = &self.dense;
        let first = band.layers.start;
        let is_whole =
            parts.iter().zip(first..).all(|(part, layer)| *part == band.cone.span(layer));
        let needs = if is_whole { Vec::new() } else { band.needs(self.record(), parts) };
        let mut pace = context.pace();
        for layer in band.layers.clone().rev() {
            let need = band.need(&needs, layer);
            pace.work(8 + self.layout.positions(&need).len() / self.layout.lanes)?;
            // Only the band's first layer can be filled straight into its output.
            let mut own = None;
            if layer > first || shared {
                let old = if ring.len() > *reach || band.layers.len() == 1 {
                    ring.pop_back()
                } else {
                    None
                };
                let slack = self.layout.positions(&need).len() / 8;
                own = Some(self.new_row(&need, old, slack, usize::MAX)?);
            }
            let mut sources = SmallVec::<[_; 4]>::new();
            for leap in 1..=(*reach).min(layers - layer) {
                sources.push(if layer + leap < band.layers.end {
                    ring.get(leap - 1)
                } else {
                    self.rows.get(layer + leap)
                });
            }
            match &mut own {
                _ if need.is_empty() => {}
                Some(row) => self.fill_row(layer, need, &sources, row, programs)?,
                None => self.fill_row(layer, need, &sources, &mut lock(outputs)[0], programs)?,
            }
            drop(sources);
            if let Some(part) = parts.get(layer - first).filter(|part| !part.is_empty()) {
                let output = &mut lock(outputs)[layer - first];
                let positions = self.layout.positions(part);
                if let Some(own) = &own {
                    self.row_ops.copy(own, output, positions.clone());
                }
                if self.cell.owns {
                    output.memory.grow(self.row_ops.weigh(output, positions))?;
                }
            }
            // What values own is weighed only in the outputs, so no other row may keep them.
            if let Some(row) = own.filter(|_| !self.cell.owns) {
                ring.push_front(row);
            }
        }
        Ok(())
    }

    /// Fills `span` of one layer from the `sources` that its steps reach, the nearest first.
    fn fill_row(
        &self,
        layer: usize,
        span: Range<usize>,
        sources: &[Option<&Row>],
        into: &mut Row,
        programs: &mut ProgramCache,
    ) -> Attempt<()> {
        let Self { dense, row_ops, layout, .. } = self;
        let last = layer == self.dense.layers;
        let positions = layout.positions(&span);
        match self.record() {
            _ if last => {
                row_ops.clear(into, positions.clone());
                last_layer::fill(dense, layout, &**row_ops, span, into)?;
            }
            None => {
                row_ops.clear(into, positions.clone());
                if row_ops.run_forms(layer, span, None, sources, into)? {
                    self.strayed.store(true, Relaxed);
                }
            }
            Some(record) => {
                let ops = record.of(layer);
                for first_op in (0..ops.ops.len().max(1)).step_by(layout.terms()) {
                    if first_op > 0 {
                        dense.context.tick()?;
                    }
                    let compiled = programs.get(layout, ops, first_op, &span, dense.reads_weights);
                    row_ops.run_program(&compiled.program, &compiled.ops, &ops, sources, into)?;
                }
                if dense.reads_weights {
                    row_ops.run_forms(layer, span, Some(layout), sources, into)?;
                }
            }
        }
        match self.period {
            Some(period) if last || layer % period < dense.reach => row_ops.settle(into, positions),
            _ => Ok(()),
        }
    }

    /// Computes the last few `layers` [in place](in_place), and returns the earliest of them.
    /// Returns `None` if the last layer does not allow that, or if the query needs other rows than
    /// the first.
    fn update_in_place(&mut self, layers: Range<usize>, cone: &Cone) -> Attempt<Option<usize>> {
        let DenseRun { context, analysis, keep, reach, .. } = &self.dense;
        let row_ops = &*self.row_ops;
        let applies = *keep == Keep::Roots && *reach == 1 && self.cell.bits >= 8 && !self.cell.owns;
        let record = self.record.as_ref().or(analysis.as_ref().map(|analysis| &analysis.record));
        let Some(record) = record.filter(|_| applies && self.scale.is_none()) else {
            return Ok(None);
        };
        // A row can be settled only between two runs.
        let due = self.period.map(|period| (layers.end - 1) / period * period);
        let layout = &self.layout;
        let is_free = &|layer: &LayerOps, op| row_ops.is_free(op, layer);
        let layers = layers.start.max(due.unwrap_or(0))..layers.end;
        let most_lag = self.span_length(2 * TILE);
        let updates = in_place::updates(layers.clone(), record, cone, layout, most_lag, is_free);
        let chunk = self.span_length(CHUNK);
        let Some(first) = updates.last().map(|update| update.layer) else { return Ok(None) };
        let mut row = self.rows.retain(usize::MAX, &|_| false).expect("the later layer is held");
        let mut pace = context.pace();
        in_place::run(&updates, cone, layout, chunk, &mut |update, runs| {
            let ops = record.of(update.layer);
            row_ops.update_in_place(runs, update.offset, update.op, &ops, &mut row)?;
            Ok(pace.work(16)?)
        })?;
        if due == Some(first) {
            row_ops.settle(&mut row, self.layout.positions(&cone.span(first)))?;
        }
        context.count((first..layers.end).map(|layer| self.dense.states(layer) as usize).sum());
        self.rows.push(first, cone.span(first), row.memory.used(), row);
        Ok(Some(first))
    }

    /// Brings the rows that the layer before `next` reads to one scale.
    fn align_scales(&mut self, next: usize) -> Attempt<()> {
        let Some(bits) = &mut self.scale else { return Ok(()) };
        let end = next + self.dense.reach;
        *bits =
            Scale::common(self.rows.before(end).map(|(_, row)| row.scale)).ok_or(Halt::NARROW)?;
        for (held, row) in self.rows.before(end).filter(|(_, row)| row.scale.bits != *bits) {
            self.row_ops.rescale(row, self.layout.positions(&held.span), *bits);
        }
        Ok(())
    }

    /// The coordinates of a state, in the order of the layout.
    fn point(&self, layer: usize, index: usize) -> PerAxis {
        if self.layout.extents.len() == 1 {
            return PerAxis::from_slice(&[index]);
        }
        let mut point = coordinates(index, &extents(self.dense.spaces, layer));
        point.swap(self.dense.swapped(), self.layout.extents.len() - 1);
        point
    }

    /// A step along the last axis may read this far outside the positions of a row.
    fn margin(&self) -> usize {
        if self.layout.lanes > 1 { self.layout.lanes } else { 0 }
    }

    /// Makes a row for `span`. It reuses the memory of `old` if that is large enough, and has room
    /// for at most `most` positions. Otherwise it allocates `slack` more positions than it needs.
    fn new_row(
        &self,
        span: &Range<usize>,
        old: Option<Row>,
        slack: usize,
        most: usize,
    ) -> Result<Row> {
        let positions = self.layout.positions(span);
        let margin = self.margin();
        let origin = positions.start.wrapping_sub(margin);
        let room = positions.len() + 2 * margin;
        let mut scale = Scale::NONE;
        scale.bits = self.scale.unwrap_or(0);
        if let Some(old) = old.filter(|old| (room..=most).contains(&old.room)) {
            let mut row = Row { origin, scale, ..old };
            self.row_ops.clear(&mut row, positions.end..positions.end + margin);
            return Ok(row);
        }
        let room = (room + slack).next_multiple_of(self.layout.lanes);
        let mut memory = self.dense.context.memory.open();
        memory.grow(Rows::<Row>::ENTRY + 64)?;
        let cells = self.row_ops.allocate(room, &mut memory)?;
        Ok(Row { origin, room, cells, scale, memory })
    }

    /// The record that holds the layers at hand.
    fn record(&self) -> Option<&OpRecord> {
        self.record.as_ref().or(self.dense.analysis.as_ref().map(|analysis| &analysis.record))
    }

    /// The length of a span whose row takes about so many `bytes`.
    fn span_length(&self, bytes: usize) -> usize {
        (8 * bytes).div_ceil(self.layout.strides[0].saturating_mul(self.cell.bits).max(1))
    }
}
