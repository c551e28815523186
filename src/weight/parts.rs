//! The weight of one move, as the engine passes it on.

/// A weight in one part or two. Each is lifted alone and they are joined in order, as for two moves
/// in a row, so the weight type needs no sum of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parts<W> {
    pub first: W,
    pub second: Option<W>,
}

impl<W> From<W> for Parts<W> {
    #[inline(always)]
    fn from(first: W) -> Self {
        Self { first, second: None }
    }
}

impl<W> Parts<W> {
    /// The `join` of what `lift` makes of each part.
    #[inline(always)]
    pub fn lift<V>(self, mut lift: impl FnMut(W) -> V, join: impl FnOnce(&V, &V) -> V) -> V {
        let first = lift(self.first);
        match self.second {
            None => first,
            Some(second) => join(&first, &lift(second)),
        }
    }

    #[inline(always)]
    pub fn map<U>(self, convert: impl Fn(W) -> U) -> Parts<U> {
        Parts { first: convert(self.first), second: self.second.map(convert) }
    }

    pub fn iter(self) -> impl Iterator<Item = W> {
        std::iter::once(self.first).chain(self.second)
    }
}
