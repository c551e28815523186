//! The names of the shipped backends.

/// The shipped backends. All give the same answers; they differ in time and memory. With float weights
/// they may differ in the last digits, and so in which of two equally good solutions comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// Picks a hash table or an array, and changes its mind as the tables fill up. If its choice runs
    /// out of memory, it tries the others. [`Stats`](crate::Stats) says what it chose and why.
    #[default]
    Auto,
    /// An array with a cell for every state of the [`Space`](crate::Space). The only backend with row kernels.
    Dense,
    /// A hash table of the reached states. Needs no space, and with `Auto` the only one to prune.
    Hash,
    /// An array over the [`Space`](crate::Space) whose pages of 512 cells are allocated on first touch.
    Paged,
    /// A segment tree over a range of states, at O(log n) a block. It serves a layered problem whose
    /// steps are all constant blocks that keep their states where they are, `set` them, move a single
    /// one, or stop. Any other problem runs as on `Dense`.
    Tree,
}

impl Storage {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Dense => "dense",
            Self::Hash => "hash",
            Self::Paged => "paged",
            Self::Tree => "tree",
        }
    }
}
