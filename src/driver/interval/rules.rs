//! An interval problem as plain data: its splits once, and its other moves a few spans at a time.
//!
//! The dense drivers work through the spans of one start from left to right. When a span is final,
//! each split that it can begin is pushed to all later ends as one row operation. The moves that
//! are not splits, and the cuts whose right part is the whole span or empty, are listed one by one.

use std::ops::{Range, RangeInclusive};

use crate::driver::Context;
use crate::error::{Error, Result};
use crate::space::Space;
use crate::transition::{Interval, Sealed, Span, Split, Splits, first_weight, sink};
use crate::weight::is_same_number;

/// A list of moves ends with the first span that takes it past this many.
const MOVES: usize = 4096;

/// A span whose kind is a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Node {
    pub kind: usize,
    pub start: usize,
    pub end: usize,
}

pub(super) struct Rule<W> {
    pub split: Split<usize>,
    pub weighing: Weighing<W>,
    /// The kind that the cuts are summed into: the parent, or for [`Weighing::Span`] one of its own.
    pub sum: usize,
}

/// How the weights of a split come in.
pub(super) enum Weighing<W> {
    /// They change nothing.
    Free,
    /// The cuts of a span are summed first, and a listed move joins the weight to their sum.
    Span,
    /// A call for each cut.
    Call,
    /// A row at a time, within this range.
    Row(RangeInclusive<W>),
}

pub(super) struct Rules<'p, W> {
    plugin: &'p dyn Plugin<W>,
    pub splits: Vec<Rule<W>>,
    pub length: usize,
    pub kinds: usize,
    /// The kinds, and those of the splits that have their own.
    pub sums: usize,
    /// Whether every cut is listed as a move.
    every_cut: bool,
    /// For each of the first kinds, whether a split of it has moves to list.
    listed: Vec<bool>,
}

/// The moves of some spans, by end and then by kind.
pub(super) struct MoveList<W> {
    moves: Vec<Move<W>>,
    children: Vec<Node>,
}

pub(super) struct Move<W> {
    /// The kind and the end of its span.
    pub parent: (usize, usize),
    pub weight: W,
    /// The children of this move and of all before it.
    children: usize,
}

/// Reads a list of moves.
pub(super) struct MoveReader<'a, W> {
    moves: &'a [Move<W>],
    children: &'a [Node],
    taken: usize,
}

impl<'a, W> MoveReader<'a, W> {
    /// The next move and its children, if the kind and the end of its span are `wanted`.
    #[inline(always)]
    pub fn next(
        &mut self,
        wanted: impl Fn((usize, usize)) -> bool,
    ) -> Option<(&'a Move<W>, &'a [Node])> {
        let (first, rest) = self.moves.split_first().filter(|(first, _)| wanted(first.parent))?;
        self.moves = rest;
        Some((
            first,
            &self.children[std::mem::replace(&mut self.taken, first.children)..first.children],
        ))
    }
}

impl<'p, W> Rules<'p, W> {
    /// The rules of `problem`, with every cut as a move.
    pub fn new<P: Interval<Weight = W>>(problem: &'p P) -> Result<Self> {
        let (kinds, mut listing) = (problem.kinds(), Listing(Vec::new()));
        problem.splits(&mut listing);
        let number = |(split, weighing): (Split<P::Kind>, _)| {
            let split =
                split.rename(|kind| kinds.index(&kind)).ok_or_else(|| Error::outside(&split))?;
            Ok(Rule { split, weighing, sum: split.parent })
        };
        let (splits, kinds) = (
            listing.0.into_iter().map(number).collect::<Result<_>>()?,
            kinds.size().unwrap_or(usize::MAX),
        );
        Ok(Self {
            plugin: problem,
            splits,
            length: problem.length(),
            kinds,
            sums: kinds,
            every_cut: true,
            listed: Vec::new(),
        })
    }

    /// Leaves the inner cuts to row operations, and finds the cheapest way to weigh each split: for
    /// an algebra that may be `constant` over all weights, and to which a free move may be `neutral`.
    pub fn simplify(&mut self, constant: bool, neutral: bool, context: &Context) -> Result<()> {
        self.every_cut = false;
        for (number, rule) in self.splits.iter_mut().enumerate() {
            match rule.weighing {
                _ if constant => rule.weighing = Weighing::Free,
                Weighing::Free if !neutral => rule.weighing = Weighing::Span,
                Weighing::Call if self.plugin.ignores_the_cut(number, context)? => {
                    rule.weighing = Weighing::Span
                }
                _ => {}
            }
            let (split, by_span) = (&rule.split, matches!(rule.weighing, Weighing::Span));
            if by_span {
                (rule.sum, self.sums) = (self.sums, self.sums + 1);
            }
            if by_span || split.shortest_left * split.shortest_right == 0 {
                self.listed.resize(self.listed.len().max(split.parent + 1), false);
                self.listed[split.parent] = true;
            }
        }
        Ok(())
    }

