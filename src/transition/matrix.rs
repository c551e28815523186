//! The steps from each state of one layer to each of the next.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use castaway::cast;

use crate::weight::{FEW_WEIGHTS, Objective, Parts, Weight, WeightList};

/// A weight for some pairs `(from, to)` of states, for [`Steps::matrix`](crate::Steps::matrix). A
/// pair without an entry is no move.
///
/// Keep a matrix in the plugin, so that a run prepares it once for all the layers that use it. A
/// clone shares the entries, and counts as the same matrix.
///
/// ```
/// # use dp_engine::Matrix;
/// let ring = Matrix::from_entries((0..100).map(|from| (from, (from + 1) % 100, 5)));
/// let full = Matrix::from_rows(2, &[1, 2, 3, 4]);
/// let uphill = Matrix::from_fn(100, 100, |from, to| (from < to).then(|| to - from));
/// ```
///
/// **Cost:** memory for each entry and each row.
#[derive(Clone, Debug)]
pub struct Matrix<W> {
    pub(crate) sparsity: Arc<Sparsity>,
    pub(crate) weights: Arc<[W]>,
}

/// Where the entries of a matrix are, as compressed sparse rows. An entry's *place* counts row by row.
#[derive(Debug)]
pub struct Sparsity {
    /// The place at which each row begins, and that at which the last one ends.
    starts: Vec<usize>,
    /// The column of each entry.
    pub columns: Vec<usize>,
    /// One more than the greatest of those.
    pub width: usize,
    /// Whether every row has one entry in each column.
    pub is_full: bool,
    /// The weights one column after another, once a run has [asked](MatrixForm::by_columns) for them. A matrix
    /// has a pattern to itself, so they are its own.
    by_columns: OnceLock<Box<[f64]>>,
}

impl<W: Weight> Matrix<W> {
    /// The matrix that has `entry(from, to)` for each `from` below `rows` and `to` below `columns`.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> Option<W>,
    ) -> Self {
        let (mut starts, mut kept, mut weights) = (vec![0], Vec::new(), Vec::new());
        for from in 0..rows {
            kept.reserve(columns);
            weights.reserve(columns);
            for to in 0..columns {
                if let Some(weight) = entry(from, to) {
                    kept.push(to);
                    weights.push(weight);
                }
            }
            starts.push(kept.len());
        }
        Self { sparsity: Arc::new(Sparsity::of_rows(starts, kept)), weights: weights.into() }
    }

    /// The matrix that has every entry, with one row of so many `columns` after another in `weights`. It is
    /// the quickest to build, for a layer that has a matrix of its own.
    ///
    /// # Panics
    /// If the weights are not a whole number of rows.
    pub fn from_rows(columns: usize, weights: &[W]) -> Self {
        assert!(
            weights.len().is_multiple_of(columns),
            "the weights of a matrix must fill its rows"
        );
        let (rows, width) = (weights.len() / columns.max(1), columns.min(weights.len()));
        let sparsity = Sparsity {
            starts: (0..=rows).map(|row| row * columns).collect(),
            columns: Vec::from_iter(0..width).repeat(rows),
            width,
            is_full: true,
            by_columns: OnceLock::new(),
        };
        Self { sparsity: Arc::new(sparsity), weights: weights.into() }
    }

    /// The matrix with these entries `(from, to, weight)`, in any order. A pair that comes twice is
    /// two moves.
    pub fn from_entries(entries: impl IntoIterator<Item = (usize, usize, W)>) -> Self {
        let (pairs, weights): (Vec<_>, Vec<_>) =
            entries.into_iter().map(|(from, to, weight)| ([from, to], weight)).unzip();
        let (sparsity, order) = Sparsity::new(&pairs);
        Self {
            sparsity: Arc::new(sparsity),
            weights: order.iter().map(|&entry| weights[entry]).collect(),
        }
    }
}

impl<W> Matrix<W> {
    /// The columns and the weights of the entries in one row, from left to right.
    #[inline]
    pub(crate) fn row(&self, from: usize) -> (&[usize], &[W]) {
        let places = self.sparsity.places(from..from.saturating_add(1));
        (&self.sparsity.columns[places.clone()], &self.weights[places])
    }

    /// Gives `take` a call of this matrix as a form, in which each entry and each of `targets` stands for a
    /// `weight`. It panics unless `targets` is empty, or has one for every column.
    #[inline(always)]
    pub(crate) fn with_form<U: Weight, V: Weight, R>(
        &self,
        targets: &[W],
        weight: impl Fn(W) -> U + Copy,
        most: usize,
        objective: Objective,
        take: impl FnOnce(MatrixForm<V>) -> R,
    ) -> R
    where
        W: Weight,
    {
        let Self { sparsity, weights } = self;
        assert!(
            targets.is_empty() || targets.len() >= sparsity.width,
            "the weights of the targets must cover every column of their matrix"
        );
        take(MatrixForm {
            sparsity,
            entries: WeightList { len: weights.len(), copy: &WeightList::copier(weights, weight) },
            targets: WeightList { len: targets.len(), copy: &WeightList::copier(targets, weight) },
            floats: cast!(&weights[..], &[f64])
                .ok()
                .zip(cast!(targets, &[f64]).ok())
                .filter(|_| objective.is_float()),
            most,
            objective,
        })
    }
}

