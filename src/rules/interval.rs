//! An interval problem with its types hidden.
//!
//! The interval driver sees a plugin only as a `dyn` [`IntervalRules`], and knows kinds by their
//! numbers, so the driver is not compiled again for each plugin.

use std::fmt::Debug;
use std::ops::Range;

use ref_cast::RefCast;

use super::graph::{pass_on, types_of_problem};
use super::{Hypergraph, Receiver};
use crate::backend::{AnySpace, List, ListOf, Memory, any_space};
use crate::error::{Error, Result};
use crate::space::Space;
use crate::state::{AnyState, Vertex};
use crate::transition::{Interval, Span, Spans, SplitForm, SplitWeights, Transition, objective_of};
use crate::transition::{SplitCall, TableForm, sink, span_moves, splits_of};
use crate::weight::{Weight, recast};

/// A span whose kind is a number.
pub type SpanIndex = Span<usize>;

/// An [`Interval`] problem whose weights come as a `W`.
pub trait IntervalRules<W>: Hypergraph<W> {
    fn length(&self) -> usize;

    fn kinds(&self) -> Box<dyn AnySpace + '_>;

    /// The kind of `span`, as a member of `kinds`.
    fn kind<'s>(&self, span: &'s dyn AnyState) -> &'s dyn AnyState;

    /// The span with its kind as a number, if it is one of the problem's.
    fn index(&self, span: &dyn AnyState) -> Option<SpanIndex>;

    /// The inverse of `index`.
    fn span(&self, span: SpanIndex) -> Box<dyn AnyState>;

    /// Shows `visit` every call in order, with its number. Fails if one names a kind that the problem does not have.
    fn splits(&self, visit: &mut dyn FnMut(usize, SplitCall<usize, W>)) -> Result<()>;

    /// Shows `read` the weights of the split that the call with this `number` states.
    fn weights(&self, number: usize, read: &mut dyn FnMut(&SplitWeights<W>));

    /// Replaces `list` by the moves, other than splits, of the spans of every kind from `start` to
    /// `ends`. It may stop after any end, to keep the list short, and returns the first end that it
    /// has not listed.
    fn list(&self, start: usize, ends: Range<usize>, list: &mut MoveList<W>) -> Result<usize>;
}

impl<W> dyn IntervalRules<W> + '_ {
    /// The error for a `child` that is not solved before its `parent`.
    #[cold]
    pub fn out_of_order(&self, parent: SpanIndex, child: SpanIndex) -> Error {
        out_of_order(&self.span(parent), &self.span(child))
    }
}

#[cold]
fn out_of_order(parent: &dyn Debug, child: &dyn Debug) -> Error {
    Error::law(format!(
        "the span {parent:?} depends on {child:?}, which is neither inside it nor of an earlier kind"
    ))
}

/// The moves of some spans with one start, by end and then by kind.
pub struct MoveList<W> {
    pub moves: Vec<ListedMove<W>>,
    pub children: Vec<SpanIndex>,
}

/// A move of a [`MoveList`].
pub struct ListedMove<W> {
    /// The kind and the end of the span that it solves.
    pub kind: usize,
    pub end: usize,
    /// Its place among the moves that its span states, forbidden ones included.
    pub number: usize,
    pub weight: W,
    /// Its part of the list's children.
    pub children: Range<usize>,
}

impl<W> MoveList<W> {
    /// A list ends with the first span that takes it past this many moves.
    const LONGEST: usize = 4096;

    pub fn new() -> Self {
        Self { moves: Vec::new(), children: Vec::new() }
    }
}

/// Hides the types of `problem`.
pub fn as_interval<P: Interval, W: Weight>(problem: &P) -> &dyn IntervalRules<W> {
    ErasedInterval::ref_cast(problem)
}

#[derive(RefCast)]
#[repr(transparent)]
struct ErasedInterval<P>(P);

/// The index of `child`, if it keeps the law of [`Interval`] as a child of `parent`.
#[inline(always)]
fn index_child<K: Copy + Debug>(
    kinds: &impl Space<K>,
    parent: SpanIndex,
    child: Span<K>,
) -> Result<SpanIndex> {
    let Some(kind) = kinds.index(&child.kind) else { return Err(Error::outside(&{ child })) };
    let index = Span::new(kind, child.start..child.end);
    if !index.precedes(&parent) {
        let parent = Span::new(kinds.state(parent.kind), parent.start..parent.end);
        return Err(out_of_order(&parent, &{ child }));
    }
    Ok(index)
}

impl<P: Interval, W: Weight> Hypergraph<W> for ErasedInterval<P> {
    types_of_problem!();

    fn roots(&self, visit: &mut dyn FnMut(Vertex)) {
        Spans(&self.0).roots().iter().for_each(|root| visit(Vertex::of(root)));
    }

