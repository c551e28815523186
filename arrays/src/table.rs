//! The weights that one argument gives to one instance, which the rules read.

use std::ops::{Deref, Range};

use ndarray::{ArrayView1, ArrayView3, Axis, Ix3, Slice};
use smallvec::SmallVec;

use crate::objective::Sum;
use crate::weights::{Elements, with_view};

/// An array with three axes, of which an argument with fewer uses the last. An axis of length 1
/// broadcasts: every index on it reads the same element.
#[derive(Clone)]
pub(crate) struct Table<'a> {
    pub elements: Elements<'a, Ix3>,
    /// For each axis, 0 if it broadcasts, and otherwise all ones.
    masks: [usize; 3],
}

/// Some consecutive weights of a [`Table`].
pub(crate) enum Row<'a, W> {
    InPlace(&'a [W]),
    /// The table has another type, or its last axis is not contiguous.
    Converted(SmallVec<[W; 4]>),
}

impl<'a> Table<'a> {
    pub fn new(elements: Elements<'a, Ix3>) -> Self {
        let masks = [0, 1, 2].map(|axis| if elements.shape()[axis] == 1 { 0 } else { usize::MAX });
        Self { elements, masks }
    }

    /// Whether the weights are the same all along `axis`.
    #[inline(always)]
    pub fn is_constant(&self, axis: usize) -> bool {
        self.masks[axis] == 0
    }

    /// The same table, in which an axis that repeats one element in memory has that element alone.
    pub fn collapsed(&self) -> Self {
        Self::new(with_view!(self.elements, mut view => {
            for axis in (0..3).map(Axis) {
                if view.stride_of(axis) == 0 && view.len_of(axis) > 1 {
                    view.collapse_axis(axis, 0);
                }
            }
            view.into()
        }))
    }

    /// The same table, with the axes that are named here in this `order`.
    pub fn permuted(&self, order: [usize; 3]) -> Self {
        Self::new(with_view!(&self.elements, view => view.permuted_axes(order).into()))
    }

    /// The weight at an `index`.
    #[inline(always)]
    pub fn get<W: Sum>(&self, index: [usize; 3]) -> W {
        let index = [0, 1, 2].map(|axis| index[axis] & self.masks[axis]);
        if let Some(view) = W::own(self) {
            return view[index];
        }
        // Floats of 32 bits are common, and an argument that was left out is an integer.
        match &self.elements {
            Elements::F32(view) => W::of(0, view[index].into()),
            Elements::I64(view) => W::of(view[index], view[index] as f64),
            _ => self.get_converted(index),
        }
    }

    #[inline(never)]
    fn get_converted<W: Sum>(&self, index: [usize; 3]) -> W {
        with_view!(&self.elements, view => W::of(view[index] as i64, view[index] as f64))
    }

    /// The weights of one `plane`, a row after another, in a table that has these `extents` there.
    #[inline]
    pub fn rows<W: Sum>(&self, plane: usize, [rows, columns]: [usize; 2]) -> Row<'a, W> {
        let in_place = W::own(self)
            .and_then(|view| view.index_axis_move(Axis(0), plane & self.masks[0]).to_slice());
        in_place.filter(|weights| weights.len() == rows * columns).map(Row::InPlace).unwrap_or_else(
            || {
                let mut weights = SmallVec::with_capacity(rows * columns);
                (0..rows)
                    .for_each(|row| weights.extend_from_slice(&self.row([plane, row], 0..columns)));
                Row::Converted(weights)
            },
        )
    }

    /// The weights in some `columns` of one `row`.
    #[inline(always)]
    pub fn row<W: Sum>(&self, row: [usize; 2], columns: Range<usize>) -> Row<'a, W> {
        let row = [0, 1].map(|axis| row[axis] & self.masks[axis]);
        let in_place = W::own(self).and_then(|&view| lane(view, row).to_slice());
        match in_place.and_then(|weights| weights.get(columns.clone())) {
            Some(weights) => Row::InPlace(weights),
            None => Row::Converted(self.convert_row(row, columns)),
        }
    }

    #[inline(never)]
    fn convert_row<W: Sum>(&self, row: [usize; 2], columns: Range<usize>) -> SmallVec<[W; 4]> {
        if self.is_constant(2) || columns.len() == 1 {
            return SmallVec::from_elem(self.get([row[0], row[1], columns.start]), columns.len());
        }
        SmallVec::from_vec(with_view!(self.elements, view => {
            let convert = |&element| W::of(element as i64, element as f64);
            let weights = lane(view, row).slice_axis_move(Axis(0), Slice::from(columns));
            match weights.to_slice() {
                Some(weights) => weights.iter().map(convert).collect(),
                None => (0..weights.len()).map(|column| convert(&weights[column])).collect(),
            }
        }))
    }
}

#[inline(always)]
fn lane<T>(view: ArrayView3<T>, [first, second]: [usize; 2]) -> ArrayView1<T> {
    view.index_axis_move(Axis(0), first).index_axis_move(Axis(0), second)
}

/// Evaluates `$body` with `$get` bound to a function from a row and a column of the first plane of a `$table`
/// to its weight `$W`. The common types of element each get a copy of `$body`, whose loops test no type.
macro_rules! with_cells {
    ($table:expr, $W:ty, $get:ident => $body:expr) => {{
        let table: &$crate::table::Table = $table;
        let broadcasts = table.is_constant(1) || table.is_constant(2);
        match (&table.elements, <$W>::IS_WHOLE, broadcasts) {
            ($crate::weights::Elements::F64(view), false, false) => with_cells!(view, $W, $get; $body),
            ($crate::weights::Elements::F32(view), false, false) => with_cells!(view, $W, $get; $body),
            ($crate::weights::Elements::I64(view), true, false) => with_cells!(view, $W, $get; $body),
            _ => {
                let $get = |row: usize, column: usize| table.get::<$W>([0, row, column]);
                $body
            }
        }
    }};
    ($view:ident, $W:ty, $get:ident; $body:expr) => {{
        let plane = $view.index_axis(ndarray::Axis(0), 0);
        #[allow(clippy::unnecessary_cast, reason = "each type has the same casts")]
        let $get = move |row: usize, column: usize| <$W>::of(plane[[row, column]] as i64, plane[[row, column]] as f64);
        $body
    }};
}

pub(crate) use with_cells;

impl<W> Deref for Row<'_, W> {
    type Target = [W];

    #[inline(always)]
    fn deref(&self) -> &[W] {
        match self {
            Self::InPlace(weights) => weights,
            Self::Converted(weights) => weights,
        }
    }
}

impl<W> AsRef<[W]> for Row<'_, W> {
    #[inline(always)]
    fn as_ref(&self) -> &[W] {
        self
    }
}
