//! Dynamic time warping (Sakoe and Chiba, 1978).

mod format;
mod points;

use dp_engine::{Goal, Lattice, Node, Problem, Rules, Step};

use points::Points;

/// Sets this point of the first series against this one of the second, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pairing(pub usize, pub usize);

/// Two series, from [`Plugin::read`](dp_engine::cli::Plugin::read). A node pairs the next point of
/// each, and the value of a warping path is its sum of squared differences, times ten to the power
/// [`decimals`](dp_engine::cli::Plugin::decimals).
#[derive(Clone, Debug)]
pub struct Dtw {
    points: Points,
    band: Option<usize>,
}

impl Problem for Dtw {
    type State = Node;
    type Move = Pairing;
    type Weight = f64;
    const GOAL: Goal = Goal::Min;
}

impl Lattice for Dtw {
    fn extents(&self) -> [usize; 2] {
        self.points.series.each_ref().map(Vec::len)
    }

    /// The band lies on each side of the two corners, so some path is always within it.
    fn band_sides(&self) -> Option<[usize; 2]> {
        let (band, [rows, columns]) = (self.band?, self.extents());
        Some(
            [rows.saturating_sub(columns), columns.saturating_sub(rows)]
                .map(|skew| skew.saturating_add(band)),
        )
    }

    fn step_bound(&self) -> Option<f64> {
        Some(0.0)
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        let onward = Step::by([1, 1]).or([1, 0]).or([0, 1]);
        if let Some([first, second]) = &self.points.precise {
            let square = |x: &[f64; 2], y: &[f64; 2]| ((x[0] - y[0]) + (x[1] - y[1])).powi(2);
            rules.pairs(onward, first, second, square, Pairing);
        } else {
            let [first, second] = &self.points.series;
            rules.pairs(onward, first, second, |x, y| (x - y) * (x - y), Pairing);
        }
    }
}
