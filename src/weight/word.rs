//! Numbers of every type in one, so that the built-in algebras are compiled once for all plugins.

use std::cmp::Ordering;
use std::fmt;

use castaway::cast;

use super::{Cost, Weight};

/// A weight in 64 bits: an integer, or the bits of an `f64`. Its run knows its [`NumberType`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word(u64);

/// The type of a problem's weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberType {
    Signed {
        bits: u8,
    },
    Unsigned {
        bits: u8,
    },
    F32,
    F64,
    /// It is no [`Number`](super::Number), and each of its words is 0.
    Other,
}

/// A word together with its type. It prints and compares as the plugin's own number does.
#[derive(Clone, Copy)]
pub struct Scalar {
    pub word: Word,
    pub number_type: NumberType,
}

/// Runs `$body` for each type of number, with `$name` for that type and `$number_type` for its description.
macro_rules! for_each_number {
    (|$name:ident, $number_type:ident| $body:block) => {
        for_each_number!($name, $number_type, $body;
            i64 NumberType::Signed { bits: 64 }, f64 NumberType::F64, f32 NumberType::F32,
            i8 NumberType::Signed { bits: 8 }, u8 NumberType::Unsigned { bits: 8 },
            i16 NumberType::Signed { bits: 16 }, u16 NumberType::Unsigned { bits: 16 },
            i32 NumberType::Signed { bits: 32 }, u32 NumberType::Unsigned { bits: 32 },
            u64 NumberType::Unsigned { bits: 64 },
            isize NumberType::Signed { bits: isize::BITS as u8 },
            usize NumberType::Unsigned { bits: usize::BITS as u8 })
    };
    ($name:ident, $number_type:ident, $body:block; $($number:ident $description:expr),*) => {$({
        type $name = $number;
        let $number_type = $description;
        $body
    })*};
}

/// `weight` as the engine's weight `U`, which is either its own type or [`Word`].
#[inline(always)]
pub fn recast<W: Weight, U: Weight>(weight: W) -> U {
    match cast!(weight, U) {
        Ok(same) => same,
        Err(own) => cast!(Scalar::of(own).word, U).expect("a weight is kept or becomes a word"),
    }
}

/// [`recast`], which also turns a [`Word`] back into the type `U` of the number that it holds.
#[inline(always)]
pub fn restate<W: Weight, U: Weight>(weight: W) -> U {
    match (cast!(weight, U), cast!(weight, Word)) {
        (Err(_), Ok(word)) => NumberType::of::<U>().scalar(word).typed(),
        _ => recast(weight),
    }
}

/// The nearest float to a plugin's own weight. An `f64` never becomes a word on the way, which would move
/// the arithmetic that made it to integer registers.
#[inline(always)]
pub fn nearest_float<W: Weight>(weight: W) -> f64 {
    cast!(weight, f64).unwrap_or_else(|other| Scalar::of(other).real())
}

impl Word {
    /// The word of a plugin's weight, or the weight itself if it is a word already.
    #[inline(always)]
    pub fn of<W: Weight>(weight: W) -> Self {
        recast(weight)
    }

    #[inline(always)]
    pub const fn from_float(float: f64) -> Self {
        Self(float.to_bits())
    }

    /// The word of an integer. An unsigned one from 2^63 up looks negative.
    #[inline(always)]
    pub fn signed(self) -> i64 {
        self.0.cast_signed()
    }

