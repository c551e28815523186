//! The best value of a lattice whose neighbouring cells differ by little, in
//! [bit vectors](crate::kernel::differences). [`search`](super::search) tries this first.
//!
//! The bits run along the longer sequence. Rows and columns are both counted from the far corner, so the
//! last row holds the root. Under a band, each group of rows advances only the vectors that meet the band.
//! The others keep their differences, which stand for paths through gaps, and so for true solutions.

mod chart;
mod gains;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::pipeline::in_strips;
use super::record::RecordedRules;
use crate::backend::Memory;
use crate::driver::context::lock;
use crate::driver::plan::Path;
use crate::driver::{Chart, Context, Job, Keep, Solved};
use crate::error::{Halt, Result};
use crate::kernel::differences::{self, BITS, Profile, WORDS, word_of};
use crate::kernel::{self, Buffer};
use crate::transition::Region;
use crate::weight::{Cost, Word};
use chart::{BitChart, Checkpoint};
use gains::Gains;

/// A pass is shared among threads if it advances at least this many vectors.
const SHARED_FROM: usize = 1 << 20;
/// A strip has at least this many vectors, which hide the time of each other's carries.
const NARROWEST: usize = 16;

/// What all passes over one lattice share.
pub(super) struct BitLattice {
    /// The axis of the sequence that has a row for each element, and of the one that has a column.
    axes: [usize; 2],
    /// The numbers of those rows and columns, and the cost of a gap in each of the two.
    rows: usize,
    columns: usize,
    gaps: [gains::Gap; 2],
    unit: i128,
    levels: usize,
    /// The gain of each row, and of each column, along the far edge.
    far_gains: [u8; 2],
    is_uniform: bool,
    starts_freely: bool,
    /// The letter of each row.
    letters: Vec<u8>,
    profile: Buffer<u64>,
    /// The rows from one choice of vectors to the next. A walk recomputes this many at a time.
    group: usize,
    _memory: Memory,
}

impl BitLattice {
    /// Whether bit vectors can hold the lattice.
    pub fn can_hold(record: &RecordedRules<Word>) -> bool {
        Gains::new(record).is_some()
    }

    /// Builds the profile, if bit vectors can hold the lattice and the memory can hold them.
    pub fn new(record: &RecordedRules<Word>, context: &Context) -> Option<Self> {
        let gains = Gains::new(record)?;
        let extents = record.outline.extents;
        let axes = if extents[0] <= extents[1] { [0, 1] } else { [1, 0] };
        let [rows, columns] = axes.map(|axis| extents[axis]);
        let (levels, words) = (gains.levels, columns.div_ceil(BITS) * WORDS);
        let mut memory = context.memory.open();
        memory.grow(rows).ok()?;
        let mut profile =
            Buffer::new(gains.letters[axes[0]] * levels * words, 0, &mut memory).ok()?;

        // For each letter along the columns, the columns that have it.
        let mut scratch = context.memory.open();
        let mut places = scratch.filled(gains.letters[axes[1]] * words, 0_u64).ok()?;
        for (column, &code) in gains.codes[axes[1]].iter().rev().enumerate() {
            places[usize::from(code) * words + column / 64] |= 1 << (column % 64);
        }
        for (letter, row) in profile.chunks_mut(levels * words).enumerate() {
            for (other, places) in places.chunks(words).enumerate() {
                let gain = gains.of(axes.map(|axis| [letter, other][axis]));
                for (vectors, places) in
                    row.chunks_mut(levels * WORDS).zip(places.as_chunks::<WORDS>().0)
                {
                    for vector in &mut vectors.as_chunks_mut::<WORDS>().0[..gain] {
                        vector.iter_mut().zip(places).for_each(|(word, places)| *word |= places);
                    }
                }
            }
        }
        Some(Self {
            axes,
            rows,
            columns,
            gaps: axes.map(|axis| gains.gaps[axis]),
            unit: gains.unit,
            levels,
            far_gains: axes.map(|axis| gains.along_far_edge(axis)),
            is_uniform: gains.are_uniform(),
            starts_freely: record.outline.starts != Region::Corner,
            letters: gains.codes[axes[0]].iter().rev().copied().collect(),
            profile,
            group: rows.isqrt().max(64),
            _memory: memory,
        })
    }

    /// Whether a pass can keep what a query asks for. Its chart has no kinds for a free start.
    pub fn can_keep(&self, keep: Keep) -> bool {
        keep == Keep::Roots || keep == Keep::Walk && !self.starts_freely
    }

