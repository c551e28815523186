//! The row operation of a lattice, which computes some rows from a few others, cell by cell.
//!
//! A tile of the lattice driver builds a [`Stencil`] for each anti-diagonal, and gives it to
//! [`RowAlgebra::apply`](super::RowAlgebra::apply).

/// A stencil has at most this many shared rows, this many constant rows, and this many results.
pub(crate) const TERMS: usize = 3;

/// Each result is `varying ⊗ (⊕ shared) ⊕ (⊕ weight ⊗ constant)`. Every row that is read is at
/// least as long as a result.
pub(crate) struct Stencil<'a, C> {
    pub varying: Varying<'a, C>,
    /// The rows that are joined to the varying weights.
    pub shared: &'a [&'a [C]],
    /// The rows that are each joined to a constant weight.
    pub constant: &'a [&'a [C]],
    /// For each result, the weight of each constant row.
    pub weights: &'a [[C; TERMS]],
    /// The cells of a result.
    pub length: usize,
    /// The cells from the start of one result to the start of the next.
    pub stride: usize,
    /// Whether the cells are overwritten, rather than merged into.
    pub fresh: bool,
}

/// A weight for each cell.
pub(crate) enum Varying<'a, C> {
    /// For a stencil without shared rows.
    None,
    Row(&'a [C]),
    /// One weight where two rows of codes are equal, and another where they differ.
    Match {
        codes: [&'a [C]; 2],
        equal: &'a C,
        other: &'a C,
    },
}
