//! Where a row of computed weights goes: into a buffer, or straight into least costs.
//!
//! A buffer serves every algebra. But a weight that is cheap to compute takes as long to store and read
//! again. So the loop for 64-bit costs, which gain the least from vectors, is compiled into the plugin.

use std::ops::Range;

use super::{NumberType, Weight, Word, recast};

/// So many weights of a list are read without an allocation.
pub const FEW_WEIGHTS: usize = 64;

/// A plugin's list of weights, as the engine's weights `W`.
#[derive(Clone, Copy)]
pub struct WeightList<'a, W> {
    pub len: usize,
    /// Writes the weights from a place on.
    pub copy: &'a dyn Fn(usize, &mut [W]),
}

impl<W: Weight> WeightList<'_, W> {
    /// The weight at a `place`, if the list is so long.
    #[inline]
    pub fn get(&self, place: usize) -> Option<W> {
        (place < self.len).then(|| {
            let mut weight = W::default();
            (self.copy)(place, std::slice::from_mut(&mut weight));
            weight
        })
    }

    /// The function `copy` for a list of `items`, each of which stands for a `weight`.
    #[inline(always)]
    pub fn copier<T: Copy, U: Weight>(
        items: &[T],
        weight: impl Fn(T) -> U,
    ) -> impl Fn(usize, &mut [W]) {
        move |first, row| _ = fill_row(row, items[first..].iter().map(|&item| recast(weight(item))))
    }

    /// The weights at those of the `places` that the list has.
    pub fn load(&self, places: Range<usize>) -> Vec<W> {
        self.read(places, <[W]>::to_vec)
    }

    /// Shows `reader` those weights.
    #[inline]
    pub fn read<R>(&self, places: Range<usize>, reader: impl FnOnce(&[W]) -> R) -> R {
        let places = places.start.min(self.len)..places.end.min(self.len);
        let (mut few, mut many) = ([W::default(); FEW_WEIGHTS], Vec::new());
        let weights = few.get_mut(..places.len()).unwrap_or_else(|| {
            many = vec![W::default(); places.len()];
            &mut many
        });
        (self.copy)(places.start, weights);
        reader(weights)
    }
}

/// Takes some equally long rows of weights. It is passed by reference, since a copy would wait for
/// the stores that have just made it.
pub enum WeightRows<'a, W> {
    /// Gets them one after another.
    Buffer(&'a mut [W]),
    Whole(Relaxation<'a, i64>),
    Real(Relaxation<'a, f64>),
}

/// The operands of a row operation. Each row of weights is joined to the value of its term, and to the
/// `cells` from the term's place on. The results are merged `into` one row.
pub struct Operands<'a, C> {
    pub terms: &'a [(usize, C)],
    pub cells: &'a [C],
    pub into: &'a mut [C],
}

/// A row operation on least costs.
pub struct Relaxation<'a, L> {
    pub lanes: Lanes<L>,
    pub operands: Operands<'a, L>,
}

/// How a weight becomes a cost.
#[derive(Clone, Copy)]
pub struct Lanes<L> {
    /// Whether a cost is a weight negated, as it is for a maximum.
    pub negates: bool,
    /// The least and the greatest weight that the lanes hold.
    pub accepted: (L, L),
    /// 0, which the compiler does not know. Adding it keeps a minimum from becoming a masked store.
    pub nothing: L,
}

impl<W: Weight> WeightRows<'_, W> {
    /// Takes rows of a plugin's own weights from `row`, which gets the number of one and its length. A split
    /// has a row for each of its `cuts`, which is joined to the value of its term. A block has no cuts and
    /// one row, and the value of its term is not read.
    ///
    /// It says whether each was long enough, and had only weights that are accepted. A relaxation is declined
    /// unless it `negates` as the plugin's own goal does, since its loop is compiled for that.
    #[inline(always)]
    pub fn take<I: Iterator<Item: Weight>>(
        &mut self,
        negates: bool,
        cuts: Option<usize>,
        row: impl Fn(usize, usize) -> I,
    ) -> bool {
        match self {
            Self::Buffer(buffer) => {
                let count = cuts.unwrap_or(1);
                let (length, mut written) = (buffer.len() / count, 0);
                for number in 0..count {
                    written += fill_row(
                        &mut buffer[number * length..][..length],
                        row(number, length).map(recast),
                    );
                }
                written == buffer.len()
            }
            Self::Whole(relaxation) => relaxation.take(negates, cuts.is_some(), row),
            Self::Real(relaxation) => relaxation.take(negates, cuts.is_some(), row),
        }
    }
}

