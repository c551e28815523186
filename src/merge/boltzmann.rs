//! Sums of `exp(-cost / temperature)`.

use super::{Families, Merge, Scaled};
use crate::weight::{Cost, Goal, Objective, Rate, Word};

/// Logarithms up to this size are precise to about 10⁻⁹.
pub(crate) const PRECISE_LOG: f64 = (1 << 23) as f64;

/// About the least logarithm that a factor holds.
const LEAST_LOG: f64 = -1e18;

/// The partition function. At an infinite temperature every solution weighs the same.
#[derive(Clone, Copy)]
pub(crate) struct Boltzmann {
    objective: Objective,
    temperature: f64,
    /// A power of two of 128 to 256 temperatures. Smaller costs go into the factor of a [`Mass`].
    quantum: f64,
    /// Whether the row kernels must keep to the algebra's own values.
    pub is_exact: bool,
}

/// `factor × exp(-offset / temperature)`. Large costs are summed exactly in the offset, so that
/// large weights and low temperatures lose no precision. Without any, no sum takes an exponential.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mass {
    pub offset: Cost,
    factor: Scaled,
}

impl Mass {
    const ZERO: Self = Self { offset: Cost::NEVER, factor: Scaled::ZERO };

    /// Whether the offset or the factor has grown too large to be known.
    pub fn is_huge(&self) -> bool {
        self.offset.is_huge() || self.factor.ln().is_nan()
    }

    /// The logarithm at this `temperature`. It is NaN after an overflow.
    #[cfg(feature = "cli")]
    pub fn ln(&self, temperature: f64) -> f64 {
        match self.factor.ln() - self.offset.real() / temperature {
            _ if self.offset == Cost::NEVER => f64::NEG_INFINITY,
            log if log.is_finite() => log,
            _ => f64::NAN,
        }
    }

    /// `-temperature` times the logarithm, or `None` if the mass is zero.
    pub fn soft_cost(&self, temperature: f64) -> Option<f64> {
        (self.offset != Cost::NEVER).then(|| self.offset.real() - temperature * self.factor.ln())
    }

    /// Whether the factor is too far from 1 to have been precise as a logarithm.
    pub fn is_far(&self) -> bool {
        !self.factor.is_zero() && self.factor.ln().abs() > PRECISE_LOG
    }

    /// The mass as one number, if it is not zero and has no offset.
    pub fn plain(&self) -> Option<Scaled> {
        (self.offset == Cost::ZERO).then_some(self.factor)
    }

    /// The mass with this logarithm. One that is too small to hold is as small as a mass can be.
    fn of_log(log: f64) -> Self {
        if log == f64::NEG_INFINITY {
            Self::ZERO
        } else {
            Self::of(Scaled::exp(log.max(LEAST_LOG)))
        }
    }

    #[inline]
    fn of(factor: Scaled) -> Self {
        if factor.is_zero() { Self::ZERO } else { Self { offset: Cost::ZERO, factor } }
    }
}

impl Boltzmann {
    pub fn new(objective: Objective, temperature: f64) -> Self {
        let quantum = f64::from_bits((256.0 * temperature).to_bits() & f64::INFINITY.to_bits());
        Self { objective, temperature, quantum: quantum.max(f64::MIN_POSITIVE), is_exact: false }
    }

    /// How a weight becomes a factor.
    pub fn rate(&self) -> Rate {
        let sign = match self.objective.goal {
            Goal::Max => 1.0,
            Goal::Min => -1.0,
            Goal::Any => 0.0,
        };
        Rate { rate: sign / self.temperature, number_type: self.objective.number_type }
    }

    /// `part / whole`, where `whole` is not zero.
    #[inline]
    pub fn share(&self, part: &Mass, whole: &Mass) -> f64 {
        self.factor_at(part, whole.offset).over(whole.factor).nearest()
    }

    #[inline(never)]
    fn lift_large(&self, weight: Word) -> Mass {
        let cost = self.objective.cost(weight);
        let (offset, rest) = match cost.real() {
            _ if cost == Cost::NEVER => return Mass::ZERO,
            real if !self.objective.is_float() || !real.is_finite() => (cost, 0.0),
            // Multiples of the quantum add without rounding.
            real => (Cost::from_real(real - real % self.quantum), real % self.quantum),
        };
        Mass { offset, factor: Scaled::exp(-rest / self.temperature) }
    }