    /// Lists the moves of these `kinds` from `start` to the first of `ends` and perhaps more of
    /// them, and returns the first end that is left.
    pub fn list(
        &self,
        kinds: Range<usize>,
        start: usize,
        ends: Range<usize>,
        list: &mut MoveList<W>,
    ) -> Result<usize> {
        list.moves.clear();
        list.children.clear();
        self.plugin.list(self, kinds, start, ends, list)
    }
}

impl<W: Copy> MoveList<W> {
    pub fn new() -> Self {
        Self { moves: Vec::new(), children: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.moves.capacity() * size_of::<Move<W>>() + self.children.capacity() * size_of::<Node>()
    }

    pub fn len(&self) -> usize {
        self.moves.len()
    }

    pub fn read(&self) -> MoveReader<'_, W> {
        MoveReader { moves: &self.moves, children: &self.children, taken: 0 }
    }

    /// Adds a move whose children are those after the last move's.
    #[inline(always)]
    fn push(&mut self, parent: Node, weight: W) {
        self.moves.push(Move {
            parent: (parent.kind, parent.end),
            weight,
            children: self.children.len(),
        });
    }
}

/// An interval problem with weights `W`, whatever its kinds.
trait Plugin<W>: Sync {
    /// See [`Rules::list`].
    fn list(
        &self,
        rules: &Rules<W>,
        kinds: Range<usize>,
        start: usize,
        ends: Range<usize>,
        list: &mut MoveList<W>,
    ) -> Result<usize>;

    /// Whether the `weighted` split with this number has one weight for all cuts of each span.
    fn ignores_the_cut(&self, split: usize, context: &Context) -> Result<bool>;
}

impl<P: Interval> Plugin<P::Weight> for P {
    fn list(
        &self,
        rules: &Rules<P::Weight>,
        numbers: Range<usize>,
        start: usize,
        ends: Range<usize>,
        list: &mut MoveList<P::Weight>,
    ) -> Result<usize> {
        let (kinds, mut misplaced) = (self.kinds(), None);
        let (every_cut, listed) = (rules.every_cut, &rules.listed[..]);
        for end in ends.clone() {
            for kind in numbers.clone() {
                let (parent, span) =
                    (Node { kind, start, end }, Span::new(kinds.state(kind), start..end));
                let mut add = sink::<P, _>(
                    #[inline(always)]
                    |_, weight, children| {
                        if P::GOAL.forbids(weight) {
                            return;
                        }
                        for &child in children {
                            let node = |kind| Node { kind, start: child.start, end: child.end };
                            match kinds.index(&child.kind).map(node) {
                                Some(node) if precedes(&node, &parent) => list.children.push(node),
                                known => misplaced = Some((span, child, known.is_some())),
                            }
                        }
                        list.push(parent, weight);
                    },
                );
                self.moves(span, &mut add);
                if every_cut || listed.get(kind) == Some(&true) {
                    let mut cuts = Cuts { rules, number: 0, parent, list, misplaced: None };
                    self.splits(&mut cuts);
                    if let Some(kind) = cuts.misplaced {
                        misplaced = Some((span, Span { kind: kinds.state(kind), ..span }, true));
                    }
                }
            }
            if list.len() > MOVES && misplaced.is_none() {
                return Ok(end + 1);
            }
        }
        match misplaced {
            None => Ok(ends.end),
            Some((parent, child, true)) => Err(out_of_order(&parent, &child)),
            Some((_, child, false)) => Err(Error::outside(&child)),
        }
    }

    fn ignores_the_cut(&self, split: usize, context: &Context) -> Result<bool> {
        let mut test =
            SameWeights { skip: split, length: self.length(), context, result: Ok(false) };
        self.splits(&mut test);
        test.result
    }
}

/// The law of [`Interval`]: whether `child` is solved before `parent`.
#[inline(always)]
fn precedes(child: &Node, parent: &Node) -> bool {
    let inside = parent.start <= child.start && child.start <= child.end && child.end <= parent.end;
    inside && (child.end - child.start < parent.end - parent.start || child.kind < parent.kind)
}

#[cold]
fn out_of_order(parent: &dyn std::fmt::Debug, child: &dyn std::fmt::Debug) -> Error {
    Error::law(format!(
        "the span {parent:?} depends on {child:?}, which is neither inside it nor of an earlier kind"
    ))
}

/// Lists the splits.
struct Listing<K, W>(Vec<(Split<K>, Weighing<W>)>);

impl<K, W> Sealed for Listing<K, W> {}

impl<P: Interval> Splits<P> for Listing<P::Kind, P::Weight> {
    fn free<L>(&mut self, split: Split<P::Kind>, _: impl Fn(usize, usize, usize) -> L) {
        self.0.push((split, Weighing::Free));
    }

