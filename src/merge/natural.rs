//! Whole numbers of any size.

use std::borrow::Cow;
use std::fmt;

use num_bigint::BigUint;

use crate::state::allocation;

/// A whole number of any size: the value of [`Count`](crate::Count). It prints in decimal.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Natural(Digits);

/// A number is `Big` only if it must be, so the derived comparisons are the numeric ones.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Digits {
    Small(u64),
    Big(Box<BigUint>),
}

use Digits::{Big, Small};

impl Natural {
    /// The number, if it fits a `u128`.
    pub fn to_u128(&self) -> Option<u128> {
        self.big().as_ref().try_into().ok()
    }

    /// The number in base 256, least significant digit first.
    pub fn to_bytes_le(&self) -> Vec<u8> {
        self.big().to_bytes_le()
    }

    #[inline]
    pub(crate) fn add(&mut self, other: Self) {
        match (&mut self.0, &other.0) {
            (Small(0), _) => *self = other,
            (Small(a), Small(b)) if a.checked_add(*b).is_some() => *a += b,
            _ => self.add_big(&other),
        }
    }

    #[inline]
    pub(crate) fn times(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Small(1), _) => other.clone(),
            (_, Small(1)) => self.clone(),
            (Small(a), Small(b)) if a.checked_mul(*b).is_some() => Self(Small(a * b)),
            _ => self.times_big(other),
        }
    }

    #[inline]
    pub(crate) fn heap_bytes(&self) -> usize {
        match &self.0 {
            Small(_) => 0,
            Big(big) => {
                allocation(size_of::<BigUint>()) + allocation(8 * big.iter_u64_digits().len())
            }
        }
    }

    /// The remainder of a division by `modulus`.
    #[cfg(feature = "cli")]
    #[inline]
    pub(crate) fn modulo(&self, modulus: std::num::NonZeroU64) -> Self {
        match &self.0 {
            &Small(small) if small < modulus.get() => small.into(),
            &Small(small) => (small % modulus).into(),
            Big(big) => Self::from_big(&**big % modulus.get()),
        }
    }

    /// A uniform number less than this one, which is not 0, made from uniform words.
    pub(crate) fn random_below(&self, mut word: impl FnMut() -> u64) -> Self {
        let bound = self.big();
        let words = bound.iter_u64_digits().len();
        loop {
            let bytes: Vec<u8> = (0..words).flat_map(|_| word().to_le_bytes()).collect();
            let draw = BigUint::from_bytes_le(&bytes) >> (64 * words as u64 - bound.bits());
            if draw < *bound {
                return Self::from_big(draw);
            }
        }
    }

    fn add_big(&mut self, other: &Self) {
        let Big(sum) = &mut self.0 else {
            *self = Self::from_big(&*other.big() + &*self.big());
            return;
        };
        let digits = sum.iter_u64_digits().len();
        **sum += &*other.big();
        if sum.iter_u64_digits().len() > digits {
            // Growing doubled the capacity; a clone is tight, as `heap_bytes` assumes.
            *sum = sum.clone();
        }
    }

    fn times_big(&self, other: &Self) -> Self {
        Self::from_big(&*self.big() * &*other.big())
    }

    fn big(&self) -> Cow<'_, BigUint> {
        match &self.0 {
            Small(small) => Cow::Owned((*small).into()),
            Big(big) => Cow::Borrowed(big),
        }
    }

    /// Copies the digits, which drops their spare capacity.
    fn from_big(big: BigUint) -> Self {
        Self(u64::try_from(&big).map_or_else(|_| Big(Box::new(big.clone())), Small))
    }
}

impl From<u64> for Natural {
    #[inline]
    fn from(number: u64) -> Self {
        Self(Small(number))
    }
}

/// The lowest digit in base 2^64, and a list of the others, least significant first.
#[cfg(feature = "work-dir")]
impl serde::Serialize for Natural {
    #[inline]
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Small(small) => (small, &[] as &[u64]).serialize(to),
            Big(big) => big.to_u64_digits().split_first().expect("it is not 0").serialize(to),
        }
    }
}

#[cfg(feature = "work-dir")]
impl<'de> serde::Deserialize<'de> for Natural {
    #[inline]
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (low, high) = <(u64, Vec<u64>)>::deserialize(from)?;
        if high.is_empty() {
            return Ok(low.into());
        }
        let bytes = Vec::from_iter([low].iter().chain(&high).flat_map(|digit| digit.to_le_bytes()));
        Ok(Self::from_big(BigUint::from_bytes_le(&bytes)))
    }
}

impl fmt::Display for Natural {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.big(), formatter)
    }
}

impl fmt::Debug for Natural {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
