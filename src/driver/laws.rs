//! Tests of what a plugin declares: Monge weights, the cost of a cut, and layers that repeat.
//!
//! A run tests the cases that are cheap, and `check` tests all that a small instance has. Both report
//! a breach with its counter-example.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::random::Random;
use crate::rules::Hypergraph;
use crate::state::{AnyState, Vertex};
use crate::transition::{Jumps, Law};
use crate::weight::{Goal, Objective, Parts, Weight, Word};

/// A run tests this many inequalities of jumps however small it is, shared among its layers.
const LEAST_SAMPLE: usize = 2048;
/// Beyond those, each layer tests one at random for this many positions.
const POSITIONS_PER_SAMPLE: usize = 128;
/// A long layer adds no more than this many, since each then waits for memory.
const MOST_SAMPLES: usize = 2048;
/// Digits that cancel inside a plugin's floats can leave an error that is far above their own
/// rounding. A run allows for this much of it, both absolutely and as a share of the weights.
const CANCELLATION: f64 = 1e-6;

/// Decides whether weights keep an inequality. Integers must keep it exactly, and floats up to rounding.
pub(crate) struct Judge {
    objective: Objective,
    /// A breach up to this size is put down to rounding.
    rounding: f64,
    /// If this is set, a breach up to this size or with an infinite weight only raises a doubt.
    doubtful: Option<f64>,
    has_doubts: Cell<bool>,
}

impl Judge {
    /// The judge for `check`, which refuses any breach beyond the rounding of the largest of `weights`.
    pub fn strict(objective: Objective, weights: impl Iterator<Item = Word>) -> Self {
        let rounding = sizes(objective, weights).fold(0.0, f64::max) * tolerance(objective);
        Self { objective, rounding, doubtful: None, has_doubts: false.into() }
    }

    /// The judge for a run, whose long pieces have these `weights`. Their median sets the rounding, so
    /// that one steep position does not hide every breach.
    pub fn lenient(objective: Objective, weights: impl Iterator<Item = Word>) -> Self {
        let mut sizes = Vec::from_iter(sizes(objective, weights));
        sizes.sort_by(f64::total_cmp);
        let rounding = sizes.get(sizes.len() / 2).map_or(0.0, |size| size * tolerance(objective));
        let doubtful = Some(CANCELLATION * sizes.last().map_or(1.0, |largest| largest.max(1.0)));
        Self { objective, rounding, doubtful, has_doubts: false.into() }
    }

    /// Whether some inequality was neither kept nor clearly broken. The run must then not rely on it.
    pub fn has_doubts(&self) -> bool {
        self.has_doubts.get()
    }

    /// Tests the quadrangle inequality. `breach` begins the message.
    #[inline]
    pub fn quadrangle(
        &self,
        breach: impl Display,
        [a, b, c, d]: [usize; 4],
        weight: impl Fn(usize, usize) -> Word,
    ) -> Result<()> {
        let [ac, bd, ad, bc] = [weight(a, c), weight(b, d), weight(a, d), weight(b, c)];
        if !self.is_worse([ac, bd], [ad, bc]) {
            return Ok(());
        }
        let [ac, bd, ad, bc] = [ac, bd, ad, bc].map(|weight| self.objective.scalar(weight));
        Err(Error::law(format!(
            "{breach}: at the positions {a}, {b}, {c} and {d}, w({a}, {c}) + w({b}, {d}) = \
             {ac:?} + {bd:?} is worse than w({a}, {d}) + w({b}, {c}) = {ad:?} + {bc:?}"
        )))
    }

    /// Tests both laws of Knuth's bounds between `span` and the spans just inside it that are
    /// `shortest` or longer. All other cases are sums of these.
    #[inline]
    pub fn knuth(
        &self,
        span: Range<usize>,
        shortest: usize,
        weight: impl Fn(usize, usize) -> Word,
    ) -> Result<()> {
        let Range { start, end } = span;
        if span.len() <= shortest {
            return Ok(());
        }
        for part in [start + 1..end, start..end - 1] {
            let inner = weight(part.start, part.end);
            let outer = weight(start, end);
            if self.is_worse([inner, Word::default()], [outer, Word::default()]) {
                let [inner, outer] = [inner, outer].map(|weight| self.objective.scalar(weight));
                return Err(Error::law(format!(
                    "a Monge split's weight must not improve as its span grows: {part:?} weighs \
                     {inner:?}, and {span:?} weighs {outer:?}"
                )));
            }
        }
        if span.len() == shortest + 1 {
            return Ok(());
        }
        let breach = "a Monge split breaks the quadrangle inequality";
        self.quadrangle(breach, [start, start + 1, end - 1, end], weight)
    }

