//! The values along a walk through a lattice in bit vectors. The pass keeps the first row of each group,
//! and the chart recomputes the rows of one group as the walk reaches it.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use super::BitLattice;
use crate::backend::Memory;
use crate::driver::{Chart, Context, Focus};
use crate::error::Result;
use crate::kernel::differences::BITS;
use crate::state::Vertex;
use crate::transition::Node;
use crate::weight::Cost;

/// The part of a row that one group advances.
pub(super) struct Checkpoint {
    vectors: Range<usize>,
    words: Vec<u64>,
    /// The sum of the differences in the vectors before these.
    before: u64,
    _memory: Memory,
}

impl Checkpoint {
    /// Copies some `vectors` of a `row`. Those before the `previous` checkpoint's have not changed since.
    pub fn new(
        lattice: &BitLattice,
        row: &[u64],
        vectors: Range<usize>,
        previous: Option<&Self>,
        context: &Context,
    ) -> Result<Self> {
        let size = lattice.vector_words();
        let (first, before) = previous.map_or((0, 0), |own| (own.vectors.start, own.before));
        let before = before + lattice.total(&row[first * size..], (vectors.start - first) * BITS);
        let words = &row[vectors.start * size..vectors.end * size];
        let mut memory = context.memory.open();
        memory.grow(size_of_val(words) + 2 * size_of::<Self>())?;
        Ok(Self { vectors, words: words.into(), before, _memory: memory })
    }
}

pub(super) struct BitChart {
    lattice: Arc<BitLattice>,
    checkpoints: Vec<Checkpoint>,
    /// See [`BitLattice::near_edges`].
    near_edges: [Vec<i128>; 2],
    /// The group whose rows are held, and those rows, from its checkpoint to the next.
    group: Option<usize>,
    words: Vec<u64>,
    /// One for each row.
    marks: Vec<Cell<Mark>>,
    _memory: Memory,
}

/// The vector of a row that was read last, and the sum of the differences before it.
#[derive(Clone, Copy, Default)]
struct Mark {
    vector: usize,
    before: u64,
}

impl BitChart {
    pub fn new(
        lattice: Arc<BitLattice>,
        checkpoints: Vec<Checkpoint>,
        near_edges: [Vec<i128>; 2],
        mut memory: Memory,
    ) -> Result<Self> {
        let longest = checkpoints.iter().map(|own| own.words.len()).max().unwrap_or(0);
        let words = memory.filled((lattice.group + 1) * longest, 0)?;
        let marks = memory.filled(lattice.group + 1, Cell::default())?;
        Ok(Self { lattice, checkpoints, near_edges, group: None, words, marks, _memory: memory })
    }

    /// The row and the column of a node.
    fn locate(&self, vertex: Vertex) -> [usize; 2] {
        let &Node { i, j, .. } = vertex.state.typed();
        let BitLattice { axes, rows, columns, .. } = *self.lattice;
        [rows - [i, j][axes[0]], columns - [i, j][axes[1]]]
    }
}

impl Chart<Cost> for BitChart {
    fn focus(&mut self, vertex: Vertex, _: Focus) -> Result<()> {
        let lattice = &*self.lattice;
        let group = self.locate(vertex)[0].saturating_sub(1) / lattice.group;
        if self.group.replace(group) != Some(group) {
            let Checkpoint { vectors, words, .. } = &self.checkpoints[group];
            let (first, length) = (group * lattice.group, words.len());
            self.words[..length].copy_from_slice(words);
            for done in 0..lattice.group.min(lattice.rows - first) {
                self.words.copy_within(done * length..(done + 1) * length, (done + 1) * length);
                let row = &mut self.words[(done + 1) * length..][..length];
                lattice.advance(first + done, vectors.start, &mut [lattice.far_gains[0]], row);
            }
            self.marks.fill(Cell::default());
        }
        Ok(())
    }

    fn value(&self, vertex: Vertex) -> Option<Cow<'_, Cost>> {
        let lattice = &*self.lattice;
        let [row, column] = self.locate(vertex);
        let on_edges = [
            self.near_edges[0].get(row).filter(|_| column == lattice.columns),
            self.near_edges[1].get(column).filter(|_| row == lattice.rows),
        ];
        if let Some(&cost) = on_edges.into_iter().flatten().min() {
            return Some(Cow::Owned(Cost::from_whole(cost)));
        }
        let checkpoint = &self.checkpoints[self.group?];
        let (vectors, length) = (&checkpoint.vectors, checkpoint.words.len());
        let within =
            column.checked_sub(vectors.start * BITS).filter(|&own| own <= vectors.len() * BITS)?;
        let place = row.checked_sub(self.group? * lattice.group)?;
        let mark = self.marks.get(place)?;
        let from =
            |vector: usize| &self.words[place * length..][vector * lattice.vector_words()..length];
        let (old, vector) = (mark.get(), within / BITS);
        let between =
            lattice.total(from(vector.min(old.vector)), vector.abs_diff(old.vector) * BITS);
        let before = if vector < old.vector { old.before - between } else { old.before + between };
        mark.set(Mark { vector, before });
        let total = checkpoint.before + before + lattice.total(from(vector), within % BITS);
        Some(Cow::Owned(Cost::from_whole(lattice.cost([row, column], total))))
    }
}
