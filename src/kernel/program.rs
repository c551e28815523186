//! Compiles blocks on a grid to strips of vectors. A program is geometry, and knows no algebra.
//!
//! The grid is cut into boxes in which the same blocks apply to every row, and the rows into runs
//! of vectors in which the same blocks apply to the same lanes. A step along the last axis is then
//! an unaligned load, or a broadcast if it sets that axis.
//!
//! The dense layered driver compiles programs, and
//! [`RowAlgebra::combine`](super::RowAlgebra::combine) carries them out.

use std::ops::Range;

use smallvec::SmallVec;

use crate::transition::Axis;

/// A row of fewer vectors is too short for a strip, so strips run across the rows instead.
const LONG_ROW: usize = 6;

/// The position of each state of a grid in a layer. The last axis is padded to whole vectors.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub extents: SmallVec<[usize; 4]>,
    pub strides: SmallVec<[usize; 4]>,
    pub lanes: usize,
}

impl Layout {
    /// `None` if the grid is too large to address.
    pub fn new(extents: &[usize], lanes: usize) -> Option<Self> {
        let mut strides = SmallVec::from_elem(1, extents.len());
        let mut stride = 1_usize;
        for axis in (0..extents.len()).rev() {
            let padding = if axis + 1 == extents.len() { lanes } else { 1 };
            strides[axis] = stride;
            stride = stride.checked_mul(extents[axis].checked_next_multiple_of(padding)?)?;
        }
        (stride <= isize::MAX as usize).then(|| Self { extents: extents.into(), strides, lanes })
    }

    #[inline]
    pub fn position(&self, point: impl IntoIterator<Item = usize>) -> usize {
        point.into_iter().zip(&self.strides).map(|(coordinate, stride)| coordinate * stride).sum()
    }

    /// The most terms that one program should have. Short rows without lanes take them one at a
    /// time, so that a term along the rows does not cut up the rows of the others.
    pub fn terms(&self) -> usize {
        let short = matches!(self.extents[..], [_, .., last] if last < 64);
        if short && self.lanes == 1 { 1 } else { Program::TERMS }
    }

    /// The whole vectors that hold the states with `span` on axis 0.
    #[inline]
    pub fn positions(&self, span: &Range<usize>) -> Range<usize> {
        let slab = self.strides[0];
        let spare = self.lanes - 1;
        if span.is_empty() {
            0..0
        } else {
            (span.start * slab) & !spare..(span.end * slab + spare) & !spare
        }
    }
}

/// A block of steps at one weight.
#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    /// The layer that it reads, as an index into the sources.
    pub leap: usize,
    pub axes: &'a [Axis],
}

/// How to fill a span of a layer from some terms.
#[derive(Default)]
pub(crate) struct Program {
    /// Whether the cells are overwritten, rather than merged into.
    pub(super) fresh: bool,
    /// The factors that the reads join to their vectors.
    pub(super) factors: Vec<TermLanes>,
    /// A grid with one axis has one patch, of one plane.
    pub(super) patches: Vec<Patch>,
    strips: Vec<Strip>,
    reads: Vec<Read>,
}

/// Describes a factor: a vector with the weight of `term` in these `lanes`, and zero in the others.
#[derive(PartialEq)]
pub(super) struct TermLanes {
    pub term: usize,
    pub lanes: Range<usize>,
}

/// A box of states whose rows all have the same terms. It repeats its strips in each of its planes.
pub(super) struct Patch {
    pub planes: usize,
    strips: Range<usize>,
}

/// Evenly spaced vectors that all have the same reads.
pub(super) struct Strip {
    pub count: usize,
    pub into: Stride,
    reads: Range<usize>,
    /// How many of the reads move as the strip does. The others read one place for all its vectors.
    moving: usize,
}

/// What one term gives to a strip. Among those that move, broadcasts come last.
pub(super) struct Read {
    pub factor: usize,
    pub leap: usize,
    /// Whether one cell serves all the lanes of a vector.
    pub broadcast: bool,
    pub from: Stride,
}

/// Where the vectors of a strip lie in some layer.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    first: usize,
    /// The positions from one plane to the next.
    pub plane: usize,
    /// The positions from one vector of the strip to the next.
    pub step: usize,
}

