//! The arguments of a model, checked against its sizes by NumPy's rules for broadcasting.

use ndarray::{ArrayView2, ArrayViewD, Axis, Ix2, Ix4, aview0};

use crate::error::{Result, place, refuse, tuple};
use crate::table::Table;
use crate::weights::{Elements, Transitions, View, Weights, with_view};

/// One size of a model, such as the number of its states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    /// Its letter in the documentation of the model.
    pub name: &'static str,
    /// Its length.
    pub len: usize,
}

impl Side {
    /// The side that several arguments share. Each comes as its shape, and the place of the axis from the
    /// end, counted from 1. The length is `otherwise` if none has that axis.
    pub(crate) fn shared(name: &'static str, axes: &[(&[usize], usize)], otherwise: usize) -> Self {
        let length =
            |&(shape, place): &(&[usize], usize)| Some(shape[shape.len().checked_sub(place)?]);
        let len =
            axes.iter().filter_map(length).reduce(|len, own| if len == 1 { own } else { len });
        Self { name, len: len.unwrap_or(otherwise) }
    }

    /// The last sides of an `argument` that gives its model's sizes, and so cannot broadcast.
    pub(crate) fn of<const N: usize>(
        argument: &str,
        shape: &[usize],
        names: [&'static str; N],
    ) -> Result<[Self; N]> {
        let Some(lengths) = shape.last_chunk::<N>() else {
            refuse!(
                "{argument} has the shape {}, but needs the axes {}",
                tuple(shape),
                tuple(&names)
            );
        };
        Ok(std::array::from_fn(|axis| Self { name: names[axis], len: lengths[axis] }))
    }
}

/// The shape of an argument, which is that of a number if the argument is left out.
pub(crate) fn shape_of<'w>(weights: &'w Option<Weights>) -> &'w [usize] {
    weights.as_ref().map_or(&[], Weights::shape)
}

/// The greatest of some `lengths` in one column, which gives a size that no argument does.
pub(crate) fn longest(lengths: &Option<ArrayViewD<i64>>, column: Option<usize>) -> usize {
    let lengths = lengths.iter().flatten().copied();
    let most = match column {
        Some(column) => lengths.skip(column).step_by(2).max(),
        None => lengths.max(),
    };
    most.unwrap_or(1).max(1) as usize
}

/// One array of weights.
pub(crate) struct Argument<'a> {
    pub name: &'static str,
    /// Whether the caller gave it. Otherwise it is 0.
    pub is_given: bool,
    /// The batch is on axis 0, and the model's own axes come last.
    elements: Elements<'a, Ix4>,
    /// The number of axes that the caller gave it, and that the model has for it beside the batch.
    given_axes: usize,
    own_axes: usize,
    /// Where the elements are, if they are the entries of a sparse matrix.
    pub pattern: Option<Pattern<'a>>,
}

/// The row and the column of each entry of a sparse matrix.
#[derive(Clone, Copy)]
pub(crate) struct Pattern<'a> {
    rows: &'a [i64],
    columns: &'a [i64],
}

impl Pattern<'_> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The row and the column of one `entry`.
    pub fn pair(&self, entry: usize) -> [usize; 2] {
        [self.rows[entry] as usize, self.columns[entry] as usize]
    }
}

impl<'a> Argument<'a> {
    /// The length of each axis, with the batch first.
    pub fn shape(&self) -> &[usize] {
        self.elements.shape()
    }

    /// Whether every instance has the same weights.
    pub fn is_shared(&self) -> bool {
        self.shape()[0] == 1
    }

