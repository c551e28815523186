//! An exponential without a call, a branch or a table, so that a loop over weights vectorises.

use std::f64::consts::LN_2;

/// Adding this leaves the nearest integer in the low bits.
const SHIFT: f64 = (3_u64 << 51) as f64;
/// ln 2 in two parts. The first has so few digits that its multiples are exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0xFF_FFFF);
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;

/// `e^power` to within two units in the last place, for a power from -700 to 700. NaN gives NaN.
///
/// It takes out a power of two, and finds the rest by the Padé approximant of degree 6.
#[inline(always)]
pub(crate) fn exp(power: f64) -> f64 {
    let Fraction { scale, above, below } = exp_fraction(power);
    scale * (above / below)
}

/// The number `scale * above / below`, in which the last two are near each other.
pub(crate) struct Fraction {
    pub scale: f64,
    pub above: f64,
    pub below: f64,
}

/// [`exp`] before its division, which a caller can share with one of its own.
#[inline(always)]
pub(crate) fn exp_fraction(power: f64) -> Fraction {
    let shifted = power * (1.0 / LN_2) + SHIFT;
    let doublings = shifted - SHIFT;
    let scale = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    let rest = power - doublings * LN_2_HIGH - doublings * LN_2_LOW;
    let square = rest * rest;
    let even = 665_280.0 + square * (75_600.0 + square * (840.0 + square));
    let odd = rest * (332_640.0 + square * (10_080.0 + square * 42.0));
    Fraction { scale, above: even + odd, below: even - odd }
}

#[cfg(test)]
mod tests {
    use super::exp;

    #[test]
    fn agrees_with_the_standard_library() {
        for power in (-700_000..=700_000).step_by(7).map(|power| f64::from(power) / 1000.0) {
            assert!(exp(power).to_bits().abs_diff(power.exp().to_bits()) <= 2, "{power}");
        }
        assert!(exp(0.0) == 1.0 && exp(f64::NAN).is_nan());
    }
}