impl Stride {
    /// The place of the first vector of `plane`, in a row that starts at the position `origin`.
    #[inline(always)]
    pub fn at(&self, plane: usize, origin: usize) -> usize {
        self.first.wrapping_sub(origin).wrapping_add(plane * self.plane)
    }
}

impl Program {
    /// The most terms of one program, so that a set of terms fits the bits of a `u64`.
    pub const TERMS: usize = 64;

    /// Makes this the program for the states with `span` on axis 0. Other states in the same
    /// vectors get no term.
    pub fn compile(&mut self, layout: &Layout, span: &Range<usize>, terms: &[Term], fresh: bool) {
        self.fresh = fresh;
        self.factors.clear();
        self.patches.clear();
        self.strips.clear();
        self.reads.clear();
        self.factors.reserve(2 * terms.len());
        self.patches.reserve(2 * terms.len());
        self.reads.reserve(8 * terms.len());
        self.strips.reserve(2 * terms.len());
        let mut ranges = SmallVec::<[_; 4]>::from_iter(layout.extents.iter().map(|&end| 0..end));
        ranges[0] = span.clone();
        let last = ranges.len() - 1;
        let across = last > 0 && layout.lanes > 1 && ranges[last].len() < LONG_ROW * layout.lanes;
        let terms_where = |test: &dyn Fn(&[Axis]) -> bool| {
            terms.iter().rfold(0, |set, term| 2 * set + u64::from(test(term.axes)))
        };
        let setting = SmallVec::<[_; 4]>::from_iter(
            (0..=last).map(|axis| terms_where(&|axes| axes[axis].keep == 0)),
        );
        let single = terms_where(&|axes| axes[last].end - axes[last].start == 1);
        let ranges = &mut ranges[..];
        let setting = &setting[..];
        Compiler { program: self, layout, terms, ranges, across, setting, single }
            .cut(0, terms_where(&|_| true));
    }

    #[inline(always)]
    pub(super) fn strips(&self, patch: &Patch) -> &[Strip] {
        &self.strips[patch.strips.clone()]
    }

    /// The reads of `strip` that move with it, and then those that stay in one place.
    #[inline(always)]
    pub(super) fn reads(&self, strip: &Strip) -> (&[Read], &[Read]) {
        self.reads[strip.reads.clone()].split_at(strip.moving)
    }
}

struct Compiler<'a> {
    program: &'a mut Program,
    layout: &'a Layout,
    terms: &'a [Term<'a>],
    /// The box that is being cut.
    ranges: &'a mut [Range<usize>],
    /// Whether strips run across the rows, and not along them.
    across: bool,
    /// For each axis, the set of terms that set its coordinate to a constant.
    setting: &'a [u64],
    /// The set of terms that cover only one state of each row.
    single: u64,
}

