//! Fills one strip of columns through all rows, in lines that stay in the cache.

use std::ops::Range;
use std::sync::Mutex;

use super::lanes::{LaneAlgebra, LaneLayout};
use super::weights::{SharedWeights, StripWeights};
use crate::driver::Context;
use crate::driver::context::lock;
use crate::driver::lattice::pipeline::StripGroups;
use crate::error::{Attempt, Halt};
use crate::kernel::{self, Buffer, RowScan, ScanTerm, TERMS, scan_row};
use crate::transition::Region;

/// What all strips of one pass share.
pub(super) struct RowPass<'s, 'a, A: LaneAlgebra> {
    pub algebra: A,
    pub lanes: &'s LaneLayout<'a, 's>,
    pub context: &'s Context<'s>,
    pub weights: &'s [SharedWeights<'a, A::Cell>],
    /// For each group of rows, the last cells of each line of the strip before, and then those of the strip itself.
    pub edges: Vec<Mutex<&'s mut [A::Cell]>>,
    /// One for each lattice.
    pub results: Mutex<Vec<LaneResult<A::Cell>>>,
    /// The size at which a cell may have saturated. It is infinite if none can.
    pub saturated: f64,
}

#[derive(Clone, Copy)]
pub(super) struct LaneResult<C> {
    /// It is `None` unless the pass has reached the last row.
    pub root: Option<C>,
    /// The least of all its cells.
    pub least: C,
    pub is_past_cutoff: bool,
}

/// The lines of the last few rows. Each has a margin of vectors before its first column and after its last.
struct Lines<C> {
    cells: Buffer<C>,
    /// The cells of a whole line, and of its first margin.
    stride: usize,
    margin: usize,
    lines: usize,
    /// The rows that are held. It is a power of two.
    slots: usize,
}

impl<C> Lines<C> {
    /// The place of the first column of one `line` in a `row`. A row before the first has no solutions.
    #[inline]
    fn start(&self, row: usize, line: usize) -> usize {
        ((row & (self.slots - 1)) * self.lines + line) * self.stride + self.margin
    }
}

impl<A: LaneAlgebra> RowPass<'_, '_, A> {
    /// Fills the groups of rows of one `strip` as their `turns` come, and adds its part to the results.
    pub fn fill(&self, strip: usize, turns: &mut StripGroups) -> Attempt<()> {
        let Self { algebra, lanes, context, .. } = *self;
        let (program, never) = (lanes.program, algebra.zero());
        let mut memory = context.memory.open();
        let lay_out = |shared| StripWeights::new(algebra, lanes, shared, strip, &mut memory);
        let mut weights =
            self.weights.iter().enumerate().map(lay_out).collect::<Attempt<Vec<_>>>()?;
        let [back, margin] = program.reach;
        let (stride, slots) =
            ((margin + lanes.vectors + back) * A::LANES, (back + 1).next_power_of_two());
        let cells = Buffer::new(slots * program.lines * stride, never, &mut memory)?;
        let mut lines =
            Lines { cells, stride, margin: margin * A::LANES, lines: program.lines, slots };
        let least = &mut *Buffer::new(A::LANES, never, &mut memory)?;
        // One vector each for ending nowhere, in the first column alone, and anywhere.
        let endings = &mut *Buffer::new(3 * A::LANES, never, &mut memory)?;
        let in_first_column = endings[A::LANES..2 * A::LANES].iter_mut().rev().step_by(lanes.each);
        in_first_column.for_each(|cell| *cell = algebra.one());
        endings[2 * A::LANES..].fill(algebra.one());

        for group in turns {
            let rows = group * lanes.height..(lanes.rows + 1).min((group + 1) * lanes.height);
            for own in &mut weights {
                if let StripWeights::Called(called) = own {
                    called.weigh(lanes, strip, rows.clone())?;
                }
            }
            let mut edge = self.edges.get(group).map(lock);
            let mut edge = edge.as_mut().map_or(&mut [][..], |edge| edge);
            least.fill(never);
            for row in rows.clone() {
                self.fill_row([strip, row], &weights, endings, &mut lines, &mut edge, least);
            }
            context.count(
                rows.len()
                    * lanes.in_band(rows.start).len()
                    * lanes.each
                    * lanes.records.len()
                    * program.lines,
            );
            context.reached(strip * (lanes.rows + 1) + rows.end, lanes.strips * (lanes.rows + 1));
            context.tick()?;

            let mut results = lock(&self.results);
            for (result, least) in results.iter_mut().zip(least.chunks(lanes.each)) {
                algebra.merge(&mut result.least, algebra.sum(least));
            }
            // A cell that has saturated upward costs only at least that much.
            let cost =
                |cell: &A::Cell| algebra.cost(cell).unwrap_or(f64::INFINITY).min(self.saturated);
            Halt::unless(results.iter().any(|result| cost(&result.least) > -self.saturated))?;
            for ((result, least), &cutoff) in results.iter_mut().zip(&*least).zip(lanes.cutoffs) {
                result.is_past_cutoff |= rows.len() > back && cost(least) > cutoff;
            }
            let dropped = results.iter().filter(|result| result.is_past_cutoff).count();
            if 2 * dropped > results.len()
                && (dropped == results.len() || 2 * rows.end < lanes.rows)
            {
                return Ok(());
            }
        }

        let mut results = lock(&self.results);
        for (lane, lattice, positions) in lanes.parts(strip) {
            for (vector, position) in positions.rev().enumerate() {
                let cell =
                    |line| lines.cells[lines.start(lanes.rows, line) + vector * A::LANES + lane];
                let start = match (program.starts, position) {
                    (Region::Corner, 1..) => continue,
                    (Region::Corner, 0) | (Region::Edges, 1..) => cell(0),
                    _ => cell(program.best_start),
                };
                algebra.merge(results[lattice].root.get_or_insert(never), start);
            }
        }
        Ok(())
    }

