//! Short spans before long ones: in rows of a row algebra on dense storage, and otherwise a move at
//! a time.

mod bits;
mod knuth;
mod relax;
mod rules;
mod singles;
mod tiles;

use std::borrow::Cow;

use super::plan::{Advice, Path, Reason};
use super::{Chart, Context, Driver, Job, Solved};
use crate::backend::{Backend, Storage};
use crate::error::{Error, Result};
use crate::kernel::{Bounds, Cells, CostRange, Family, Lift, WithRows};
use crate::merge::Merge;
use crate::space::Space;
use crate::transition::{Interval, Span, Spans, Transition};
use rules::{Node, Rules, Weighing};

/// The value of each span that has a solution.
type Values<'c, V> = Box<dyn Fn(Node) -> Option<V> + 'c>;

impl<P: Interval> Driver for Spans<'_, P> {
    type Rules = P;

    fn key(span: Span<P::Kind>) -> Span<P::Kind> {
        span
    }

    fn solve<'c, M, B>(
        self,
        job: &Job<'c, B>,
        algebra: M,
    ) -> Result<Solved<'c, Self::State, M::Value>>
    where
        Self: 'c,
        M: Merge<P::Weight> + Copy + 'c,
        B: Backend<Span<P::Kind>> + 'c,
    {
        let (problem, context): (&'c P, _) = (self.0, &*job.context);
        let spans = self.triangle().size().unwrap_or(usize::MAX);
        context.plan().choose(Storage::Dense, Reason::for_spans(spans));
        let dense = matches!(job.storage(), Some(Storage::Auto | Storage::Dense));
        let mut rules = Rules::new(problem)?;
        let is_monge = dense && job.kernels && rules.splits.iter().any(|rule| rule.split.monge);
        if is_monge
            && rules.splits.len() == 1
            && rules.kinds == 1
            && spans < usize::MAX / 4
            && let Some(values) = algebra.family(knuth::Knuth { problem, context })?
        {
            context.plan().follow(Path::Knuth, None);
            return Ok(solved(problem, values, algebra.zero()));
        }
        let values = if dense && job.kernels {
            let family = Family::of(&algebra);
            let weights = Weights {
                family,
                constant: family.ignores_weights() && !P::GOAL.can_forbid::<P::Weight>(),
                neutral: algebra.lift(P::Weight::default()) == algebra.one(),
                cost: &|weight| Family::cost(&algebra, weight),
            };
            in_rows(&mut rules, spans, weights, context, &|rules, cells| {
                cells.run(algebra, Filling { problem, rules, context })
            })
        } else {
            context.plan().path = if dense { Path::DenseMoves } else { Path::SparseMoves };
            singles::fill(&rules, context, algebra, singles::numbers(problem, job)?)
        }?;
        context.plan().advice = if dense && job.kernels { advice(&rules) } else { None };
        if is_monge
            && matches!(Family::of(&algebra), Family::Optimum { goal, .. } if goal == P::GOAL)
        {
            context.plan().advice = Some(Advice::NoKnuth);
        }
        Ok(solved(problem, values, algebra.zero()))
    }
}

/// What an algebra makes of weights.
struct Weights<'a, W> {
    family: Family,
    /// Whether they need not be read, and whether that of a free move changes nothing.
    constant: bool,
    neutral: bool,
    cost: &'a dyn Fn(W) -> f64,
}

/// Fills the table in cells of some kind.
type Fill<'a, W, T> = &'a dyn Fn(&Rules<W>, Cells) -> Result<T>;

/// Has `fill` solve so many `spans` in ever wider cells, until they turn out to be wide enough.
fn in_rows<W: Copy, T>(
    rules: &mut Rules<W>,
    spans: usize,
    weights: Weights<W>,
    context: &Context,
    fill: Fill<W, T>,
) -> Result<T> {
    weights.family.widen(prepare(rules, spans, &weights, context)?, |cells| {
        context.plan().path = Path::RowKernels(cells);
        fill(rules, cells)
    })
}

/// Readies the rules for row operations. Returns their bounds, and whether bit sets would serve.
fn prepare<W: Copy>(
    rules: &mut Rules<W>,
    spans: usize,
    weights: &Weights<W>,
    context: &Context,
) -> Result<(Bounds, bool)> {
    context.memory.afford(spans / 8)?;
    rules.simplify(weights.constant, weights.neutral, context)?;
    Ok((bounds(rules, weights.cost), weights.constant && bits::fit(rules, context)))
}

fn advice<W>(rules: &Rules<W>) -> Option<Advice> {
    let split = rules.splits.iter().position(|rule| matches!(rule.weighing, Weighing::Call))?;
    Some(Advice::WeightForEachCut { split })
}

/// What is known of the costs of the splits.
fn bounds<W: Copy>(rules: &Rules<W>, cost: &dyn Fn(W) -> f64) -> Bounds {
    let mut step = CostRange::FREE;
    for rule in &rules.splits {
        if let Weighing::Row(range) = &rule.weighing {
            step = step.with(cost(*range.start())).with(cost(*range.end()));
        }
    }
    Bounds::Trees { step }
}

/// The one place where a plugin meets a row algebra.
struct Filling<'a, P: Interval> {
    problem: &'a P,
    rules: &'a Rules<'a, P::Weight>,
    context: &'a Context<'a>,
}

impl<'c, P: Interval, V: 'static> WithRows<'c, P::Weight, V> for Filling<'_, P> {
    type Output = Result<Values<'c, V>>;

    fn run<A: Lift<P::Weight> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        if const { A::PACKING > 1 } {
            let solvable = bits::fill(self.rules, self.context)?;
            Ok(Box::new(move |node| {
                solvable.get(node).then(|| value(algebra.value(algebra.one())))
            }))
        } else if const { !tiles::serve::<A>() } {
            Err(Error::Overflow)
        } else {
            tiles::fill(self.rules, self.problem, self.context, algebra, value)
        }
    }
}

fn solved<'c, P: Interval, V: Clone + 'static>(
    problem: &'c P,
    values: Values<'c, V>,
    zero: V,
) -> Solved<'c, Span<P::Kind>, V> {
    let chart = Numbered { length: problem.length(), kinds: problem.kinds(), values };
    let value = |root| chart.value(root).map_or_else(|| zero.clone(), Cow::into_owned);
    Solved {
        roots: Spans(problem).roots().iter().map(value).collect(),
        chart: Some(Box::new(chart)),
    }
}

struct Numbered<'c, X, V> {
    length: usize,
    kinds: X,
    values: Values<'c, V>,
}

impl<K, X: Space<K>, V: Clone> Chart<Span<K>, V> for Numbered<'_, X, V> {
    fn value(&self, Span { kind, start, end }: &Span<K>) -> Option<Cow<'_, V>> {
        let kind = self.kinds.index(kind).filter(|_| start <= end && *end <= self.length)?;
        (self.values)(Node { kind, start: *start, end: *end }).map(Cow::Owned)
    }

    fn depth(&self, span: &Span<K>) -> usize {
        let earlier = span.end.saturating_sub(span.start) * self.kinds.size().unwrap_or(0);
        usize::MAX - earlier - self.kinds.index(&span.kind).unwrap_or(0)
    }
}
