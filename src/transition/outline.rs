//! The geometry of a lattice: its extents, its band, its kinds, and the free steps that lead to a
//! start.
//!
//! The lattice driver reads the span of each anti-diagonal here. An [`Outline`] is also the space
//! that numbers the nodes for any other driver.

use std::ops::Range;

use super::lattice::KINDS;
use super::{Lattice, Node, Region, Step, steps_of_lattice};
use crate::error::{Error, Result};
use crate::space::Space;
use crate::weight::Word;

/// The engine's own kinds, which skip elements before a start. A path first skips elements of
/// `BOTH` sequences, and then those of only the `FIRST` or the `SECOND`. So it reaches each start
/// in exactly one way, and stays within any band that holds the start.
const BOTH: usize = KINDS;
const FIRST: usize = KINDS + 1;
const SECOND: usize = KINDS + 2;

/// A free step that passes over elements before a solution starts.
pub(crate) struct Skip {
    pub offset: [usize; 2],
    /// The kind of the node that it reaches.
    pub kind: usize,
}

/// The free steps out of a node of this `kind`. The plugin's own kinds have none.
pub(crate) fn skips(starts: Region, kind: usize) -> &'static [Skip] {
    const ALL: &[Skip] = &[
        Skip { offset: [1, 1], kind: BOTH },
        Skip { offset: [1, 0], kind: FIRST },
        Skip { offset: [0, 1], kind: SECOND },
    ];
    match kind {
        BOTH if starts == Region::Anywhere => ALL,
        BOTH => &ALL[1..],
        FIRST => &ALL[1..2],
        SECOND => &ALL[2..],
        _ => &[],
    }
}

/// The geometry of a lattice. As a space it holds the whole table, whatever the band.
#[derive(Clone, Copy)]
pub struct Outline {
    pub extents: [usize; 2],
    /// The most by which `i` may exceed `j`, and `j` exceed `i`.
    pub band: [usize; 2],
    pub starts: Region,
    /// One more than the greatest kind that a step reaches.
    pub stated: usize,
    /// The most anti-diagonals that a step advances.
    pub reach: usize,
    /// 0 if some step stays where it is, and otherwise 1.
    shortest: usize,
}

impl Outline {
    #[inline]
    pub fn of<P: Lattice>(problem: &P) -> Self {
        let mut outline = Self::without_steps(problem);
        steps_of_lattice::<_, Word>(problem, None, &mut |form, _| outline.add(form.step));
        outline
    }

    #[inline]
    pub(super) fn without_steps(problem: &impl Lattice) -> Self {
        let extents = problem.extents();
        let starts = problem.starts();
        let sides = problem.band_sides().unwrap_or(extents);
        let band = [sides[0].min(extents[0]), sides[1].min(extents[1])];
        let reach = if starts == Region::Anywhere { 2 } else { 1 };
        Self { extents, band, starts, stated: 1, reach, shortest: 1 }
    }

    /// Fails if a step stays where it is, or if positions could overflow.
    pub fn validate(&self) -> Result<()> {
        const LONGEST: usize = usize::MAX / 8;
        if self.shortest == 0 {
            Err(Error::law("a step by [0, 0] could cycle; each must advance a sequence"))
        } else if self.extents.iter().any(|&extent| extent > LONGEST) {
            Err(Error::TooLarge { what: "elements in a sequence", limit: LONGEST })
        } else {
            Ok(())
        }
    }

    pub fn root(&self) -> Option<Node> {
        let kind = if self.starts == Region::Corner { 0 } else { BOTH };
        (self.starts != Region::Nowhere).then_some(Node { i: 0, j: 0, kind })
    }

    /// The nodes at which a solution may start, in the order in which they win ties. A node's skips come
    /// before its own steps, so that is the order in which a depth-first search over the skips leaves them.
    #[cfg(feature = "cli")]
    pub fn start_nodes(&self) -> Vec<Node> {
        let mut pending = Vec::from_iter(self.root());
        let mut nodes = Vec::new();
        while let Some(node) = pending.pop() {
            nodes.push(node.stated());
            let skipped = |skip: &Skip| self.next(node, skip.offset, skip.kind);
            pending.extend(skips(self.starts, node.kind).iter().filter_map(skipped));
        }
        nodes.reverse();
        nodes
    }

    /// Whether the band leaves out any node.
    pub fn has_band(&self) -> bool {
        self.band != self.extents
    }

    /// The number of the last anti-diagonal. A node is on the one numbered `i + j`.
    pub fn last(&self) -> usize {
        self.extents[0] + self.extents[1]
    }

    /// The values of `i` on an anti-diagonal. Neither end falls from one to the next.
    #[inline]
    pub fn span(&self, diagonal: usize) -> Range<usize> {
        let [rows, columns] = self.extents;
        let [below, above] = self.band;
        let start =
            diagonal.saturating_sub(columns).max(diagonal.saturating_sub(above).div_ceil(2));
        let end = rows.min(diagonal).min((diagonal + below) / 2) + 1;
        start.min(end)..end
    }

    /// The node that a step from `node` reaches, unless that is outside the table or its band.
    #[inline(always)]
    pub(super) fn next(&self, node: Node, offset: [usize; 2], kind: usize) -> Option<Node> {
        let i = node.i.checked_add(offset[0])?;
        let j = node.j.checked_add(offset[1])?;
        let inside = i <= self.extents[0] && j <= self.extents[1];
        (inside && i.abs_diff(j) <= self.band[usize::from(j > i)]).then_some(Node { i, j, kind })
    }

    /// The number of kinds, the engine's included.
    #[inline]
    pub fn kinds(&self) -> usize {
        self.stated + if self.starts == Region::Corner { 0 } else { SECOND + 1 - BOTH }
    }

    /// The place of `kind` among them all.
    #[inline]
    pub fn place(&self, kind: usize) -> Option<usize> {
        match kind.checked_sub(BOTH) {
            None => Some(kind).filter(|&kind| kind < self.stated),
            Some(own) => self.stated.checked_add(own).filter(|&place| place < self.kinds()),
        }
    }

    /// The inverse of `place`.
    #[inline]
    pub fn kind(&self, place: usize) -> usize {
        place.checked_sub(self.stated).map_or(place, |own| BOTH + own)
    }

    #[inline]
    fn add(&mut self, step: Step) {
        self.stated = self.stated.max(step.to + 1);
        for [i, j] in step.offsets() {
            self.reach = self.reach.max(i + j);
            self.shortest = self.shortest.min(i + j);
        }
    }
}

impl Space<Node> for Outline {
    fn size(&self) -> Option<usize> {
        let [rows, columns] = self.extents.map(|extent| extent.checked_add(1));
        rows?.checked_mul(columns?)?.checked_mul(self.kinds())
    }

    fn index(&self, &Node { i, j, kind }: &Node) -> Option<usize> {
        let place = self.place(kind).filter(|_| i <= self.extents[0] && j <= self.extents[1])?;
        Some((i * (self.extents[1] + 1) + j) * self.kinds() + place)
    }

    fn state(&self, index: usize) -> Node {
        let cell = index / self.kinds();
        let columns = self.extents[1] + 1;
        Node { i: cell / columns, j: cell % columns, kind: self.kind(index % self.kinds()) }
    }
}
