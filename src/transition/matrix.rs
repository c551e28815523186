//! The steps from each state of one layer to each of the next.

use std::ops::Range;
use std::sync::Arc;

use super::Goal;
use crate::weight::{Parts, Weight};

/// A weight for some pairs `(from, to)` of states, for [`Steps::matrix`](crate::Steps::matrix). A
/// pair without an entry is no move.
///
/// Keep a matrix in the plugin, so that a run prepares it once for all the layers that use it. A
/// clone shares the entries, and counts as the same matrix.
///
/// ```
/// # use dp_engine::Matrix;
/// let ring = Matrix::from_entries((0..100).map(|from| (from, (from + 1) % 100, 5)));
/// let uphill = Matrix::from_fn(100, 100, |from, to| (from < to).then(|| to - from));
/// ```
///
/// **Cost:** memory for each entry and each row.
#[derive(Clone, Debug)]
pub struct Matrix<W>(pub(crate) Arc<Entries<W>>);

/// Compressed sparse rows.
#[derive(Debug)]
pub(crate) struct Entries<W> {
    /// Where each row begins in the list, and where the last one ends.
    starts: Vec<usize>,
    list: Vec<(usize, W)>,
    /// One more than the greatest column.
    pub columns: usize,
}

impl<W: Weight> Matrix<W> {
    /// The matrix that has `entry(from, to)` for each `from` below `rows` and `to` below `columns`.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> Option<W>,
    ) -> Self {
        let pairs = (0..rows).flat_map(|from| (0..columns).map(move |to| (from, to)));
        Self::from_entries(pairs.filter_map(|(from, to)| Some((from, to, entry(from, to)?))))
    }

    /// The matrix with these entries `(from, to, weight)`, in any order. A pair that comes twice is
    /// two moves.
    pub fn from_entries(entries: impl IntoIterator<Item = (usize, usize, W)>) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_key(|&(from, to, _)| (from, to));
        let (mut starts, mut columns) = (Vec::new(), 0);
        for (place, &(from, to, _)) in entries.iter().enumerate() {
            starts.resize(from.saturating_add(1), place);
            columns = to.saturating_add(1).max(columns);
        }
        starts.push(entries.len());
        let list = entries.into_iter().map(|(_, to, weight)| (to, weight)).collect();
        Self(Arc::new(Entries { starts, list, columns }))
    }
}

impl<W> Entries<W> {
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// The columns and weights of a row, from left to right.
    #[inline(always)]
    pub fn row(&self, from: usize) -> &[(usize, W)] {
        if from < self.rows() { &self.list[self.starts[from]..self.starts[from + 1]] } else { &[] }
    }
}

/// One call of [`Steps::matrix`](crate::Steps::matrix), without its labels.
#[derive(Clone, Copy)]
pub struct MatrixWeights<'a, W> {
    pub(crate) matrix: &'a Matrix<W>,
    pub(crate) targets: &'a [W],
    /// The greatest coordinate of a state.
    pub(crate) most: usize,
    goal: Goal,
}

impl<'a, W: Weight> MatrixWeights<'a, W> {
    #[inline(always)]
    pub(crate) fn new(matrix: &'a Matrix<W>, targets: &'a [W], most: usize, goal: Goal) -> Self {
        assert!(
            targets.is_empty() || targets.len() >= matrix.0.columns,
            "the weights of the targets must cover every column of their matrix"
        );
        Self { matrix, targets, most, goal }
    }

    /// The weight of the target `to`, if targets have any; `None` if no step can reach it.
    #[inline(always)]
    pub(crate) fn target(&self, to: usize) -> Option<Option<W>> {
        let weight = self.targets.get(to).copied();
        (to <= self.most && !weight.is_some_and(|weight| self.goal.forbids(weight)))
            .then_some(weight)
    }

    /// The target and the weight of each step out of `from`.
    #[inline(always)]
    pub(crate) fn steps(self, from: usize) -> impl Iterator<Item = (usize, Parts<W>)> {
        self.matrix.0.row(from).iter().filter_map(move |&(to, first)| {
            let second = self.target(to).filter(|_| !self.goal.forbids(first))?;
            Some((to, Parts { first, second }))
        })
    }

    /// The columns from the first entry of a row to its last, if many of them have entries.
    pub(crate) fn dense_span(&self, from: usize) -> Option<Range<usize>> {
        let row = self.matrix.0.row(from);
        let (first, last) = (row.first()?.0, row.last()?.0);
        (row.len() >= 4 && last <= self.most && last - first < 4 * row.len())
            .then(|| first..last.saturating_add(1))
    }

    pub(crate) fn goal(&self) -> Goal {
        self.goal
    }
}
