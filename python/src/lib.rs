//! The extension module `dp_engine._native`. It borrows NumPy's arrays, and asks the models of `dp_arrays`
//! with the interpreter's lock released. The package's Python code is its only caller.

mod arguments;
mod arrays;
mod limits;
mod questions;
mod recurrence;

/// A batch frees and takes the same tables for each instance. The system's allocator would hand their pages
/// back each time, which can double the time of a gradient.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The engine behind `dp_engine`.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::questions::{
        best, control_page, control_sizes, count, gradient, page, sample, sizes, soft_best, solve,
        top, witness,
    };

    /// The version of the package.
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
