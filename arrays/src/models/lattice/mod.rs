//! A path through a table, as in time warping or the alignment of two sequences.

mod paths;
mod rules;

use dp_engine::{Goal, Region};
use ndarray::ArrayViewD;

use self::paths::Paths;
use crate::error::Result;
use crate::frame::{Frame, Side, longest, shape_of};
use crate::model::Model;
use crate::weights::Weights;

/// A path of cells through a table of N × M, by A kinds of step. A path has the two coordinates of each
/// cell, and its choices are the places of its steps.
///
/// A path also remembers a *kind*, such as being in a gap. It starts in kind 0.
///
/// **Cost:** time for N·M·A moves, or for those in the band.
#[derive(Clone)]
pub struct Lattice<'a> {
    /// The A steps.
    pub steps: Vec<LatticeStep>,
    /// (B, A, N, M), for a step, by the cell that it reaches.
    pub weight: Option<Weights<'a>>,
    /// (B, N, M), for every cell that is visited, the first too.
    pub arrival: Option<Weights<'a>>,
    /// Keeps the cells with min(0, N − M) − band ≤ i − j ≤ max(0, N − M) + band.
    pub band: Option<usize>,
    /// (B, 2), each instance's own N and M.
    pub lengths: Option<ArrayViewD<'a, i64>>,
    /// Where a path may start: at (0, 0), in the first row or column, or anywhere.
    pub starts: Region,
    /// Where a path may end: at the last cell, in the last row or column, or anywhere.
    pub ends: Region,
    /// The kinds in which a path may end, if not all.
    pub end_kinds: Option<Vec<usize>>,
    /// The kinds in which a cell has its `arrival`, if not all.
    pub arrival_kinds: Option<Vec<usize>>,
}

/// One step of a [`Lattice`].
#[derive(Clone, Debug)]
pub struct LatticeStep {
    /// How far it goes on each axis: at most 255, and not 0 on both.
    pub offset: [usize; 2],
    /// The kinds that it can leave. A kind is at most 30.
    pub from: Vec<usize>,
    /// The kind that it reaches.
    pub to: usize,
}

const WEIGHT: usize = 0;
const ARRIVAL: usize = 1;

impl<'a> Lattice<'a> {
    /// The paths from corner to corner by these `offsets`, with one kind and no weights.
    pub fn new(offsets: &[[usize; 2]]) -> Self {
        Self {
            steps: offsets
                .iter()
                .map(|&offset| LatticeStep { offset, from: vec![0], to: 0 })
                .collect(),
            weight: None,
            arrival: None,
            band: None,
            lengths: None,
            starts: Region::Corner,
            ends: Region::Corner,
            end_kinds: None,
            arrival_kinds: None,
        }
    }

    /// The model, for a maximum or a minimum.
    ///
    /// # Errors
    /// If a shape does not broadcast, or a length, an offset or a kind is out of range.
    pub fn model(self, goal: Goal) -> Result<Model<'a>> {
        let (by_step, by_cell) = (shape_of(&self.weight), shape_of(&self.arrival));
        let rows =
            Side::shared("N", &[(by_cell, 2), (by_step, 2)], longest(&self.lengths, Some(0)));
        let columns =
            Side::shared("M", &[(by_cell, 1), (by_step, 1)], longest(&self.lengths, Some(1)));
        let steps = Side { name: "A", len: self.steps.len() };
        let paths = Paths::new(&self)?;
        let mut frame = Frame::batch(&[rows, columns, steps], 2);
        frame.fit("offsets", &[steps.len], &[steps])?;
        frame.add("weight", self.weight, &[steps, rows, columns])?;
        frame.add("arrival", self.arrival, &[rows, columns])?;
        frame.set_lengths(self.lengths, 2)?;
        Model::new(paths, frame, goal, &[rows.len, columns.len, steps.len])
    }
}