    /// The weights of one `instance`.
    pub fn table(&self, instance: usize) -> Table<'a> {
        let instance = if self.is_shared() { 0 } else { instance };
        Table::new(
            with_view!(&self.elements, view => view.index_axis_move(Axis(0), instance).into()),
        )
    }

    /// An element in the caller's terms, from its `index` in the table of an `instance`. Without the
    /// last coordinate, it is a row.
    pub fn place(&self, instance: usize, index: &[usize]) -> String {
        if let (Some(pattern), Some(&entry)) = (self.pattern, index.last()) {
            return place(self.name, &pattern.pair(entry));
        }
        let all = std::iter::once(&instance).chain(index).zip(self.shape()).enumerate();
        let is_given = |axis| match axis {
            0 => self.given_axes > self.own_axes,
            _ => 4 - axis <= self.given_axes.min(self.own_axes),
        };
        let given = all.filter(|&(axis, _)| is_given(axis));
        place(self.name, &Vec::from_iter(given.map(|(_, (&at, &len))| at.min(len - 1))))
    }
}

/// The arguments of a model, and the sizes that they fit.
pub(crate) struct Frame<'a> {
    pub sides: Vec<Side>,
    /// The axis that may come before an argument's own: the batch, or the stages of a control problem.
    pub leading: Option<Side>,
    /// Whether the arguments decide if there is such an axis, and how long.
    is_batch: bool,
    pub arguments: Vec<Argument<'a>>,
    /// A row for each instance or one for all, with a column for each of the first sides.
    lengths: Option<View<'a, i64, Ix2>>,
    /// No solution has more weights than this.
    pub terms: usize,
}

impl<'a> Frame<'a> {
    /// A frame for a batch, whose first so many `sides` measure how long a solution is.
    pub fn batch(sides: &[Side], measures: usize) -> Self {
        let length = sides[..measures].iter().fold(0, |sum, side| side.len.saturating_add(sum));
        Self { is_batch: true, terms: length.saturating_mul(5), ..Self::single(sides, None) }
    }

    /// A frame for one instance, whose arguments may have an axis for these `stages`.
    pub fn single(sides: &[Side], stages: Option<Side>) -> Self {
        Self {
            sides: sides.to_vec(),
            leading: stages,
            is_batch: false,
            arguments: Vec::new(),
            lengths: None,
            terms: stages.map_or(1, |stages| stages.len.saturating_add(1)),
        }
    }

    /// The number of instances.
    pub fn instances(&self) -> usize {
        self.leading.map_or(1, |batch| batch.len)
    }

    /// Whether all arguments are integers.
    pub fn is_whole(&self) -> bool {
        self.arguments.iter().all(|argument| argument.elements.is_whole())
    }

    /// Adds the next argument, which must broadcast to these `sides`, after a leading axis if it has one.
    pub fn add(
        &mut self,
        name: &'static str,
        weights: impl Into<Option<Weights<'a>>>,
        sides: &[Side],
    ) -> Result<()> {
        let weights = weights.into();
        let is_given = weights.is_some();
        let Weights(elements) = weights.unwrap_or_else(|| aview0(&0_i64).into());
        let given_axes = elements.shape().len();
        self.fit(name, elements.shape(), sides)?;
        let first_own = usize::from(given_axes > sides.len());
        let elements = with_view!(elements, mut view => {
            (given_axes..4).for_each(|_| view.insert_axis_inplace(Axis(first_own)));
            view.into_dimensionality().expect("the view has four axes").into()
        });
        self.arguments.push(Argument {
            name,
            is_given,
            elements,
            given_axes,
            own_axes: sides.len(),
            pattern: None,
        });
        Ok(())
    }