impl<L: Lane> Relaxation<'_, L> {
    /// The same operation, for a shorter time.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Relaxation<'_, L> {
        let Operands { terms, cells, ref mut into } = self.operands;
        Relaxation { lanes: self.lanes, operands: Operands { terms, cells, into } }
    }

    #[inline(always)]
    fn take<W: Weight, I: Iterator<Item = W>>(
        &mut self,
        negates: bool,
        joins_terms: bool,
        row: impl Fn(usize, usize) -> I,
    ) -> bool {
        let Self { lanes, operands: Operands { terms, cells, .. } } = *self;
        let into = &mut *self.operands.into;
        // No loop is compiled for the lanes of another kind of weight.
        if NumberType::of::<W>().is_float() != L::IS_FLOAT || lanes.negates != negates {
            return false;
        }
        let lanes = Lanes { negates, ..lanes };
        let (length, mut taken, mut faults) = (into.len(), 0, 0);
        for (number, &(first, value)) in terms.iter().enumerate() {
            let pairs = into.iter_mut().zip(&cells[first..][..length]);
            for ((cell, &rest), weight) in pairs.zip(row(number, length)) {
                let cost = lanes.cost(weight, &mut faults);
                let offer = if joins_terms { cost.plus(value) } else { cost }.plus(rest);
                *cell = if offer < *cell { offer } else { *cell }.plus(lanes.nothing);
                taken += 1;
            }
        }
        faults >= 0 && taken == terms.len() * length
    }
}

impl<L: Lane> Lanes<L> {
    /// The cost of `weight`. It makes `faults` negative if the weight is not accepted.
    #[inline(always)]
    pub fn cost<W: Weight>(self, weight: W, faults: &mut i64) -> L {
        let weight = L::from_word(Word::of(weight));
        weight.check(self.accepted, faults);
        if self.negates { weight.negated() } else { weight }
    }
}

/// A cost of 64 bits: `i64` for integer weights, and `f64` for floats.
pub trait Lane: Copy + PartialOrd {
    const IS_FLOAT: bool;

    fn from_word(word: Word) -> Self;
    /// Makes `faults` negative unless this is within the two ends, in a way that vectorises.
    fn check(self, ends: (Self, Self), faults: &mut i64);
    fn negated(self) -> Self;
    fn plus(self, other: Self) -> Self;
}

impl Lane for i64 {
    const IS_FLOAT: bool = false;

    #[inline(always)]
    fn from_word(word: Word) -> Self {
        word.signed()
    }
    #[inline(always)]
    fn check(self, (least, most): (Self, Self), faults: &mut i64) {
        *faults |= self.wrapping_sub(least) | most.wrapping_sub(self);
    }
    #[inline(always)]
    fn negated(self) -> Self {
        self.wrapping_neg()
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
}

impl Lane for f64 {
    const IS_FLOAT: bool = true;

    #[inline(always)]
    fn from_word(word: Word) -> Self {
        word.float()
    }
    #[inline(always)]
    fn check(self, (least, most): (Self, Self), faults: &mut i64) {
        *faults -= i64::from(!((least <= self) & (self <= most)));
    }
    #[inline(always)]
    fn negated(self) -> Self {
        -self
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

/// Writes `items` to `row` until either ends, and returns how many it wrote.
#[inline(always)]
pub fn fill_row<T>(row: &mut [T], items: impl Iterator<Item = T>) -> usize {
    let mut written = 0;
    for (place, item) in row.iter_mut().zip(items) {
        *place = item;
        written += 1;
    }
    written
}
