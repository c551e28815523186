//! Exact decimal numbers, read and printed.

use std::cmp::Ordering;
use std::fmt::Display;

use super::words::is_group_space;

/// The largest exponent, either way. It covers every `f64`.
const MAX_EXPONENT: u64 = 400;

/// A number exactly as it was written, from [`Input::decimal`](super::Input::decimal).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    /// The number times ten to the power `places`, which is as small as it can be.
    digits: i128,
    places: u32,
    /// The zeros that follow `digits`, in a whole number that is too long for them.
    zeros: u32,
}

/// Why a word is not the number that was wanted.
#[derive(Clone, Copy)]
pub(super) enum Flaw {
    NotANumber,
    Comma,
    Grouped,
    Point,
    Fraction,
    TooLong,
}

impl Flaw {
    pub fn cause(self) -> Option<&'static str> {
        Some(match self {
            Self::NotANumber => return None,
            Self::Comma => {
                "the comma is ambiguous: write a decimal point, no thousands separators, and a \
                 space between numbers"
            }
            Self::Grouped => "write no thousands separators, and a plain space between numbers",
            Self::Point => "the point may be a thousands separator: write a plain whole number",
            Self::Fraction => "it must be a whole number",
            Self::TooLong => "it has too many digits",
        })
    }

    pub fn of(word: &str) -> Self {
        let groups = |c| matches!(c, '.' | '\'' | '’' | '_') || is_group_space(c);
        let numeric = |c: char| c.is_ascii_digit() || groups(c) || "+-,eE".contains(c);
        match word.contains(|c: char| c.is_ascii_digit()) && word.chars().all(numeric) {
            true if word.contains(',') => Self::Comma,
            true if word.replacen('.', "", 1).contains(groups) => Self::Grouped,
            _ => Self::NotANumber,
        }
    }
}

impl Decimal {
    /// The number that `word` spells, as [`Input::decimal`](super::Input::decimal) reads it.
    #[inline]
    pub fn from_word(word: &str) -> Option<Self> {
        Self::parse(word).ok()
    }

    /// The decimal places that it needs: 1 for `2.50`, and 0 for `2.5e1`.
    #[inline]
    pub fn places(self) -> u32 {
        self.places
    }

    /// Some digits and an exponent. The number is the digits times ten to that power.
    #[inline]
    pub fn parts(self) -> (i128, i32) {
        (self.digits, self.zeros as i32 - self.places as i32)
    }

    /// The number times ten to the power `places`; `None` unless that is whole and fits.
    #[inline]
    pub fn scaled(self, places: u32) -> Option<i64> {
        shift(self.digits, places.checked_sub(self.places)?.saturating_add(self.zeros))?
            .try_into()
            .ok()
    }

    /// The nearest whole number to this one times ten to the power `places`, if that fits.
    #[inline]
    pub fn rounded(self, places: u32) -> Option<i64> {
        let Some(dropped @ 1..) = self.places.checked_sub(places) else {
            return self.scaled(places);
        };
        let Some(unit) = 10_i128.checked_pow(dropped) else { return Some(0) };
        let away = (self.digits % unit).abs() >= unit / 2;
        (self.digits / unit + if away { self.digits.signum() } else { 0 }).try_into().ok()
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        if self.digits.unsigned_abs() < 1 << 53 && self.places <= 19 && self.zeros == 0 {
            // Both are exact, so the one division rounds correctly.
            return self.digits as i64 as f64 / 10_u64.pow(self.places) as f64;
        }
        let text = format!("{}e{}", self.digits, self.parts().1);
        text.parse().expect("digits and an exponent make a float")
    }

    #[inline]
    pub(super) fn parse(word: &str) -> Result<Self, Flaw> {
        // Taken apart, the usual number stays in registers.
        let (digits, places, zeros) = match Self::parse_short(word) {
            Some(Self { digits, places, .. }) => (digits, places, 0),
            None => Self::parse_in_full(word).map(|own| (own.digits, own.places, own.zeros))?,
        };
        Ok(Self { digits, places, zeros })
    }