    /// Adds the argument `transition`, which must broadcast to the `dense` sides, or have the `sparse` shape.
    pub fn add_transitions(
        &mut self,
        transitions: Transitions<'a>,
        dense: &[Side],
        sparse: [usize; 2],
    ) -> Result<()> {
        let (shape, rows, columns, entries) = match transitions {
            Transitions::Dense(weights) => return self.add("transition", weights, dense),
            Transitions::Sparse { shape, rows, columns, entries } => {
                (shape, rows, columns, entries)
            }
        };
        if shape != sparse {
            refuse!(
                "transition has the shape {}, but a sparse one needs {}",
                tuple(&shape),
                tuple(&sparse)
            );
        }
        for (indices, len) in [rows, columns].into_iter().zip(shape) {
            if entries.shape() != [indices.len()]
                || indices.iter().any(|&at| at as u64 >= len as u64)
            {
                refuse!(
                    "transition needs a row and a column within its shape for each of its entries"
                );
            }
        }
        self.add("transition", entries, &[Side { name: "entries", len: rows.len() }])?;
        self.arguments
            .last_mut()
            .into_iter()
            .for_each(|own| own.pattern = Some(Pattern { rows, columns }));
        Ok(())
    }

    /// Fails unless an argument of this `shape` broadcasts to the `sides`, and none of them is empty
    /// that the model needs.
    pub fn fit(&mut self, name: &str, shape: &[usize], sides: &[Side]) -> Result<()> {
        if self.is_batch && shape.len() > sides.len() && self.instances() == 1 {
            self.leading = Some(Side { name: "B", len: shape[0] });
        }
        let all = || self.leading.iter().chain(sides);
        let fits = |(&len, side): (&usize, &Side)| len == side.len || len == 1;
        if shape.len() > all().count() || !shape.iter().rev().zip(all().rev()).all(fits) {
            let wanted = Vec::from_iter(all().map(|side| format!("{} = {}", side.name, side.len)));
            let (shape, wanted) = (tuple(shape), tuple(&wanted));
            refuse!("{name} has the shape {shape}, which does not broadcast to {wanted}");
        }
        let is_empty = |side: &&Side| side.len == 0 && self.sides.contains(side);
        if let Some(side) = sides.iter().find(is_empty) {
            refuse!("{name} has the shape {}, but {} must be at least 1", tuple(shape), side.name);
        }
        Ok(())
    }

    /// Sets each instance's own length on the first so many sides.
    pub fn set_lengths(
        &mut self,
        lengths: Option<ArrayViewD<'a, i64>>,
        sides: usize,
    ) -> Result<()> {
        let Some(mut lengths) = lengths else { return Ok(()) };
        let pair = [Side { name: "sides", len: 2 }];
        self.fit("lengths", lengths.shape(), &pair[..sides - 1])?;
        if sides == 2 && lengths.shape().last() != Some(&2) {
            refuse!("lengths has the shape {}, but needs a pair (N, M)", tuple(lengths.shape()));
        }
        let is_batched = lengths.ndim() == sides;
        if sides == 1 {
            lengths.insert_axis_inplace(Axis(lengths.ndim()));
        }
        if !is_batched {
            lengths.insert_axis_inplace(Axis(0));
        }
        let mut lengths: ArrayView2<i64> = lengths.into_dimensionality().expect("it has two axes");
        if lengths.nrows() > 1 && lengths.stride_of(Axis(0)) == 0 {
            lengths.collapse_axis(Axis(0), 0);
        }
        for ((instance, column), &length) in lengths.indexed_iter() {
            let Side { name, len } = self.sides[column];
            if length < 1 || length as u64 > len as u64 {
                let index = [instance, column];
                let own = place("lengths", &index[usize::from(!is_batched)..sides]);
                refuse!("{own} is {length}, but must be from 1 to {name} = {len}");
            }
        }
        self.lengths = Some(lengths);
        Ok(())
    }

    /// The length of one `side` in one `instance`.
    pub fn length(&self, instance: usize, side: usize) -> usize {
        match &self.lengths {
            Some(lengths) => lengths[[instance.min(lengths.nrows() - 1), side]] as usize,
            None => self.sides[side].len,
        }
    }
}

/// Some `offsets` as the engine takes them. One that does not fit leaves every space, as its stand-in does.
pub(crate) fn signed<'o>(offsets: impl Iterator<Item = &'o i64>) -> Vec<isize> {
    offsets.map(|&offset| offset.try_into().unwrap_or(isize::MAX)).collect()
}
