//! A borrowed array of numbers of any type.

use ndarray::{ArrayBase, ArrayView, Dimension, IxDyn, ViewRepr};

/// An [`ArrayView`]. With its last parameter spelt out, a type that holds one can shorten its lifetime.
pub(crate) type View<'a, T, D> = ArrayBase<ViewRepr<&'a T>, D, T>;

/// An array of weights, borrowed in its own type and layout. Any [`ArrayView`] of `f32`, `f64` or an
/// integer of up to 64 bits converts to one.
#[derive(Clone)]
pub struct Weights<'a>(pub(crate) Elements<'a, IxDyn>);

/// The weights of going from one state to another.
#[derive(Clone)]
pub enum Transitions<'a> {
    /// A weight for every pair.
    Dense(Weights<'a>),
    /// A weight for some pairs, each listed once. The other pairs are no moves.
    Sparse {
        /// The numbers of rows and of columns.
        shape: [usize; 2],
        /// The row of each entry.
        rows: &'a [i64],
        /// The column of each entry.
        columns: &'a [i64],
        /// The weight of each entry, on one axis.
        entries: Weights<'a>,
    },
}

impl<'a, T: Into<Weights<'a>>> From<T> for Transitions<'a> {
    fn from(weights: T) -> Self {
        Self::Dense(weights.into())
    }
}

macro_rules! elements {
    ($($variant:ident $element:ty),*) => {
        /// A view with `D` axes, of one of the types of number.
        #[derive(Clone)]
        pub(crate) enum Elements<'a, D: Dimension> {
            $($variant(View<'a, $element, D>)),*
        }

        $(impl<'a, D: Dimension> From<ArrayView<'a, $element, D>> for Elements<'a, D> {
            #[inline(always)]
            fn from(view: ArrayView<'a, $element, D>) -> Self {
                Self::$variant(view)
            }
        }

        impl<'a, D: Dimension> From<ArrayView<'a, $element, D>> for Weights<'a> {
            fn from(view: ArrayView<'a, $element, D>) -> Self {
                Self(view.into_dyn().into())
            }
        })*
    };
}

elements!(F64 f64, F32 f32, I64 i64, I32 i32, I16 i16, I8 i8, U64 u64, U32 u32, U16 u16, U8 u8);

/// Evaluates `$body` with `$view` bound to the view in some [`Elements`], whatever its type.
macro_rules! with_view {
    ($elements:expr, $view:pat => $body:expr) => {
        $crate::weights::with_view!($elements, $view => $body; F64 F32 I64 I32 I16 I8 U64 U32 U16 U8)
    };
    ($elements:expr, $view:pat => $body:expr; $($variant:ident)*) => {
        match $elements {
            $(#[allow(clippy::unnecessary_cast, reason = "each type has the same casts")]
            $crate::weights::Elements::$variant($view) => $body,)*
        }
    };
}

pub(crate) use with_view;

impl<D: Dimension> Elements<'_, D> {
    pub fn shape(&self) -> &[usize] {
        with_view!(self, view => view.shape())
    }

    pub fn is_whole(&self) -> bool {
        !matches!(self, Self::F64(_) | Self::F32(_))
    }
}

impl Weights<'_> {
    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }
}