    /// Whether the sum of `one` is clearly worse than that of `other`.
    #[inline]
    fn is_worse(&self, one: [Word; 2], other: [Word; 2]) -> bool {
        let sign: i8 = match self.objective.goal {
            Goal::Max => -1,
            Goal::Min => 1,
            Goal::Any => 0,
        };
        let weights = [one[0], one[1], other[0], other[1]];
        if !self.objective.is_float() {
            let [a, b, c, d] = weights.map(|weight| self.objective.scalar(weight).whole());
            return i128::from(sign) * (a + b - c - d) > 0;
        }
        let costs = weights.map(|weight| f64::from(sign) * weight.float());
        let excess = (costs[0] - costs[2]) + (costs[1] - costs[3]);
        if excess <= self.rounding || sign == 0 || costs[2].max(costs[3]) == f64::INFINITY {
            return false;
        }
        let size: f64 = costs.iter().map(|cost| cost.abs()).sum();
        if size.is_finite() && excess <= size * tolerance(self.objective) {
            return false;
        }
        let is_clear = self.doubtful.is_none_or(|most| excess > most.max(CANCELLATION * size));
        self.has_doubts.set(true);
        is_clear && !excess.is_nan()
    }
}

/// The relative error that is allowed in a weight, which may come from many operations.
fn tolerance(objective: Objective) -> f64 {
    (16.0 * objective.number_type.epsilon()).max(1e-10)
}

/// The sizes of those weights that are finite floats.
fn sizes(objective: Objective, weights: impl Iterator<Item = Word>) -> impl Iterator<Item = f64> {
    weights
        .map(|weight| weight.float().abs())
        .filter(move |size| objective.is_float() && size.is_finite())
}

/// One call of `jumps`, with the law that it declares.
pub(crate) struct DeclaredJumps<'a> {
    pub jumps: Jumps<Word>,
    pub layer: usize,
    pub positions: usize,
    pub weight: &'a dyn Fn(usize, usize) -> Word,
}

impl DeclaredJumps<'_> {
    /// The ends of every jump.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let targets = |from| self.jumps.targets(from, self.positions).map(move |to| (from, to));
        (0..self.positions).flat_map(targets)
    }

    /// Tests every case of the law, or the first `most`.
    pub fn test_all(&self, judge: &Judge, most: usize) -> Result<()> {
        match self.jumps.law {
            None => Ok(()),
            // Any other quadrangle is a sum of those with neighbours at each end.
            Some(Law::Monge) => (self.pairs().filter(|&(a, d)| a + 3 <= d).take(most))
                .try_for_each(|(a, d)| self.monge(judge, [a, a + 1, d - 1, d])),
            Some(Law::Cut(_)) => (self.pairs())
                .flat_map(|(a, c)| (a + 1..c).map(move |b| [a, b, c]))
                .take(most)
                .try_for_each(|triple| self.cut(judge, triple)),
        }
    }

    /// Tests this layer's share of the cases, in a run of so many `layers`, and returns the judge
    /// for further tests.
    ///
    /// A small layer is tested in full. Otherwise the layers share out the cases between
    /// neighbouring positions, and each adds some of every length, drawn from a seed of its own.
    pub fn test_sample(&self, objective: Objective, layers: usize) -> Result<Judge> {
        let positions = self.positions;
        let last = self.positions.saturating_sub(1);
        let longest = self.jumps.longest.min(last);
        let half = longest.div_ceil(2);
        let starts = (0..5).map(|fifth| (last - half) * fifth / 4).filter(|_| half > 0);
        let judge = Judge::lenient(objective, starts.map(|from| (self.weight)(from, from + half)));

        // The shortest case spans so many positions, and there are at most so many `cases`.
        let pairs = positions.saturating_mul(longest) - longest.saturating_mul(longest + 1) / 2;
        let (shortest, cases) = match self.jumps.law {
            Some(Law::Monge) => (3, pairs),
            _ => (2, pairs.saturating_mul(longest) / 2),
        };
        let least = LEAST_SAMPLE / layers;
        if longest < shortest || cases <= least {
            return self.test_all(&judge, least).map(|()| judge);
        }
        let test = |[a, b, c, d]: [usize; 4]| match self.jumps.law {
            Some(Law::Monge) => self.monge(&judge, [a, b, c, d]),
            _ => self.cut(&judge, [a, b, d]),
        };
        let share = (positions - shortest).div_ceil(layers);
        for a in (share * self.layer..positions - shortest).take(share) {
            test([a, a + 1, a + 2, a + shortest])?;
        }
        let mut random = Random::new(self.layer as u64);
        let mut pick =
            |least: usize, most: usize| random.number(least as i64..=most as i64) as usize;
        for turn in 0..least / 4 + (positions / POSITIONS_PER_SAMPLE).min(MOST_SAMPLES) {
            let most = longest >> pick(0, (longest / shortest).ilog2() as usize);
            let length = pick(shortest, most);
            let a = pick(0, last - length);
            let d = a + length;
            // Neighbours show a small fault, and positions far apart one that rounding would hide.
            let b = if turn % 2 == 0 { a + 1 } else { pick(a + 1, d + 1 - shortest) };
            let c = if turn % 2 == 0 { d - 1 } else { pick((b + 1).min(d - 1), d - 1) };
            test([a, b, c, d])?;
        }
        Ok(judge)
    }

    #[inline]
    fn monge(&self, judge: &Judge, positions: [usize; 4]) -> Result<()> {
        let breach = format_args!("the jumps of layer {} are not Monge", self.layer);
        judge.quadrangle(breach, positions, self.weight)
    }

    /// Tests the cut at `b` of the jump from `a` to `c`, if a cut's cost is what is declared.
    pub fn cut(&self, judge: &Judge, [a, b, c]: [usize; 3]) -> Result<()> {
        let Self { layer, weight, .. } = *self;
        let Some(Law::Cut(penalty)) = self.jumps.law else { return Ok(()) };
        let [first, second, whole] = [weight(a, b), weight(b, c), weight(a, c)];
        let is_infinite = |weight| judge.objective.forbids(weight);
        if is_infinite(first) && !is_infinite(whole) && a + 1 < b {
            for (from, to) in [(a + 1, b), (a, b - 1)] {
                if !is_infinite(weight(from, to)) {
                    let first = judge.objective.scalar(first);
                    return Err(Error::law(format!(
                        "only jumps below a least length may be infinite where a cut's cost is \
                         declared: in layer {layer}, w({a}, {b}) = {first:?}, but w({from}, {to}) \
                         and w({a}, {c}) are finite"
                    )));
                }
            }
        }
        if !is_infinite(first)
            && !is_infinite(second)
            && judge.is_worse([first, second], [whole, penalty])
        {
            let [first, second, whole, penalty] =
                [first, second, whole, penalty].map(|weight| judge.objective.scalar(weight));
            return Err(Error::law(format!(
                "a cut in layer {layer} costs more than {penalty:?}: at the positions {a}, {b} and \
                 {c}, the pieces weigh {first:?} and {second:?}, and the whole {whole:?}"
            )));
        }
        Ok(())
    }
}