    /// Finds a solution that is no worse than the best within a `band`.
    pub fn sweep<'c>(
        self: &Arc<Self>,
        band: [usize; 2],
        job: &Job<'c>,
    ) -> Result<Solved<'c, Cost>> {
        let context = &*job.context;
        // The differences of a vector that waits outside a band would not be those of a cheaper edge.
        let band = if self.is_uniform { band } else { [self.columns; 2] };
        let (vectors, size) = (self.columns.div_ceil(BITS), self.vector_words());
        let mut memory = context.memory.open();
        let mut rises = memory.filled(self.rows, self.far_gains[0])?;
        let mut row = Buffer::new(vectors * size, 0, &mut memory)?;
        for level in 0..usize::from(self.far_gains[1]) {
            for column in (0..self.columns).step_by(64) {
                row[word_of(self.levels, level, column)] =
                    u64::MAX >> (column + 64).saturating_sub(self.columns);
            }
        }
        let groups = self.rows.div_ceil(self.group);
        let widest = self.vectors_of(groups / 2, band).len();
        let shared =
            job.keep == Keep::Roots && context.threads() > 1 && self.rows * widest >= SHARED_FROM;
        let width =
            if shared { widest.div_ceil(context.threads()).max(NARROWEST) } else { vectors };
        let strips = Vec::from_iter(row.chunks_mut(width * size).map(Mutex::new));
        let edges = Vec::from_iter(rises.chunks_mut(self.group).map(Mutex::new));
        let checkpoints = Mutex::new(Vec::new());
        context.plan().path = Path::BitVectors;
        in_strips(context, shared, [strips.len(), groups], &|strip, turns| {
            let mut words = lock(&strips[strip]);
            let own = strip * width..vectors.min((strip + 1) * width);
            for group in turns {
                let active = self.vectors_of(group, band);
                if job.keep == Keep::Walk {
                    let mut checkpoints = lock(&checkpoints);
                    let next =
                        Checkpoint::new(self, &words, active.clone(), checkpoints.last(), context)?;
                    checkpoints.push(next);
                }
                let part = active.start.max(own.start)..active.end.min(own.end);
                if !part.is_empty() {
                    let words = &mut words[(part.start - own.start) * size..][..part.len() * size];
                    let rises = &mut **lock(&edges[group]);
                    self.advance(group * self.group, part.start, rises, words);
                    context.count(
                        rises.len() * (self.columns.min(part.end * BITS) - part.start * BITS),
                    );
                    context.reached(strip * groups + group, strips.len() * groups);
                    context.tick()?;
                }
            }
            Ok(())
        })
        .map_err(Halt::into_error)?;
        drop((strips, edges));

        let inner = self.cost([self.rows, self.columns], self.total(&row, self.columns));
        let near_edges = self.near_edges(inner, &rises, &row, &mut memory)?;
        let root = near_edges
            .iter()
            .filter_map(|costs| costs.last())
            .fold(inner, |least, &own| least.min(own));
        let checkpoints = std::mem::take(&mut *lock(&checkpoints));
        let chart = (job.keep == Keep::Walk)
            .then(|| BitChart::new(self.clone(), checkpoints, near_edges, memory))
            .transpose()?;
        let chart = chart.map(|chart| Box::new(chart) as Box<dyn Chart<Cost>>);
        Ok(Solved { roots: vec![Cost::from_whole(root)], chart })
    }

    /// The costs of the nodes in the last column, and of those in the last row, if a gap costs less there
    /// than inside. `corner` is what the root would cost otherwise.
    fn near_edges(
        &self,
        corner: i128,
        rises: &[u8],
        row: &[u64],
        memory: &mut Memory,
    ) -> Result<[Vec<i128>; 2]> {
        let difference = |column: usize| {
            let bit = |level| row[word_of(self.levels, level, column)] >> (column % 64) & 1;
            (0..self.levels).map(bit).sum::<u64>() as u8
        };
        let gains: [&dyn Fn(usize) -> u8; 2] = [&|row| rises[row], &difference];
        let mut edges = [Vec::new(), Vec::new()];
        for (side, length) in [self.rows, self.columns].into_iter().enumerate() {
            let gap = self.gaps[side];
            if gap.near < gap.inner {
                let mut costs = memory.filled(length + 1, corner)?;
                for at in (0..length).rev() {
                    costs[at] = costs[at + 1] - gap.inner + self.unit * i128::from(gains[side](at));
                }
                (0..length).for_each(|at| costs[at + 1] = costs[at + 1].min(costs[at] + gap.near));
                edges[side] = costs;
            }
        }
        Ok(edges)
    }

    /// The vectors that the nodes of a `group` of rows need within a `band`.
    fn vectors_of(&self, group: usize, band: [usize; 2]) -> Range<usize> {
        let diagonal = self.columns - self.rows + group * self.group;
        let end = self.columns.min(diagonal + self.group + band[self.axes[0]]);
        diagonal.saturating_sub(band[self.axes[1]]) / BITS..end.div_ceil(BITS)
    }

    /// Advances some `words`, which begin with this `vector`, from one `row` on.
    fn advance(&self, row: usize, vector: usize, rises: &mut [u8], words: &mut [u64]) {
        let size = self.vector_words();
        let stride = self.columns.div_ceil(BITS) * size;
        let profile =
            Profile { levels: self.levels, words: &self.profile[vector * size..], stride };
        differences::advance(kernel::level(true), profile, &self.letters[row..], rises, words);
    }

    fn vector_words(&self) -> usize {
        self.levels * WORDS
    }

    fn total(&self, words: &[u64], columns: usize) -> u64 {
        differences::total(kernel::level(true), self.levels, words, columns)
    }

    /// The cost of a node, if the differences in its row add up to this `total` before its column.
    fn cost(&self, [row, column]: [usize; 2], total: u64) -> i128 {
        row as i128 * self.gaps[0].far + column as i128 * self.gaps[1].inner
            - self.unit * i128::from(total)
    }
}