    fn by_span<L>(
        &mut self,
        split: Split<P::Kind>,
        _: impl Fn(usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        self.0.push((split, Weighing::Span));
    }

    fn weighted<L>(
        &mut self,
        split: Split<P::Kind>,
        _: impl Fn(usize, usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        self.0.push((split, Weighing::Call));
    }

    fn varying<I, L>(
        &mut self,
        split: Split<P::Kind>,
        range: RangeInclusive<P::Weight>,
        _: impl Fn(usize, usize, usize) -> I,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        self.0.push((split, Weighing::Row(range)));
    }
}

/// Lists the cuts of one span that the row operations leave out.
struct Cuts<'a, W> {
    rules: &'a Rules<'a, W>,
    /// The number of the next split.
    number: usize,
    parent: Node,
    list: &'a mut MoveList<W>,
    /// The kind of a part that covers the whole span, and is not solved before it.
    misplaced: Option<usize>,
}

impl<W: Copy> Cuts<'_, W> {
    /// `weight` gives that of a cut, or `None` for no move.
    #[inline(always)]
    fn add(&mut self, weight: impl Fn(usize) -> Option<W>) {
        let (Rule { split, sum, .. }, Node { kind, start, end }) =
            (&self.rules.splits[self.number], self.parent);
        self.number += 1;
        let cuts = split.cuts(start, end);
        if split.parent != kind || cuts.is_empty() {
            return;
        }
        if let Some(weight) = (*sum != kind).then(|| weight(cuts.start)).flatten() {
            self.list.children.push(Node { kind: *sum, start, end });
            self.list.push(self.parent, weight);
        }
        let mut cut = cuts.start;
        while cut < cuts.end {
            let middle = cut + split.gap;
            if !self.rules.every_cut && start < middle && middle < end {
                cut = (cut + 1).max(cuts.end - 1);
                continue;
            }
            if let Some(weight) = weight(cut) {
                let parts = [
                    Node { kind: split.left, start, end: cut },
                    Node { kind: split.right, start: middle, end },
                ];
                for part in parts {
                    if part.end - part.start == end - start && part.kind >= kind {
                        self.misplaced = Some(part.kind);
                    }
                    self.list.children.push(part);
                }
                self.list.push(self.parent, weight);
            }
            cut += 1;
        }
    }
}

impl<W> Sealed for Cuts<'_, W> {}

impl<P: Interval> Splits<P> for Cuts<'_, P::Weight> {
    #[inline(always)]
    fn by_span<L>(
        &mut self,
        _: Split<P::Kind>,
        weight: impl Fn(usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        let Node { start, end, .. } = self.parent;
        self.add(|_| Some(weight(start, end)).filter(|&weight| !P::GOAL.forbids(weight)));
    }

    #[inline(always)]
    fn varying<I: Iterator<Item = P::Weight>, L>(
        &mut self,
        _: Split<P::Kind>,
        _: RangeInclusive<P::Weight>,
        weights: impl Fn(usize, usize, usize) -> I,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        let Node { start, end, .. } = self.parent;
        self.add(|cut| {
            Some(first_weight(weights(start, cut, end))).filter(|&weight| !P::GOAL.forbids(weight))
        });
    }
}

/// Tests one `weighted` split for [`Plugin::ignores_the_cut`]. It tends to stop at the first spans
/// if the weight uses the cut, and otherwise the compiler drops the loop over the cuts.
struct SameWeights<'a> {
    skip: usize,
    length: usize,
    context: &'a Context<'a>,
    result: Result<bool>,
}

impl Sealed for SameWeights<'_> {}

impl<P: Interval> Splits<P> for SameWeights<'_> {
    fn by_span<L>(
        &mut self,
        _: Split<P::Kind>,
        _: impl Fn(usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        self.skip = self.skip.wrapping_sub(1);
    }

    fn weighted<L>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        let mut pace = self.context.pace();
        let mut test = || {
            for (start, end) in
                (0..=self.length).flat_map(|end| (0..=end).map(move |start| (start, end)))
            {
                let mut cuts = split.cuts(start, end);
                pace.work(1 + cuts.len() / 64)?;
                let Some(first) = cuts.next().map(|cut| weight(start, cut, end)) else { continue };
                if cuts.any(|cut| !is_same_number(weight(start, cut, end), first)) {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        if self.skip == 0 {
            self.result = test();
        }
        self.skip = self.skip.wrapping_sub(1);
    }

    fn varying<I, L>(
        &mut self,
        _: Split<P::Kind>,
        _: RangeInclusive<P::Weight>,
        _: impl Fn(usize, usize, usize) -> I,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        self.skip = self.skip.wrapping_sub(1);
    }
}
