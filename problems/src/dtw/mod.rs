//! Dynamic time warping (Sakoe and Chiba, 1978).

mod format;

use dp_engine::{Goal, Lattice, Node, Problem, Rules, Step};

/// Sets this point of the first series against this one of the second, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pairing(pub usize, pub usize);

/// Two series, from [`Plugin::read`](dp_engine::cli::Plugin::read). A node pairs the next point of
/// each, and the value of a warping path is its sum of squared differences.
#[derive(Clone, Debug)]
pub struct Dtw {
    series: [Vec<f64>; 2],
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
        self.series.each_ref().map(Vec::len)
    }

    fn band(&self) -> Option<usize> {
        self.band
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        let ([first, second], onward) = (&self.series, Step::by([1, 1]).or([1, 0]).or([0, 1]));
        rules.pairs(onward, first, second, |x, y| (x - y) * (x - y), Pairing);
    }
}
