//! The policy for the width of min-plus lanes: prove that it is enough, or check and widen.
//!
//! A lane holds a signed cost, and its greatest value stands for no solution. Negative costs wear
//! that value down as they are added to it. So [`LaneLimits`] keep the true costs low enough for a
//! gap to stay between the two, and any cell above the gap stands for no solution.
//! [`Family::cells`](super::Family::cells) asks for the limits of each width in turn.

/// The least and the greatest of some numbers. If there are none, `least` is above `most`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extremes<T> {
    pub least: T,
    pub most: T,
}

impl Extremes<i64> {
    /// The extremes of the numbers of both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

/// The least and the greatest of some costs. An end that is not known is infinite.
pub(crate) type CostRange = Extremes<f64>;

impl CostRange {
    pub const FREE: Self = Self { least: 0.0, most: 0.0 };

    pub fn around_zero(most: f64) -> Self {
        Self { least: -most, most }
    }

    /// The range that also holds `cost`.
    #[inline]
    pub fn with(self, cost: f64) -> Self {
        let Self { least, most } = self;
        let cost = if cost.is_nan() { f64::NEG_INFINITY } else { cost };
        Self {
            least: if cost < least { cost } else { least },
            most: if cost > most { cost } else { most },
        }
    }

    /// The range of the sums of a cost from each.
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self { least: self.least + other.least, most: self.most + other.most }
    }

    #[inline]
    pub fn magnitude(self) -> f64 {
        self.most.max(-self.least)
    }
}

/// What a driver knows of its costs before it runs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bounds {
    /// Steps come one at a time. A cell is another cell plus a weight, which may come in two parts
    /// and whose size is not known.
    Moves,
    /// A cell is another cell plus a weight. The cost of a weight is in `step`, and that of a whole
    /// path is in `total`. Both ranges hold 0.
    Paths { step: CostRange, total: CostRange },
    /// A cell is the sum of at most `steps` weights, and cells are never checked. Instead the lanes
    /// refuse any weight so large that such a sum could overflow. `step` holds the costs that are
    /// known in advance.
    Sums { step: CostRange, steps: f64 },
    /// A cell is a weight plus two other cells, and each is checked as it becomes final.
    Trees { step: CostRange },
}

/// The costs that lanes of one width can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LaneLimits {
    /// A checked cell must be within these.
    pub cells: CostRange,
    /// A cell above this stands for no solution.
    pub gap: f64,
    /// The cost of a weight must be within these.
    pub step: CostRange,
    /// The layers from one check to the next; `None` if the limits are proved.
    pub period: Option<usize>,
}

/// Bounds tend to be loose, so lanes are tried even if a bound is this many times what they hold.
const OPTIMISM: f64 = 4.0;
/// A bound of this size says nothing.
const VAST: f64 = (1_u64 << 62) as f64;
/// Covers the rounding of bounds, which are floats.
const ROUNDING: f64 = 1.000_001;
/// Each part of the weight of a single move may be at most what a lane holds divided by this. Costs
/// then grow slowly, so checks can be rare.
pub(super) const SINGLE_STEPS: u64 = 256;
/// The most layers between two checks.
const PERIOD: f64 = 64.0;

impl LaneLimits {
    /// The limits of integer lanes in which `never` stands for no solution, if they are worth trying.
    pub fn of_integers(never: i64, bounds: Bounds) -> Option<Self> {
        if matches!(bounds, Bounds::Moves | Bounds::Sums { .. }) && never <= i16::MAX.into() {
            return None;
        }
        let room = floor(never as f64 / ROUNDING.powi(2));
        let margin = floor(room / 8.0);
        // The limits for lanes that are checked now and then. `step` is the greatest size of a
        // step's cost, and `share` is the part of the lane's range that goes to positive costs.
        let checked = |step: f64, share: f64| {
            // Between two checks, true costs rise by at most `drift`, and the others fall by it.
            // They may do so from a cell outside the live span, which has missed one check.
            let period = floor(margin / step).min(PERIOD);
            let drift = period * step;
            let width = room - 3.0 * period * step;
            let most = floor(width * share);
            let cells = CostRange { least: most - width, most };
            let step = CostRange::around_zero(step);
            Self { cells, gap: most + drift, step, period: Some(period as usize) }
        };
        match bounds {
            Bounds::Trees { step } => {
                let most = floor(room / 5.0);
                let size = step.magnitude();
                let cells = CostRange::around_zero(most);
                let hopeful = never > i8::MAX.into() && (size <= most || size >= VAST);
                hopeful.then_some(Self { cells, gap: 3.0 * most, step: cells, period: Some(1) })
            }
            Bounds::Paths { step, total } if total.most - total.least < room => {
                let gap = floor((total.most + room + total.least) / 2.0);
                let step = CostRange { least: step.least * ROUNDING, most: step.most * ROUNDING };
                Some(Self { cells: total, gap, step, period: None })
            }
            Bounds::Paths { step, total } if total.most - total.least < VAST => {
                let spread = total.most - total.least;
                let step = step.magnitude();
                (spread <= OPTIMISM * room && step <= margin)
                    .then(|| checked(step, total.most / spread))
            }
            Bounds::Sums { step: known, steps } => {
                let step = CostRange::around_zero(floor(room / (2.0 * steps + 2.0)));
                let cells = CostRange::around_zero(step.most * steps);
                let limits = Self { cells, gap: floor(room / 2.0), step, period: None };
                (known.magnitude() <= step.most).then_some(limits)
            }
            Bounds::Moves => {
                let part = floor(room / SINGLE_STEPS as f64);
                Some(Self { step: CostRange::around_zero(part), ..checked(2.0 * part, 0.5) })
            }
            _ => (never > i16::MAX.into()).then(|| checked(margin, 0.5)),
        }
    }

    /// The limits of lanes of so many `bytes` that may saturate, since their driver checks the result.
    pub fn saturating(bytes: usize) -> Self {
        let gap = f64::from((1 << (8 * bytes - 1)) - 2);
        Self {
            cells: CostRange::around_zero(gap),
            gap,
            step: CostRange::around_zero(gap / 2.0),
            period: None,
        }
    }

    /// The limits of `f64` lanes, in which infinity stands for no solution and is never worn down.
    /// Cells are kept so small that no finite weight overflows when it is added to two of them.
    pub fn of_floats(bounds: Bounds) -> Self {
        let most = 1e288;
        let cells = CostRange::around_zero(most);
        if let Bounds::Sums { steps, .. } = bounds {
            let step = CostRange::around_zero(most / steps);
            return Self { cells, gap: f64::MAX, step, period: None };
        }
        let proved = matches!(bounds, Bounds::Paths { total, .. } if total.magnitude() < most);
        // A weight of infinity is no move, and lifts to no solution.
        let step = CostRange::around_zero(f64::MAX).with(f64::INFINITY);
        Self { cells, gap: f64::MAX, step, period: (!proved).then_some(1) }
    }
}

/// Rounds down a number that is not negative, without the call that `f64::floor` can be.
fn floor(number: f64) -> f64 {
    number as i64 as f64
}
