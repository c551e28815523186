//! Some rows from a few others, cell by cell: the row operation of a lattice.

/// The most rows that share a varying weight in one stencil, that have a constant one, and that it
/// makes.
pub(crate) const TERMS: usize = 3;

/// `varying ⊗ (⊕ shared) ⊕ (⊕ weight ⊗ constant)`, for each of some lists of weights. Each row is
/// at least as long as the results.
pub(crate) struct Stencil<'a, C> {
    pub varying: Varying<'a, C>,
    pub shared: &'a [&'a [C]],
    pub constant: &'a [&'a [C]],
    pub weights: &'a [[C; TERMS]],
    /// The cells of a result, and those from the start of one to the start of the next.
    pub length: usize,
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