/// Says whether two weights are as good as equal.
pub(crate) type SameWeight<'a, W> = &'a dyn Fn(Parts<W>, Parts<W>) -> bool;

/// Tests that `state` has the same steps in `layer` as in the `first` of the layers that repeat.
#[inline(never)]
pub(crate) fn repeated_steps<W: Weight>(
    graph: &dyn Hypergraph<W>,
    first: usize,
    layer: usize,
    state: &dyn AnyState,
    is_same: SameWeight<W>,
) -> Result<()> {
    // The level of each target is counted from the layer of its step.
    let [expected, found] = [first, layer].map(|level| {
        let mut steps = Vec::new();
        let mut add = |_: Option<&dyn AnyState>, weight, children: &[Vertex]| {
            let target = children.first().map(|&to| Vertex { level: to.level - level, ..to });
            steps.push((weight, target.map(Vertex::owned)));
        };
        graph.moves(Vertex { level, state }, &mut add);
        steps
    });
    let differs = |&place: &usize| match (expected.get(place), found.get(place)) {
        // A NaN equals nothing, but it prints the same each time.
        (Some((a, own)), Some((b, other))) if own == other => {
            !is_same(*a, *b) && format!("{a:?}") != format!("{b:?}")
        }
        _ => true,
    };
    let Some(place) = (0..expected.len().max(found.len())).find(differs) else { return Ok(()) };
    let [expected, found] = [expected, found].map(|steps| match steps.get(place) {
        None => "is missing".into(),
        Some((weight, target)) => {
            let parts = weight.iter().filter_map(|part| graph.objective().number_type.debug(part));
            let parts = Vec::from_iter(parts).join(" and ");
            let weighs = if parts.is_empty() { parts } else { format!(" and weighs {parts}") };
            match target {
                None => format!("stops{weighs}"),
                Some(state) if state.level == 1 => format!("goes to {state:?}{weighs}"),
                Some(state) => format!("leaps to {state:?}{weighs}"),
            }
        }
    });
    Err(Error::law(format!(
        "layer {layer} does not repeat layer {first}: the steps of {state:?} differ, since its step \
         {place} {found} there, but in layer {first} it {expected}"
    )))
}
