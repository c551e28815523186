//! Solves an interval problem, short spans before long ones, as the CYK algorithm does. The view of
//! an interval problem calls [`solve`].
//!
//! The spans of one start are solved from left to right. When a span is final, each split that it
//! can begin is pushed to all later ends as one row operation. `tiles` does that in any row
//! algebra, and `bits` does it for existence alone. A Monge split goes to `knuth` instead, and any
//! other storage than an array goes to the memo driver.

mod bits;
mod gradient;
mod grammar;
mod knuth;
mod relax;
mod tables;
mod tiles;
mod triangle;

use std::borrow::Cow;
use std::rc::Rc;

use super::plan::{Advice, Path, Reason};
use super::{Chart, Context, Job, Solved, by_single_moves};
use crate::backend::Storage;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Cells, Family, Lift, Sums, WithRows};
use crate::merge::Merge;
use crate::rules::{IntervalRules, SpanIndex};
use crate::state::Vertex;
use crate::weight::Weight;
pub(super) use gradient::gradient;
use grammar::{Grammar, SpanValues};

/// Evaluates any algebra.
#[inline(never)]
pub(super) fn solve<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    rules: &'c dyn IntervalRules<W>,
    job: &Job<'c>,
    algebra: M,
) -> Result<Solved<'c, M::Value>> {
    let context = &*job.context;
    let family = Family::of(&algebra);
    let mut grammar = Grammar::new(rules)?;
    if !job.store.allows_array() {
        return by_single_moves(rules, job, algebra);
    }
    let spans = rules.space(0).and_then(|space| space.size()).unwrap_or(usize::MAX);
    context.plan().choose(Storage::Dense, Reason::for_spans(spans));
    context.memory.afford(spans / 8)?;
    if !context.options.kernels {
        let solved = by_single_moves(rules, job, algebra)?;
        context.plan().path = Path::DenseMoves;
        return Ok(solved);
    }

    let solved = |table| Solved::from_chart(rules, &algebra, Box::new(SpanChart { rules, table }));
    let is_own_goal =
        matches!(family, Family::Optimum(objective) if objective == rules.objective());
    let is_monge = is_own_goal && grammar.rules.iter().any(|rule| rule.split.monge);
    if is_monge && let Some(values) = algebra.family(knuth::Knuth { grammar: &grammar, context })? {
        context.plan().follow(Path::Knuth, None);
        return Ok(solved(SpanTable { values, sums: None }));
    }
    let ignores_weights = family.ignores_weights() && !rules.objective().can_forbid();
    grammar.simplify(ignores_weights, algebra.lift(W::default()) == algebra.one());
    let advice = if is_monge { Some(Advice::NoKnuth) } else { grammar.advice() };
    let bounds = grammar.bounds(family);
    let values = family.widen(
        bounds,
        ignores_weights && grammar.tables.is_empty() && bits::fits_memory(&grammar, context),
        &mut |cells| {
            context.plan().follow(Path::RowKernels(cells), advice);
            cells.run(algebra, FillSpans { grammar: &grammar, cells, context })
        },
    );
    Ok(solved(values.map_err(Halt::into_error)?))
}

/// Fills the table in a row algebra.
struct FillSpans<'a, W> {
    grammar: &'a Grammar<'a, W>,
    cells: Cells,
    context: &'a Context<'a>,
}

impl<'c, W: Weight, V: 'static> WithRows<'c, W, V> for FillSpans<'_, W> {
    type Output = Attempt<SpanTable<'c, V>>;

    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        let value = move |cell| value(algebra.value(cell));
        if self.cells == Cells::Bits {
            let solvable = bits::fill(self.grammar, self.context)?;
            let values = Box::new(move |span| solvable.get(span).then(|| value(algebra.one())));
            Ok(SpanTable { values, sums: None })
        } else if const { tiles::are_compiled_for::<A>() } {
            let tiles = Rc::new(tiles::fill(self.grammar, self.context, algebra)?);
            let sums = algebra.sums(0).map(|sums| {
                let tiles = tiles.clone();
                Box::new(move |first, into: &mut [f64]| {
                    tiles.copy_row(first, into);
                    sums
                }) as _
            });
            Ok(SpanTable {
                values: Box::new(move |span| Some(value(tiles.get(span).clone()))),
                sums,
            })
        } else {
            Err(Halt::NARROW)
        }
    }
}

/// A finished table, whose type of cell is hidden.
struct SpanTable<'c, V> {
    values: SpanValues<'c, V>,
    sums: Option<SpanSums<'c>>,
}

/// [`Chart::sums`], for a span and those that end later.
type SpanSums<'c> = Box<dyn Fn(SpanIndex, &mut [f64]) -> Sums + 'c>;

struct SpanChart<'c, W, V> {
    rules: &'c dyn IntervalRules<W>,
    table: SpanTable<'c, V>,
}

impl<W, V: Clone> Chart<V> for SpanChart<'_, W, V> {
    fn value(&self, vertex: Vertex) -> Option<Cow<'_, V>> {
        (self.table.values)(self.rules.index(vertex.state)?).map(Cow::Owned)
    }

    fn sums(&self, start: usize, kind: usize, end: usize, into: &mut [f64]) -> Option<Sums> {
        Some(self.table.sums.as_ref()?(SpanIndex { kind, start, end }, into))
    }

    fn depth(&self, &vertex: &Vertex) -> usize {
        self.rules.depth(vertex).unwrap_or(usize::MAX)
    }
}