    fn moves(&self, vertex: Vertex, receiver: &mut dyn Receiver<W>) {
        let kinds = self.0.kinds();
        let parent = IntervalRules::<W>::index(self, vertex.state);
        let span = vertex.state.typed();
        span_moves(&self.0, *span, &mut |origin, label, weight, children| {
            origin.into_iter().for_each(|origin| receiver.locate(origin.call, origin.at));
            if objective_of::<P>().forbids(weight) {
                return receiver.forbidden();
            }
            for &child in children {
                if let Some(Err(error)) = parent.map(|parent| index_child(&kinds, parent, child)) {
                    receiver.warn(error);
                }
            }
            pass_on::<P, _>(receiver, span, label, weight, children, |_| 0);
        });
    }

    fn space(&self, _: usize) -> Option<Box<dyn AnySpace + '_>> {
        Some(any_space(Spans(&self.0).triangle()))
    }

    fn depth(&self, vertex: Vertex) -> Option<usize> {
        let span = IntervalRules::<W>::index(self, vertex.state)?;
        let kinds = self.0.kinds().size()?;
        Some(usize::MAX - (span.end - span.start).saturating_mul(kinds).saturating_add(span.kind))
    }
}

impl<P: Interval, W: Weight> IntervalRules<W> for ErasedInterval<P> {
    fn length(&self) -> usize {
        self.0.length()
    }

    fn kinds(&self) -> Box<dyn AnySpace + '_> {
        any_space(self.0.kinds())
    }

    fn kind<'s>(&self, span: &'s dyn AnyState) -> &'s dyn AnyState {
        &span.typed::<Span<P::Kind>>().kind
    }

    fn index(&self, span: &dyn AnyState) -> Option<SpanIndex> {
        let &Span { ref kind, start, end } = span.typed::<Span<P::Kind>>();
        let kind = self.0.kinds().index(kind)?;
        (start <= end && end <= self.0.length()).then_some(Span { kind, start, end })
    }

    fn span(&self, Span { kind, start, end }: SpanIndex) -> Box<dyn AnyState> {
        Box::new(Span::new(self.0.kinds().state(kind), start..end))
    }

    fn splits(&self, visit: &mut dyn FnMut(usize, SplitCall<usize, W>)) -> Result<()> {
        let kinds = self.0.kinds();
        let mut result = Ok(());
        splits_of(&self.0, None, &mut |call, form, _| match form {
            SplitCall::Split(SplitForm { split, weights }) => {
                match split.rename(|kind| kinds.index(&kind)) {
                    Some(split) => visit(call, SplitCall::Split(SplitForm { split, weights })),
                    None => result = Err(Error::outside(&split)),
                }
            }
            SplitCall::Table(TableForm { kinds: lists, weights }) => {
                let number = |kind| kinds.index(kind).ok_or_else(|| Error::outside(kind));
                match lists.map(|list| list.iter().map(number).collect::<Result<Vec<_>>>()) {
                    [Ok(parents), Ok(lefts), Ok(rights)] => {
                        visit(
                            call,
                            SplitCall::Table(TableForm {
                                kinds: [&parents, &lefts, &rights],
                                weights,
                            }),
                        );
                    }
                    lists => result = lists.into_iter().try_for_each(|list| list.map(drop)),
                }
            }
        });
        result
    }

    fn weights(&self, number: usize, read: &mut dyn FnMut(&SplitWeights<W>)) {
        splits_of(&self.0, Some(number), &mut |_, form, _| {
            if let SplitCall::Split(form) = form {
                read(&form.weights)
            }
        });
    }

    fn list(
        &self,
        start: usize,
        ends: Range<usize>,
        MoveList { moves, children }: &mut MoveList<W>,
    ) -> Result<usize> {
        let kinds = self.0.kinds();
        let mut result = Ok(());
        moves.clear();
        children.clear();
        for end in ends.clone() {
            for kind in 0..kinds.size().unwrap_or(0) {
                let mut stated = 0;
                let mut add = sink::<P, _>(
                    #[inline(always)]
                    |_, weight, spans| {
                        stated += 1;
                        if P::GOAL.forbids(weight) {
                            return;
                        }
                        let first = children.len();
                        for &child in spans {
                            match index_child(&kinds, Span { kind, start, end }, child) {
                                Ok(child) => children.push(child),
                                Err(error) => result = Err(error),
                            }
                        }
                        let children = first..children.len();
                        moves.push(ListedMove {
                            kind,
                            end,
                            number: stated - 1,
                            weight: recast(weight),
                            children,
                        });
                    },
                );
                self.0.moves(Span::new(kinds.state(kind), start..end), &mut add);
            }
            if moves.len() > MoveList::<W>::LONGEST {
                return result.map(|()| end + 1);
            }
        }
        result.map(|()| ends.end)
    }
}