    /// A few digits, perhaps with a point among them, which is the usual case.
    #[inline]
    fn parse_short(word: &str) -> Option<Self> {
        let unsigned = word.strip_prefix('-').unwrap_or(word).as_bytes();
        let (mut size, mut point) = (0_i64, None);
        if !(1..=18).contains(&unsigned.len()) {
            return None;
        }
        for (place, &byte) in unsigned.iter().enumerate() {
            match byte {
                b'0'..=b'9' => size = 10 * size + i64::from(byte - b'0'),
                b'.' if place > 0 && point.is_none() => point = Some(place),
                _ => return None,
            }
        }
        let mut places = point.map_or(0, |point| unsigned.len() - 1 - point) as u32;
        while places > 0 && size % 10 == 0 {
            (size, places) = (size / 10, places - 1);
        }
        let digits = if unsigned.len() < word.len() { -size } else { size }.into();
        Some(Self { digits, places, zeros: 0 })
    }

    fn parse_in_full(word: &str) -> Result<Self, Flaw> {
        let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let written = [whole, fraction].concat();
        let valid = !written.is_empty() && written.bytes().all(|byte| byte.is_ascii_digit());
        let exponent = exponent.parse::<i64>().ok().filter(|_| valid);
        let exponent = exponent.ok_or_else(|| Flaw::of(word))?;

        let significant = written.trim_end_matches('0');
        if significant.is_empty() {
            return Ok(Self { digits: 0, places: 0, zeros: 0 });
        }
        let exact = || {
            let exponent = (exponent.unsigned_abs() <= MAX_EXPONENT).then_some(exponent)?;
            let power = exponent + whole.len() as i64 - significant.len() as i64;
            let (size, zeros) = (significant.parse().ok()?, power.max(0).try_into().ok()?);
            let (size, zeros) = shift(size, zeros).map_or((size, zeros), |size| (size, 0));
            let digits = if word.starts_with('-') { -size } else { size };
            Some(Self { digits, places: (-power).max(0).try_into().ok()?, zeros })
        };
        exact().ok_or(Flaw::TooLong)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let [(own, own_power), (others, other_power)] = [self.parts(), other.parts()];
        match u32::try_from(own_power - other_power) {
            // Digits that overflow when they are shifted are larger than any that fit.
            Ok(zeros) => shift(own, zeros).map_or(own.cmp(&0), |own| own.cmp(&others)),
            Err(_) => other.cmp(self).reverse(),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<i64> for Decimal {
    fn from(whole: i64) -> Self {
        Self { digits: whole.into(), places: 0, zeros: 0 }
    }
}

#[inline]
fn shift(digits: i128, places: u32) -> Option<i128> {
    if digits == 0 || places == 0 {
        return Some(digits);
    }
    digits.checked_mul(10_i128.checked_pow(places)?)
}

#[inline]
pub(super) fn whole(word: &str) -> Result<i128, Flaw> {
    let Decimal { digits, places, zeros } = Decimal::parse(word)?;
    let grouped = digits != 0 && matches!(word.as_bytes(), [.., b'.', _, b'0'..=b'9', b'0'..=b'9']);
    match places {
        _ if grouped && !word.contains(['e', 'E']) => Err(Flaw::Point),
        0 if zeros > 0 => Err(Flaw::TooLong),
        0 => Ok(digits),
        _ => Err(Flaw::Fraction),
    }
}

/// Prints `value` divided by ten to the power `places`, exactly and without trailing zeros.
///
/// `value` must print as digits, perhaps with a minus sign and a decimal point. Anything else,
/// such as `inf`, is returned as it prints.
///
/// ```
/// use dp_engine::cli::decimal;
///
/// assert_eq!(decimal(12_500, 3), "12.5");
/// assert_eq!(decimal(-7, 2), "-0.07");
/// ```
pub fn decimal(value: impl Display, places: u32) -> String {
    let text = value.to_string();
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with('-')));
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return text;
    }
    let padded = "0".repeat((places as usize + 1).saturating_sub(whole.len())) + whole;
    let (whole, moved) = padded.split_at(padded.len() - places as usize);
    format!("{sign}{whole}.{moved}{fraction}").trim_end_matches('0').trim_end_matches('.').into()
}
