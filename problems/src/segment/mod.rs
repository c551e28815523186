//! Cuts a series into pieces with the least squared error: change points, and on sorted points,
//! optimal k-means in one dimension.
//!
//! # Choosing the number of segments
//!
//! A layer is a piece, so the forward value of the series' end in layer k is the least error with k
//! pieces. One run gives them all, and the number to choose is where the error stops falling steeply.
//!
//! ```
//! use dp_engine::cli::{Input, Plugin};
//! use dp_engine::{Min, Run};
//! use dp_problems::segment::Segment;
//!
//! let series = Segment::read(&mut Input::new("1 1 1 5 5 5 9 9 12").with_flags(&[("segments", "4")]))?;
//! let table = Run::layered(&series).table(&Min)?;
//! let mut errors = Vec::new();
//! for pieces in 1..=4 {
//!     errors.extend(table.forward(&(pieces, 9))?.map(|error| error.get()).transpose()?.flatten());
//! }
//! assert_eq!(errors, [128.0, 30.0, 6.0, 0.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod exact;
mod format;
mod precision;
mod sums;

use dp_engine::{Block, Goal, Jumps, Layered, Problem, Space, Steps};

use exact::ExactSums;
use sums::Sums;

/// The points from `start` to before `end`, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// The first point.
    pub start: usize,
    /// One past the last.
    pub end: usize,
}

#[derive(Clone, Copy, Debug)]
enum Pieces {
    Exactly(usize),
    /// Any number, at this penalty for each cut.
    Penalised(f64),
}

/// The sums from which any piece's error follows: in floats where those are precise enough.
#[derive(Clone, Debug)]
enum Series {
    Small(Sums<1>),
    Floats(Sums<2>),
    Exact(ExactSums),
}

impl Series {
    fn mean(&self, start: usize, end: usize) -> f64 {
        match self {
            Self::Small(sums) => sums.mean(start, end),
            Self::Floats(sums) => sums.mean(start, end),
            Self::Exact(sums) => sums.mean(start, end),
        }
    }
}

/// What a piece is named by, beside the positions of its first and last point.
#[derive(Clone, Debug)]
enum Names {
    Positions,
    /// The label that each point has in its table.
    Dates(Vec<String>),
    /// The points themselves, which have been sorted.
    Values,
}

/// A series, from [`Plugin::read`](dp_engine::cli::Plugin::read). A state is the number of points
/// that the pieces so far hold.
#[derive(Clone, Debug)]
pub struct Segment {
    series: Series,
    points: usize,
    pieces: Pieces,
    /// The fewest points of a piece.
    shortest: usize,
    is_sorted: bool,
    names: Names,
}

impl Problem for Segment {
    type State = usize;
    type Move = Piece;
    type Weight = f64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Segment {
    fn layers(&self) -> usize {
        match self.pieces {
            Pieces::Exactly(count) if count > self.points / self.shortest => 0,
            Pieces::Exactly(count) => count,
            Pieces::Penalised(_) => 1,
        }
    }

    fn start(&self) -> usize {
        0
    }

    fn finish(&self, &used: &usize) -> Option<f64> {
        (used == self.points).then_some(0.0)
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.points)
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        let (jumps, penalty) = match self.pieces {
            Pieces::Exactly(_) => (Jumps::forward(), 0.0),
            Pieces::Penalised(penalty) => {
                steps.block(Block::all().on(0, self.points..), 0.0, |_| None);
                (Jumps::forward().within(), penalty)
            }
        };
        let jumps = jumps.shortest(self.shortest);
        // Squared error is Monge only on sorted points, but no cut ever adds to it.
        let jumps = if self.is_sorted { jumps.monge() } else { jumps.cut_costs_at_most(penalty) };
        let piece = |start, end| Piece { start, end };
        // Each piece but the first comes after a cut.
        match &self.series {
            Series::Small(sums) => steps.jumps(jumps, &sums.prefixes, sums.weight(penalty), piece),
            Series::Floats(sums) => steps.jumps(jumps, &sums.prefixes, sums.weight(penalty), piece),
            Series::Exact(sums) => {
                let weight = |start: &exact::Prefix, end: &_| {
                    sums.error(start, end) + if start.count > 0 { penalty } else { 0.0 }
                };
                steps.jumps(jumps, &sums.prefixes, weight, piece);
            }
        }
    }
}