impl Compiler<'_> {
    /// Cuts the box along `axis` wherever one of the `active` terms begins or ends.
    fn cut(&mut self, axis: usize, active: u64) {
        let last = self.ranges.len() - 1;
        let whole = self.ranges[axis].clone();
        if axis == last {
            return self.patch(active);
        }
        // A patch loops over one or two outer axes, so any before those are taken apart.
        let looped = axis + 1 + usize::from(self.across) >= last;
        let mut start = whole.start;
        while start < whole.end {
            let mut end = if looped { whole.end } else { start + 1 };
            let mut covering = 0;
            for term in members(active) {
                let covered = &self.terms[term].axes[axis];
                let edge = if start < covered.start { covered.start } else { covered.end };
                end = end.min(if start < edge { edge } else { end });
                covering |= u64::from(covered.contains(start)) << term;
            }
            self.ranges[axis] = start..end;
            self.cut(axis + 1, covering);
            start = end;
        }
        self.ranges[axis] = whole;
    }

    /// Adds the strips of a box whose rows all have the `active` terms.
    fn patch(&mut self, active: u64) {
        let last = self.ranges.len() - 1;
        let lanes = self.layout.lanes;
        let terms = self.terms;
        let length = |axis: Option<usize>| axis.map_or(1, |axis| self.ranges[axis].len());
        let near = last.checked_sub(1);
        let far = last.checked_sub(2);
        // A strip runs `along` one axis, and is repeated for each coordinate on the axis `planes`.
        let (planes, along) = match near {
            Some(near) if self.across && length(far) <= length(Some(near)) => (far, near),
            _ if self.across => (near, last - 2),
            _ => (near, last),
        };
        let mut plane_count = length(planes);
        let row_count = length(Some(along));
        let columns = self.ranges[last].clone();
        let first_strip = self.program.strips.len();
        let fixed = active & self.setting[along];
        // A step that sets the last axis from one state alone is a shift, and so a load.
        let broadcasts = active & self.setting[last] & (fixed | !self.single);
        let order = [active & !fixed & !broadcasts, broadcasts & !fixed, fixed];
        let mut column = columns.start & !(lanes - 1);
        while column < columns.end {
            let limit = if self.across { column } else { columns.end + lanes - 1 };
            let mut end = limit;
            let first_read = self.program.reads.len();
            for term in order.into_iter().flat_map(members) {
                let Term { leap, axes } = terms[term];
                let covered = axes[last].within(&columns);
                if covered.is_empty() || covered.end <= column {
                    continue;
                }
                end = end.min(if column < covered.start { covered.start } else { covered.end });
                if covered.start < column + lanes {
                    let lanes =
                        covered.start.saturating_sub(column)..lanes.min(covered.end - column);
                    let factor = self.factor(TermLanes { term, lanes });
                    let broadcast = broadcasts >> term & 1 == 1;
                    let mut from = self.stride(|axis| axes[axis], column, planes, along);
                    if axes[last].keep == 0 && !broadcast {
                        from.first = from.first.wrapping_sub(covered.start - column);
                    }
                    self.program.reads.push(Read { factor, leap, broadcast, from });
                }
            }
            let end = (end & !(lanes - 1)).max(column + lanes);
            let reads = first_read..self.program.reads.len();
            if self.program.fresh || !reads.is_empty() {
                let count = if self.across { row_count } else { (end - column) >> lanes.ilog2() };
                let into = self.stride(|_| Axis::STAY, column, planes, along);
                let own = &self.program.reads[first_read..];
                let moving = own.partition_point(|read| read.from.step > 0);
                self.program.strips.push(Strip { count, into, reads, moving });
            }
            column = end;
        }
        // Rows that follow each other without a gap, and whose reads do too, are one long row.
        if let ([strip], 1) = (&mut self.program.strips[first_strip..], lanes) {
            let follows = |stride: &Stride| stride.plane == strip.count * stride.step;
            let reads = &self.program.reads[strip.reads.clone()];
            if follows(&strip.into) && reads.iter().all(|read| follows(&read.from)) {
                strip.count *= std::mem::replace(&mut plane_count, 1);
            }
        }
        let strips = first_strip..self.program.strips.len();
        self.program.patches.push(Patch { planes: plane_count, strips });
    }

    /// The number of `factor`, which is added to the program if it is new.
    fn factor(&mut self, factor: TermLanes) -> usize {
        let factors = &mut self.program.factors;
        factors.iter().position(|known| *known == factor).unwrap_or_else(|| {
            factors.push(factor);
            factors.len() - 1
        })
    }

    /// Where `axes` send the box's vectors that start at `column`.
    #[inline(always)]
    fn stride(
        &self,
        axes: impl Fn(usize) -> Axis,
        column: usize,
        planes: Option<usize>,
        along: usize,
    ) -> Stride {
        let last = self.ranges.len() - 1;
        let strides = &self.layout.strides[..];
        let rows = (0..last).map(|axis| axes(axis).target(self.ranges[axis].start) * strides[axis]);
        let step = if along == last { self.layout.lanes } else { strides[along] };
        Stride {
            first: axes(last).target(column).wrapping_add(rows.sum()),
            plane: planes.map_or(0, |axis| strides[axis] & axes(axis).keep),
            step: step & axes(along).keep,
        }
    }
}

/// The positions of the bits of `set`, from the lowest up.
fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}
