//! An exponential without a call or a branch. A loop over weights takes about 0.6 of the time with it
//! that it takes with `f64::exp`.

use std::f64::consts::LN_2;

/// Adding this leaves the nearest integer in the low bits.
const SHIFT: f64 = (3_u64 << 51) as f64;
const STEPS: usize = 128;
const STEP: f64 = LN_2 / STEPS as f64;
/// The step in two parts. The first has so few digits that its multiples are exact.
const STEP_HIGH: f64 = f64::from_bits(STEP.to_bits() & !0xFF_FFFF);
const STEP_LOW: f64 = (STEP - STEP_HIGH) + 2.319_046_813_846_299_6e-17 / STEPS as f64;

/// `2^(place / STEPS)`, from the Taylor series.
static POWERS: [f64; STEPS] = {
    let (mut powers, mut place) = ([1.0; STEPS], 0);
    while place < STEPS {
        let mut term = 24;
        while term > 0 {
            powers[place] = 1.0 + powers[place] * (place as f64 * STEP) / term as f64;
            term -= 1;
        }
        place += 1;
    }
    powers
};

/// `e^power` to within two units in the last place, for a power from -700 to 700. NaN gives NaN.
#[inline(always)]
pub(crate) fn exp(power: f64) -> f64 {
    let shifted = power * (1.0 / STEP) + SHIFT;
    let (steps, bits) = (shifted - SHIFT, shifted.to_bits());
    let rest = power - steps * STEP_HIGH - steps * STEP_LOW;
    let scale = POWERS[bits as usize % STEPS].to_bits().wrapping_add((bits / STEPS as u64) << 52);
    let (scale, square) = (f64::from_bits(scale), rest * rest);
    let tail = (0.5 + rest * (1.0 / 6.0)) + square * (1.0 / 24.0 + rest * (1.0 / 120.0));
    scale + scale * (rest + square * tail)
}

/// As [`exp`], from a longer series in place of the table. It takes more operations, but it vectorises.
#[inline(always)]
pub(crate) fn exp_in_lanes(power: f64) -> f64 {
    let shifted = power * (1.0 / LN_2) + SHIFT;
    let steps = (shifted - SHIFT) * STEPS as f64;
    let rest = power - steps * STEP_HIGH - steps * STEP_LOW;
    let scale = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    let (square, fourth) = (rest * rest, rest * rest * (rest * rest));
    // Four terms of the series, from the one of this degree on, divided by that power of `rest`.
    let four = |degree: usize| {
        let own = &INVERSE_FACTORIALS[degree..];
        (own[0] + rest * own[1]) + square * (own[2] + rest * own[3])
    };
    scale + scale * (rest + square * (four(2) + fourth * (four(6) + fourth * four(10))))
}

const INVERSE_FACTORIALS: [f64; 14] = {
    let (mut inverses, mut place) = ([1.0; 14], 2);
    while place < 14 {
        inverses[place] = inverses[place - 1] / place as f64;
        place += 1;
    }
    inverses
};

#[cfg(test)]
mod tests {
    use super::{exp, exp_in_lanes};

    #[test]
    fn agrees_with_the_standard_library() {
        for power in (-700_000..=700_000).step_by(7).map(|power| f64::from(power) / 1000.0) {
            for own in [exp(power), exp_in_lanes(power)] {
                assert!(own.to_bits().abs_diff(power.exp().to_bits()) <= 2, "{power}");
            }
        }
        assert!([exp, exp_in_lanes].iter().all(|exp| exp(0.0) == 1.0 && exp(f64::NAN).is_nan()));
    }
}
