//! Spans that are made of shorter spans: bracketings and parses.
//!
//! Piles of stones stand in a row, and joining two neighbours costs their total size. What is the cheapest way to
//! make one pile? A solution is a tree, and a state is a [`Span`] of positions `start..end`. The closure of an
//! [`interval`] problem states the base cases, and the ways in which any span is cut in two. The engine tries
//! every cut.
//!
//! ```
//! use dp_engine::*;
//!
//! // The piles have 4, 1 and 2 stones, and `before[i]` are those before pile `i`.
//! let before = [0, 4, 5, 7];
//! let piles = interval(3).minimize(|rules| {
//!     rules.leaves(|_| 0);
//!     rules.by_span(Split::default(), |start, end| before[end] - before[start]);
//! });
//! assert_eq!(piles.solve()?.value(), Some((1 + 2) + (4 + 3)));
//! # Ok::<(), Error>(())
//! ```
//!
//! [`leaves`](closure::SpanRules::leaves) solves each span of one position. [`each`](closure::SpanRules::each)
//! gives a span any other moves, to inner spans or to none. A span with no move and no cut has no solution.
//!
//! If no move cuts a span at every point, as in a longest palindrome, a [`recurrence`] over a [`Triangle`] is
//! quicker.
//!
//! # Weights that depend on the cut
//!
//! A join of piles costs the same wherever the cut is. `by_span` says so, and the weight is then computed once for
//! a span. A product of matrices depends on the cut too:
//!
//! ```
//! use dp_engine::*;
//!
//! // Matrix `i` has `side[i]` rows and `side[i + 1]` columns.
//! let side = [10, 100, 5, 50];
//! let chain = interval(3).minimize(|rules| {
//!     rules.leaves(|_| 0);
//!     rules.weighted(Split::default(), |start, cut, end| side[start] * side[cut] * side[end]);
//! });
//! assert_eq!(chain.solve()?.value(), Some(10 * 100 * 5 + 10 * 5 * 50));
//!
//! // The same weights a row at a time: those for `end`, for `end + 1` and so on.
//! let quicker = interval(3).minimize(|rules| {
//!     rules.leaves(|_| 0);
//!     rules.varying(Split::default(), 0..=1_000_000, |start, cut, end| {
//!         let left = side[start] * side[cut];
//!         side[end..].iter().map(move |columns| left * columns)
//!     });
//! });
//! assert_eq!(quicker.solve()?.value(), Some(7500));
//! # Ok::<(), Error>(())
//! ```
//!
//! # Gaps and empty parts
//!
//! By default the parts are `start..cut` and `cut..end`, and neither is empty. [`Split::gap`] keeps positions at
//! the cut for the move itself. [`or_empty_left`](Split::or_empty_left) and
//! [`or_empty_right`](Split::or_empty_right) admit empty parts, which then need a base case.
//!
//! In how many ways can the operators of `a - b - c - d` be nested? One of them is applied last, with any number
//! of the others on each side:
//!
//! ```
//! use dp_engine::*;
//!
//! let nestings = interval(3).count(|rules| {
//!     rules.each(|span, moves| if span.start == span.end { moves.end(()) });
//!     rules.free(Split::default().gap(1).or_empty_left().or_empty_right()); // it weighs nothing
//! });
//! assert_eq!(nestings.exactly()?.to_u128(), Some(2 + 1 + 2));
//! # Ok::<(), Error>(())
//! ```
//!
//! # Kinds
//!
//! A span may be able to become several things, such as the symbols of a grammar.
//! [`kinds`](closure::IntervalFrame::kinds) lists them, and says what the whole sequence must become.
//! `Split::new(parent, left, right)` is then a rule of the grammar:
//!
//! ```
//! use dp_engine::*;
//!
//! // Brackets are balanced if they are a pair, a pair around such brackets, or two such lists in a row.
//! const OPEN: u8 = 0;
//! const CLOSE: u8 = 1;
//! const UNCLOSED: u8 = 2;
//! const BALANCED: u8 = 3;
//!
//! let text = b"(()())";
//! let parses = interval(text.len()).kinds(0..4, BALANCED).count(|rules| {
//!     rules.each(|span, moves| {
//!         if span.len() == 1 && span.kind == u8::from(text[span.start] == b')') { moves.end(()) }
//!     });
//!     rules.free(Split::new(BALANCED, OPEN, CLOSE));
//!     rules.free(Split::new(UNCLOSED, OPEN, BALANCED));
//!     rules.free(Split::new(BALANCED, UNCLOSED, CLOSE));
//!     rules.free(Split::new(BALANCED, BALANCED, BALANCED));
//! });
//! assert_eq!(parses.exactly()?.to_u128(), Some(1));
//! # Ok::<(), Error>(())
//! ```
//!
//! Next: [games](super::_07_games).

use crate::*;
