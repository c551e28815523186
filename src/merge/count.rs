//! Counting solutions.

use std::num::NonZeroU64;

use super::{Families, Merge, Natural};
use crate::error::{Error, Result};
use crate::weight::{WholeFactor, is_factor};

/// The number of solutions, exactly.
///
/// **Cost:** counts under 2^64 need no allocation; larger ones cost as big integers do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count;

impl<W> Merge<W> for Count {
    type Value = Natural;

    #[inline]
    fn zero(&self) -> Natural {
        0.into()
    }
    #[inline]
    fn one(&self) -> Natural {
        1.into()
    }
    #[inline]
    fn lift(&self, _: W) -> Natural {
        1.into()
    }
    #[inline]
    fn join(&self, first: &Natural, second: &Natural) -> Natural {
        first.times(second)
    }
    #[inline]
    fn merge(&self, into: &mut Natural, other: Natural) {
        into.add(other);
    }
    #[inline]
    fn heap_bytes(&self, count: &Natural) -> usize {
        count.heap_bytes()
    }

    #[inline]
    fn family<F: Families<W, Natural>>(&self, families: F) -> F::Output {
        families.counts(|count| count)
    }
}

/// The number of solutions, modulo a number. Each operation takes constant time, and the row
/// kernels hold it in SIMD lanes.
///
/// # Errors
/// It reads no weight, so a query on [`Factor`](crate::Factor)s fails with [`Error::Usage`] and does
/// not drop them. [`weighted`](Self::weighted) multiplies by them. To count each solution once in
/// spite of them, use `Project::new(modulo, |_| ())`.
#[derive(Clone, Copy, Debug)]
pub struct Modulo(NonZeroU64);

impl Modulo {
    /// Counts modulo `modulus`; `None` if that is 0.
    pub fn new(modulus: u64) -> Option<Self> {
        NonZeroU64::new(modulus).map(Self)
    }

    pub(crate) fn modulus(self) -> u64 {
        self.0.get()
    }

    /// The algebra that counts each solution as the product of its [`Factor`](crate::Factor)s.
    pub fn weighted(self) -> WeightedModulo {
        WeightedModulo(self)
    }
}

impl<W: 'static> Merge<W> for Modulo {
    type Value = u64;

    #[inline]
    fn zero(&self) -> u64 {
        0
    }
    #[inline]
    fn one(&self) -> u64 {
        u64::from(self.0.get() > 1)
    }
    #[inline]
    fn lift(&self, _: W) -> u64 {
        Merge::<W>::one(self)
    }
    #[inline]
    fn join(&self, &first: &u64, &second: &u64) -> u64 {
        let (product, modulus) = (u128::from(first) * u128::from(second), self.0.get().into());
        (if product < modulus { product } else { product % modulus }) as u64
    }
    #[inline]
    fn merge(&self, into: &mut u64, other: u64) {
        let room = self.0.get() - *into;
        *into = if other < room { *into + other } else { other - room };
    }
    fn validate(&self) -> Result<()> {
        if is_factor::<W>() {
            return Err(Error::usage(
                "`Modulo` would drop the `Factor` weights: use `Modulo::weighted` to multiply by \
                 them, or `Project::new(modulo, |_| ())` to count each solution once",
            ));
        }
        Ok(())
    }
    #[inline]
    fn family<F: Families<W, u64>>(&self, families: F) -> F::Output {
        families.residues(*self, |residue| residue)
    }
}

/// The sum, over all solutions, of the product of their integer [`Factor`](crate::Factor)s, modulo a
/// number: from [`Modulo::weighted`]. Factors may be negative, as for inclusion and exclusion, and
/// the value never is.
///
/// **Cost:** a modular product for each move. Up to a modulus of 2^31, dense storage takes them in
/// SIMD lanes and without a division.
#[derive(Clone, Copy, Debug)]
pub struct WeightedModulo(Modulo);

impl<W: WholeFactor> Merge<W> for WeightedModulo {
    type Value = u64;

    #[inline]
    fn zero(&self) -> u64 {
        0
    }
    #[inline]
    fn one(&self) -> u64 {
        Merge::<W>::one(&self.0)
    }
    #[inline]
    fn lift(&self, weight: W) -> u64 {
        weight.residue(self.0.0.get())
    }
    #[inline]
    fn join(&self, first: &u64, second: &u64) -> u64 {
        Merge::<W>::join(&self.0, first, second)
    }
    #[inline]
    fn merge(&self, into: &mut u64, other: u64) {
        Merge::<W>::merge(&self.0, into, other);
    }
    #[inline]
    fn family<F: Families<W, u64>>(&self, families: F) -> F::Output {
        families.products(self.0.0.get(), |residue| residue)
    }
}