    /// The word of a float.
    #[inline(always)]
    pub fn float(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl NumberType {
    #[inline(always)]
    pub fn of<W: Weight>() -> Self {
        Scalar::of(W::default()).number_type
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    #[inline(always)]
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Unsigned { .. })
    }

    /// The relative rounding error of one operation, which is 0 for integers.
    #[inline]
    pub fn epsilon(self) -> f64 {
        match self {
            Self::F32 => f32::EPSILON.into(),
            Self::F64 => f64::EPSILON,
            _ => 0.0,
        }
    }

    /// A weight of this type, which may have become a word.
    #[inline(always)]
    pub fn scalar<W: Weight>(self, weight: W) -> Scalar {
        Scalar { word: Word::of(weight), number_type: self }
    }

    /// The number that equals `sum`, or for floats is nearest to it, if the type has a finite one.
    pub fn narrow(self, sum: Cost) -> Option<Scalar> {
        let whole = |range: std::ops::Range<i128>| {
            range.contains(&sum.whole()).then_some(Word(sum.whole() as u64))
        };
        let float = |float: f64| float.is_finite().then_some(Word::from_float(float));
        let word = match self {
            Self::Signed { bits } => whole(-1 << (bits - 1)..1 << (bits - 1)),
            Self::Unsigned { bits } => whole(0..1 << bits),
            Self::F32 => float(f64::from(sum.real() as f32)),
            Self::F64 => float(sum.real()),
            Self::Other => None,
        };
        word.map(|word| self.scalar(word))
    }

    /// A weight of this type as `Debug` prints it, unless it is no number and has become a word.
    pub fn debug<W: Weight>(self, weight: W) -> Option<String> {
        match cast!(weight, Word) {
            Ok(_) if self == Self::Other => None,
            Ok(word) => Some(format!("{:?}", self.scalar(word))),
            Err(_) => Some(format!("{weight:?}")),
        }
    }
}

impl Scalar {
    /// A plugin's own weight. The tests of its type compile to nothing.
    #[inline]
    #[expect(clippy::unnecessary_cast, reason = "each type has the same casts")]
    pub fn of<W: Weight>(weight: W) -> Self {
        for_each_number!(|Own, number_type| {
            if const { size_of::<W>() == size_of::<Own>() }
                && let Ok(number) = cast!(weight, Own)
            {
                let is_float = number_type.is_float();
                let word =
                    if is_float { Word::from_float(number as f64) } else { Word(number as u64) };
                return Self { word, number_type };
            }
        });
        Self { word: Word(0), number_type: NumberType::Other }
    }

    /// The inverse of `of`.
    #[inline]
    pub fn typed<W: Weight>(self) -> W {
        for_each_number!(|Own, number_type| {
            let number =
                if number_type.is_float() { self.word.float() as Own } else { self.word.0 as Own };
            if const { size_of::<W>() == size_of::<Own>() }
                && let Ok(weight) = cast!(number, W)
            {
                return weight;
            }
        });
        W::default()
    }

    /// The number, if it is an integer.
    #[inline(always)]
    pub fn whole(self) -> i128 {
        if self.number_type.is_unsigned() { self.word.0.into() } else { self.word.signed().into() }
    }

    /// The nearest float.
    #[inline(always)]
    pub fn real(self) -> f64 {
        match self.number_type {
            NumberType::F32 | NumberType::F64 => self.word.float(),
            NumberType::Unsigned { .. } => self.word.0 as f64,
            _ => self.word.signed() as f64,
        }
    }

    /// The number as a sum.
    #[inline(always)]
    pub fn widen(self) -> Cost {
        match self.number_type.is_float() {
            true => Cost::from_real(self.word.float()),
            false => Cost::from_whole(self.whole()),
        }
    }
}

impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Scalar {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.number_type.is_float() {
            true => self.real().partial_cmp(&other.real()),
            false => self.whole().partial_cmp(&other.whole()),
        }
    }
}

macro_rules! formats {
    ($($format:path),*) => {$(
        impl $format for Scalar {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.number_type {
                    NumberType::F32 => <f32 as $format>::fmt(&(self.real() as f32), formatter),
                    NumberType::F64 => <f64 as $format>::fmt(&self.real(), formatter),
                    _ => <i128 as $format>::fmt(&self.whole(), formatter),
                }
            }
        }
    )*};
}

formats!(fmt::Debug, fmt::Display);