    /// Whether sums of floats of this `size` round by more than a factor can make up for.
    fn is_coarse(&self, size: f64) -> bool {
        self.objective.is_float() && size.abs() * f64::EPSILON > PRECISE_LOG * self.temperature
    }

    /// [`Merge::join`], for two offsets. What their sum would round away goes into the factor, so that a huge
    /// cost which every solution has does not hide the small ones. Only two huge costs are left to round.
    #[inline(never)]
    fn join_apart(&self, first: Cost, second: Cost, factor: Scaled) -> Mass {
        let sum = first.plus(second);
        let (one, other) = (first.real(), second.real());
        if !self.objective.is_float() || !(one + other).is_finite() {
            return Mass { offset: sum, factor };
        }
        let (large, small) = if one.abs() < other.abs() { (other, one) } else { (one, other) };
        let (offset, rest) = match small - (sum.real() - large) {
            lost if !self.is_coarse(large) || lost == small => (sum, lost),
            _ if small.abs() < 1e12 * self.temperature => (Cost::from_real(large), small),
            _ => (sum, 0.0),
        };
        match rest {
            0.0 => Mass { offset, factor },
            _ => Mass {
                offset,
                factor: factor.times(Scaled::exp((-rest / self.temperature).max(LEAST_LOG))),
            },
        }
    }

    /// [`Merge::merge`], for masses with different offsets.
    #[inline(never)]
    fn merge_apart(&self, into: &mut Mass, other: Mass) {
        let (low, high) = if other.offset < into.offset { (other, *into) } else { (*into, other) };
        *into = Mass { factor: low.factor.plus(self.factor_at(&high, low.offset)), ..low };
    }

    /// The factor that `mass` has with another `offset`.
    #[inline(always)]
    fn factor_at(&self, mass: &Mass, offset: Cost) -> Scaled {
        let same = mass.offset == offset || mass.factor.is_zero();
        if same { mass.factor } else { self.moved(*mass, offset) }
    }

    #[inline(never)]
    fn moved(&self, mass: Mass, offset: Cost) -> Scaled {
        let (gap, size) = (offset.minus(mass.offset).real(), offset.real().abs());
        // Sums of floats that are this large round, and differently in each order.
        let rounded = self.is_coarse(size) && gap.abs() < size * 1e-14;
        if rounded { mass.factor } else { mass.factor.times(Scaled::exp(gap / self.temperature)) }
    }
}

impl Merge<Word> for Boltzmann {
    type Value = Mass;

    #[inline]
    fn zero(&self) -> Self::Value {
        Mass::ZERO
    }

    #[inline]
    fn one(&self) -> Self::Value {
        Mass::of(Scaled::ONE)
    }

    #[inline(always)]
    fn lift(&self, weight: Word) -> Self::Value {
        let real = self.objective.real_cost(weight);
        if real.abs() < self.quantum {
            Mass { offset: Cost::ZERO, factor: Scaled::exp(-real / self.temperature) }
        } else {
            self.lift_large(weight)
        }
    }

    #[inline(always)]
    fn join(&self, first: &Self::Value, second: &Self::Value) -> Self::Value {
        let factor = first.factor.times(second.factor);
        match (first.offset, second.offset) {
            (Cost::ZERO, offset) | (offset, Cost::ZERO) => Mass { offset, factor },
            (first, second) => self.join_apart(first, second, factor),
        }
    }

    #[inline(always)]
    fn merge(&self, into: &mut Self::Value, other: Self::Value) {
        if other.offset == into.offset {
            into.factor = into.factor.plus(other.factor);
        } else {
            self.merge_apart(into, other);
        }
    }

    #[inline]
    fn family<F: Families<Word, Self::Value>>(&self, families: F) -> F::Output {
        match self.is_exact {
            true => families.other(),
            false => families.exponentials(self.rate(), Mass::of, Mass::of_log),
        }
    }
}
