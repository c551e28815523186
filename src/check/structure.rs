//! The laws of declared structure: windows, jumps and Knuth's bounds.

use std::ops::Range;

use super::laws::ensure;
use crate::error::Result;
use crate::transition::{Form, Goal, Law};
use crate::weight::{Cost, Number};

/// The most inequalities of one law that are tried.
const TRIED: usize = 1 << 22;

/// Weights between two positions.
type Weight<'a, W> = &'a dyn Fn(usize, usize) -> W;

/// Checks one form of a `layer` whose states are at these `positions`, in order.
pub(super) fn form<W: Number>(
    goal: Goal,
    layer: usize,
    positions: &[usize],
    form: Form<W>,
) -> Result<()> {
    let (jumps, count, weight) = match form {
        Form::Window(ends) => return window(layer, positions, ends),
        Form::Jumps(jumps, count, weight) => (jumps, count, weight),
        Form::Within(_) => return Ok(()),
    };
    let pairs = (0..count).flat_map(|from| jumps.targets(from, count).map(move |to| (from, to)));
    let sums = Sums::new(goal, weight, pairs.clone());
    match jumps.law {
        None => Ok(()),
        Some(Law::Monge) => {
            let outer = pairs.filter(|&(a, d)| a + 3 <= d);
            sums.quadrangles(outer, &format!("the jumps of layer {layer} are not Monge"))
        }
        Some(Law::Cut(penalty)) => {
            for (a, b, c) in pairs.flat_map(|(a, c)| (a + 1..c).map(move |b| (a, b, c))).take(TRIED)
            {
                let [first, second, whole] = [weight(a, b), weight(b, c), weight(a, c)];
                ensure!(
                    sums.is_no_worse([first, second], [whole, penalty]),
                    "a cut in layer {layer} costs more than {penalty}: at the positions {a}, {b} and {c}, the pieces weigh {first} and {second}, and the whole {whole}"
                );
            }
            Ok(())
        }
    }
}

fn window(layer: usize, positions: &[usize], ends: &dyn Fn(usize) -> Range<usize>) -> Result<()> {
    let windows = positions.iter().map(|&from| (from, ends(from)));
    let windows = Vec::from_iter(windows.filter(|(_, window)| !window.is_empty()));
    let moves = |way: fn(&usize, &usize) -> bool| {
        windows.windows(2).find(|pair| {
            way(&pair[0].1.start, &pair[1].1.start) || way(&pair[0].1.end, &pair[1].1.end)
        })
    };
    if let (Some([(a, first), (b, second)]), Some([(c, third), (d, fourth)])) =
        (moves(usize::lt), moves(usize::gt))
    {
        ensure!(
            false,
            "the windows of layer {layer} do not move one way: an end rises from {first:?} at {a} to {second:?} at {b}, and one falls from {third:?} at {c} to {fourth:?} at {d}"
        );
    }
    Ok(())
}

/// Checks both laws of Knuth's bounds, over the spans of a sequence that are `shortest` or longer.
pub(super) fn knuth<W: Number>(
    goal: Goal,
    length: usize,
    shortest: usize,
    weight: Weight<W>,
) -> Result<()> {
    let spans =
        (0..=length).flat_map(|start| (start + shortest..=length).map(move |end| (start, end)));
    let sums = Sums::new(goal, weight, spans.clone());
    for (start, end) in spans.clone().filter(|(start, end)| end - start > shortest).take(TRIED) {
        for part in [start + 1..end, start..end - 1] {
            let (inner, outer) = (weight(part.start, part.end), weight(start, end));
            ensure!(
                sums.is_no_worse([inner, W::default()], [outer, W::default()]),
                "a Monge split's weight must not improve as its span grows: {part:?} weighs {inner}, and {start}..{end} weighs {outer}"
            );
        }
    }
    let outer = spans.filter(|(start, end)| end - start >= shortest + 2);
    sums.quadrangles(outer, "a Monge split breaks the quadrangle inequality")
}

/// Compares sums of weights, but for the rounding of floats as large as the largest.
struct Sums<'a, W> {
    goal: Goal,
    weight: Weight<'a, W>,
    rounding: f64,
}

impl<'a, W: Number> Sums<'a, W> {
    fn new(goal: Goal, weight: Weight<'a, W>, pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        let sizes = pairs.take(TRIED).map(|(from, to)| weight(from, to).real().abs());
        let largest = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
        Self { goal, weight, rounding: largest * (16.0 * W::EPSILON.real()).max(1e-10) }
    }

    fn is_no_worse(&self, one: [W; 2], other: [W; 2]) -> bool {
        let [one, other] = [one, other].map(|[a, b]| self.goal.cost(a).plus(self.goal.cost(b)));
        one <= other || !W::Cost::WHOLE && one.real() - other.real() <= self.rounding
    }

    /// Checks the inequality for neighbours inside each `outer` pair. All others are sums of those.
    fn quadrangles(&self, outer: impl Iterator<Item = (usize, usize)>, breach: &str) -> Result<()> {
        for (a, b, c, d) in outer.map(|(a, d)| (a, a + 1, d - 1, d)).take(TRIED) {
            let [ac, bd, ad, bc] =
                [(a, c), (b, d), (a, d), (b, c)].map(|(from, to)| (self.weight)(from, to));
            ensure!(
                self.is_no_worse([ac, bd], [ad, bc]),
                "{breach}: at the positions {a}, {b}, {c} and {d}, w({a}, {c}) + w({b}, {d}) = {ac} + {bd} is worse than w({a}, {d}) + w({b}, {c}) = {ad} + {bc}"
            );
        }
        Ok(())
    }
}
