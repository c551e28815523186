//! NumPy's arrays, borrowed as they are.

use dp_arrays::{Transitions, Weights};
use numpy::{PyArrayDescrMethods, PyReadonlyArray1, PyReadonlyArrayDyn};
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

macro_rules! array {
    ($($variant:ident $element:ty = $kind:literal $bytes:literal),*) => {
        /// An array of weights.
        pub enum Array<'py> {
            $($variant(PyReadonlyArrayDyn<'py, $element>)),*
        }

        impl Array<'_> {
            pub fn weights(&self) -> Weights<'_> {
                match self {
                    $(Self::$variant(array) => array.as_array().into()),*
                }
            }
        }

        impl<'py> FromPyObject<'_, 'py> for Array<'py> {
            type Error = PyErr;

            fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                let dtype = object.cast::<PyUntypedArray>()?.dtype();
                match (dtype.kind(), dtype.itemsize()) {
                    $(($kind, $bytes) => Ok(Self::$variant(object.extract()?)),)*
                    _ => Err(PyTypeError::new_err(format!("{dtype} is no type of weight"))),
                }
            }
        }
    };
}

array!(
    F64 f64 = b'f' 8, F32 f32 = b'f' 4,
    I64 i64 = b'i' 8, I32 i32 = b'i' 4, I16 i16 = b'i' 2, I8 i8 = b'i' 1,
    U64 u64 = b'u' 8, U32 u32 = b'u' 4, U16 u16 = b'u' 2, U8 u8 = b'u' 1
);

/// The weights of an argument that may have been left out.
pub fn optional<'a>(array: &'a Option<Array>) -> Option<Weights<'a>> {
    array.as_ref().map(Array::weights)
}

/// An array, or the package's tuple for a sparse matrix.
pub enum Matrix<'py> {
    Dense(Array<'py>),
    Sparse(Sparse<'py>),
}

#[derive(FromPyObject)]
pub struct Sparse<'py> {
    shape: [usize; 2],
    rows: PyReadonlyArray1<'py, i64>,
    columns: PyReadonlyArray1<'py, i64>,
    entries: Array<'py>,
}

impl<'py> FromPyObject<'_, 'py> for Matrix<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.is_instance_of::<PyTuple>() {
            true => object.extract().map(Self::Sparse),
            false => object.extract().map(Self::Dense),
        }
    }
}

impl Matrix<'_> {
    pub fn transitions(&self) -> PyResult<Transitions<'_>> {
        Ok(match self {
            Self::Dense(array) => Transitions::Dense(array.weights()),
            Self::Sparse(Sparse { shape, rows, columns, entries }) => Transitions::Sparse {
                shape: *shape,
                rows: rows.as_slice()?,
                columns: columns.as_slice()?,
                entries: entries.weights(),
            },
        })
    }
}