    /// Fills the lines of one `row`. It takes their first margins from the front of `edge`, and leaves their
    /// last cells there.
    #[inline(always)]
    fn fill_row(
        &self,
        [strip, row]: [usize; 2],
        weights: &[StripWeights<A>],
        endings: &[A::Cell],
        lines: &mut Lines<A::Cell>,
        edge: &mut &mut [A::Cell],
        least: &mut [A::Cell],
    ) {
        let Self { algebra, lanes, .. } = *self;
        let (level, never, is_chained) = (kernel::level(true), algebra.zero(), lanes.each > 1);
        let Range { start: first, end } = lanes.in_band(row);
        let (first, end, margin) = (first * A::LANES, end * A::LANES, lines.margin);
        let edge_cells = if is_chained { lanes.program.reach[1] } else { margin };
        let ending = |place: usize| &endings[place * A::LANES..][..A::LANES];
        let at_far_edge = ending(usize::from(strip == 0 && first == 0));
        for scan in &lanes.program.scans {
            let mut sources = [0; TERMS];
            for (source, term) in sources.iter_mut().zip(&scan.terms) {
                *source = lines.start(row.wrapping_sub(term.back[0]), term.line) + first
                    - term.back[1] * A::LANES;
            }
            let start = lines.start(row, scan.line) - margin;
            let (before, rest) = lines.cells.split_at_mut(start);
            let (own, after) = rest.split_at_mut(lines.stride);
            let mut terms = [ScanTerm { weights: &[][..], rests: &[][..] }; TERMS];
            for ((term, own), source) in terms.iter_mut().zip(&scan.terms).zip(sources) {
                term.weights = weights[own.weights].get(row, first);
                term.rests = source
                    .checked_sub(start + lines.stride)
                    .map_or_else(|| &before[source..], |at| &after[at..]);
            }
            let endings = match (scan.ends, row) {
                (Region::Anywhere, _) | (Region::Edges, 0) => [ending(2); 2],
                (Region::Edges, _) | (Region::Corner, 0) => [at_far_edge, ending(0)],
                _ => [ending(0); 2],
            };
            let onward = scan.onward.map(|number| weights[number].get(row, first));

            let edge =
                edge.split_off_mut(..usize::from(scan.has_margin) * edge_cells).unwrap_or_default();
            if scan.has_margin {
                self.take_margin(edge, &mut own[first..first + margin]);
            }
            let work = RowScan { terms: &terms[..scan.terms.len()], endings, onward, is_chained };
            scan_row(
                level,
                &algebra,
                &work,
                &mut own[margin + first - A::LANES..margin + end],
                least,
            );
            if lanes.band.is_some() {
                own[margin + end..][..lanes.program.reach[0] * A::LANES].fill(never);
            }
            if scan.has_margin {
                self.hand_margin_on(&mut own[..margin + end], margin, edge);
            }
        }
    }

    /// Fills the `margin` before a line from the `edge` of the strip before, which is empty if there is none.
    #[inline(always)]
    fn take_margin(&self, edge: &[A::Cell], margin: &mut [A::Cell]) {
        for (place, vector) in margin.chunks_exact_mut(A::LANES).enumerate() {
            match edge.get(place) {
                Some(_) if self.lanes.each == 1 => {
                    vector.copy_from_slice(&edge[place * A::LANES..][..A::LANES])
                }
                cell => {
                    vector.fill(self.algebra.zero());
                    vector[A::LANES - 1] = cell.copied().unwrap_or(self.algebra.zero());
                }
            }
        }
    }

    /// Copies the last cells of a `line` to the `edge` for the next strip. Chained lanes also hand theirs to the
    /// first `margin` cells of the lane below.
    #[inline(always)]
    fn hand_margin_on(&self, line: &mut [A::Cell], margin: usize, edge: &mut [A::Cell]) {
        for (place, last) in (line.len() - margin..line.len()).step_by(A::LANES).enumerate() {
            if self.lanes.each > 1 {
                line.copy_within(last + 1..last + A::LANES, place * A::LANES);
                edge.get_mut(place).into_iter().for_each(|cell| *cell = line[last]);
            } else if !edge.is_empty() {
                edge[place * A::LANES..][..A::LANES].copy_from_slice(&line[last..][..A::LANES]);
            }
        }
    }
}