impl Sparsity {
    /// The pattern of these pairs of a row and a column, and for each of its places the number of a pair.
    fn new(pairs: &[[usize; 2]]) -> (Self, Vec<usize>) {
        let mut order = Vec::from_iter(0..pairs.len());
        order.sort_by_key(|&pair| pairs[pair]);
        let (mut starts, mut columns) = (Vec::new(), Vec::with_capacity(pairs.len()));
        for (place, &pair) in order.iter().enumerate() {
            let [from, to] = pairs[pair];
            starts.resize(from.saturating_add(1), place);
            columns.push(to);
        }
        starts.push(pairs.len());
        (Self::of_rows(starts, columns), order)
    }

    /// The pattern with these rows, up to the last that has an entry.
    fn of_rows(mut starts: Vec<usize>, columns: Vec<usize>) -> Self {
        starts.truncate(starts.partition_point(|&start| start < columns.len()) + 1);
        let mut sparsity =
            Self { starts, columns, width: 0, is_full: false, by_columns: OnceLock::new() };
        let lasts = (0..sparsity.height()).filter_map(|from| sparsity.row(from).last());
        sparsity.width = lasts.max().map_or(0, |last| last.saturating_add(1));
        let is_whole = |from| sparsity.row(from).iter().copied().eq(0..sparsity.width);
        sparsity.is_full = (0..sparsity.height()).all(is_whole);
        sparsity
    }

    /// The pattern of the transpose, and for each of its places that of the same entry here.
    pub fn transposed(&self) -> (Self, Vec<usize>) {
        let mut pairs = Vec::with_capacity(self.len());
        for from in 0..self.height() {
            pairs.extend(self.row(from).iter().map(|&to| [to, from]));
        }
        Self::new(&pairs)
    }

    pub fn height(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// The places of the entries in some `rows`.
    #[inline(always)]
    pub fn places(&self, rows: Range<usize>) -> Range<usize> {
        self.starts[rows.start.min(self.height())]..self.starts[rows.end.min(self.height())]
    }

    /// The columns of the entries in one row, from left to right.
    #[inline(always)]
    pub fn row(&self, from: usize) -> &[usize] {
        &self.columns[self.places(from..from.saturating_add(1))]
    }
}

/// One call of [`Steps::matrix`](crate::Steps::matrix), without its labels.
#[derive(Clone, Copy)]
pub struct MatrixForm<'a, W> {
    pub sparsity: &'a Arc<Sparsity>,
    pub entries: WeightList<'a, W>,
    pub targets: WeightList<'a, W>,
    /// The entries and the targets where the plugin keeps them, if they are `f64` weights that add up.
    pub floats: Option<(&'a [f64], &'a [f64])>,
    /// The greatest coordinate of a state.
    pub most: usize,
    pub objective: Objective,
}

impl<W: Weight> MatrixForm<'_, W> {
    /// Visits the target and the weight of each step out of the state `from`. `target` gives what the list
    /// of targets has for a state.
    #[inline]
    pub fn for_each_step(
        &self,
        from: usize,
        target: impl Fn(usize) -> Option<W>,
        mut visit: impl FnMut(usize, Parts<W>),
    ) {
        let mut place = self.sparsity.places(from..from.saturating_add(1)).start;
        for columns in self.sparsity.row(from).chunks(FEW_WEIGHTS) {
            self.entries.read(place..place + columns.len(), |entries| {
                for (&to, &first) in columns.iter().zip(entries) {
                    let second = target(to);
                    if self.can_reach(to, second) && !self.objective.forbids(first) {
                        visit(to, Parts { first, second });
                    }
                }
            });
            place += columns.len();
        }
    }

    /// The entries of a full matrix of `f64`, one column after another, each padded with 0 to a multiple of 8.
    /// The matrix keeps them, since a batch of short runs would otherwise spend much of its time on this.
    pub fn by_columns(&self) -> Option<&[f64]> {
        let (entries, _) = self.floats.filter(|_| self.sparsity.is_full)?;
        let (height, width) = (self.sparsity.height().next_multiple_of(8), self.sparsity.width);
        Some(self.sparsity.by_columns.get_or_init(|| {
            let mut columns = vec![0.0; height * width];
            for (from, row) in entries.chunks_exact(width).enumerate() {
                columns[from..]
                    .iter_mut()
                    .step_by(height)
                    .zip(row)
                    .for_each(|(own, entry)| *own = *entry);
            }
            columns.into()
        }))
    }

    /// Whether a step can reach the state `to`, which may have a `weight` as a target.
    #[inline(always)]
    pub fn can_reach(&self, to: usize, weight: Option<W>) -> bool {
        to <= self.most && !weight.is_some_and(|weight| self.objective.forbids(weight))
    }

    /// The columns from the first entry of a row to its last, if many of them have entries.
    #[inline]
    pub fn dense_span(&self, from: usize) -> Option<Range<usize>> {
        let row = self.sparsity.row(from);
        if self.sparsity.is_full {
            return (!row.is_empty() && row.len() - 1 <= self.most).then_some(0..row.len());
        }
        let &first = row.first()?;
        let &last = row.last()?;
        (row.len() >= 4 && last <= self.most && last - first < 4 * row.len())
            .then(|| first..last.saturating_add(1))
    }
}
