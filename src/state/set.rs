//! Sets of small numbers, as states.

use std::fmt;
use std::hash::{Hash, Hasher};

/// A set of numbers from 0 up, of any size, made to be part of a state.
///
/// **Cost:** one bit for each number up to the largest member. Members under 64 need no
/// allocation, and every operation on them takes constant time.
///
/// ```
/// let visited: dp_engine::Set = [2, 700].into_iter().collect();
/// assert_eq!(visited.with(5).without(2).iter().collect::<Vec<_>>(), [5, 700]);
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Set {
    low: u64,
    /// The members from 64 up. The last word is never zero, so equal sets are equal fields.
    high: Option<Box<[u64]>>,
}

impl Set {
    /// The empty set.
    pub const fn new() -> Self {
        Self::from_word(0)
    }

    /// Whether `member` is in the set.
    #[inline]
    pub fn contains(&self, member: usize) -> bool {
        let word = match member / 64 {
            0 => self.low,
            word => self.high().get(word - 1).copied().unwrap_or(0),
        };
        word >> (member % 64) & 1 == 1
    }

    /// This set and `member`.
    #[inline]
    #[must_use]
    pub fn with(&self, member: usize) -> Self {
        self.edit(member, |word, bit| word | bit)
    }

    /// This set less `member`.
    #[inline]
    #[must_use]
    pub fn without(&self, member: usize) -> Self {
        self.edit(member, |word, bit| word & !bit)
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        let words = self.high().iter().chain([&self.low]);
        words.map(|word| word.count_ones() as usize).sum()
    }

    /// Whether the set has no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.word() == Some(0)
    }

    /// The members, smallest first.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        let (mut word, mut base, mut rest) = (self.low, 0, self.high());
        std::iter::from_fn(move || {
            while word == 0 {
                let (&next, later) = rest.split_first()?;
                (word, base, rest) = (next, base + 64, later);
            }
            let member = base + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(member)
        })
    }

    /// Every subset, from the empty set to this one, each after its own subsets.
    ///
    /// **Cost:** a set of n members has 2^n subsets. Each takes constant time if the members are
    /// under 64.
    ///
    /// To list each partition into groups once, make the next group hold the first member:
    ///
    /// ```
    /// let left: dp_engine::Set = [1, 4, 70].into_iter().collect();
    /// let groups: Vec<_> = left.without(1).subsets().map(|others| others.with(1)).collect();
    /// assert_eq!(format!("{groups:?}"), "[{1}, {1, 4}, {1, 70}, {1, 4, 70}]");
    /// ```
    #[inline]
    pub fn subsets(&self) -> impl Iterator<Item = Self> + Clone + use<> {
        let whole = self.clone();
        std::iter::successors(Some(Self::new()), move |subset| {
            // Adds 1 to the binary number whose digits are the members of the whole.
            match subset.low.wrapping_sub(whole.low) & whole.low {
                0 => whole.carry(subset),
                low => Some(Self { low, high: subset.high.clone() }),
            }
        })
    }

    /// The subset after one that has every member under 64.
    #[cold]
    fn carry(&self, subset: &Self) -> Option<Self> {
        let missing = self.iter().find(|&member| !subset.contains(member))?;
        Some(subset.iter().filter(|&member| member > missing).chain([missing]).collect())
    }

    pub(crate) const fn from_word(low: u64) -> Self {
        Self { low, high: None }
    }

    /// The whole set as one word, if its members are under 64.
    #[inline]
    pub(crate) fn word(&self) -> Option<u64> {
        self.high.is_none().then_some(self.low)
    }

    #[inline]
    fn high(&self) -> &[u64] {
        self.high.as_deref().unwrap_or_default()
    }

    #[inline]
    fn edit(&self, member: usize, change: fn(u64, u64) -> u64) -> Self {
        match self.word() {
            Some(word) if member < 64 => Self::from_word(change(word, 1 << member)),
            _ => self.edit_large(member, change),
        }
    }

    #[cold]
    fn edit_large(&self, member: usize, change: fn(u64, u64) -> u64) -> Self {
        let (mut low, words) = (self.low, self.high().len().max(member / 64));
        let mut high: Vec<u64> =
            (0..words).map(|word| self.high().get(word).copied().unwrap_or(0)).collect();
        let word = (member / 64).checked_sub(1);
        let word = word.map_or(&mut low, |word| &mut high[word]);
        *word = change(*word, 1 << (member % 64));
        Self { low, high: trimmed(high) }
    }
}

/// The `high` words of a set, without zeros at their end.
#[cold]
fn trimmed(mut high: Vec<u64>) -> Option<Box<[u64]>> {
    while high.last() == Some(&0) {
        high.pop();
    }
    (!high.is_empty()).then(|| high.into())
}

impl Hash for Set {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.low.hash(hasher);
        if let Some(high) = &self.high {
            u64::hash_slice(high, hasher);
        }
    }
}

/// A set is stored as a list of 64-bit words, of which the first holds the members under 64.
#[cfg(feature = "work-dir")]
mod stored {
    use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};
    use serde::ser::{Serialize, SerializeSeq, Serializer};

    use super::{Set, fmt, trimmed};

    impl Serialize for Set {
        #[inline]
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut words = to.serialize_seq(Some(1 + self.high().len()))?;
            words.serialize_element(&self.low)?;
            self.high().iter().try_for_each(|word| words.serialize_element(word))?;
            words.end()
        }
    }

    impl<'de> Deserialize<'de> for Set {
        #[inline]
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            from.deserialize_seq(WordsVisitor)
        }
    }

    struct WordsVisitor;

    impl<'de> Visitor<'de> for WordsVisitor {
        type Value = Set;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a list of 64-bit words")
        }

        #[inline]
        fn visit_seq<A: SeqAccess<'de>>(self, mut words: A) -> Result<Set, A::Error> {
            let low = words.next_element()?.unwrap_or(0);
            let mut high = None;
            if words.size_hint() != Some(0) {
                let rest = std::iter::from_fn(|| words.next_element().transpose());
                high = trimmed(rest.collect::<Result<_, _>>()?);
            }
            Ok(Set { low, high })
        }
    }
}

impl FromIterator<usize> for Set {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        let members = members.into_iter();
        members.fold(Self::new(), |set, member| set.with(member))
    }
}

impl fmt::Debug for Set {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}
