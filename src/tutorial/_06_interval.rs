//! An interval problem: spans made of shorter spans.
//!
//! Piles of stones stand in a row. Joining two neighbours costs their total size; what is the
//! cheapest way to make one pile? A solution is a tree, and a state is a [`Span`] of positions
//! `start..end`. An [`Interval`] problem has two kinds of rule:
//!
//! - [`splits`](Interval::splits) states, once for all spans, how a span is cut in two. The
//!   engine tries every cut.
//! - [`moves`](Interval::moves) gives one span's other moves, above all the base cases. A move has
//!   a label, a weight and a slice of children. A span with no move and no cut has no solution.
//!
//! ```
//! use dp_engine::{Goal, Interval, Moves, Problem, Run, Space, Span, Split, Splits};
//!
//! /// `before[i]` is the number of stones in the piles before pile `i`.
//! struct Piles { before: Vec<i64> }
//!
//! impl Problem for Piles {
//!     type State = Span;
//!     type Move = (usize, usize);
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Interval for Piles {
//!     type Kind = ();
//!
//!     fn length(&self) -> usize { self.before.len() - 1 }
//!     fn kinds(&self) -> impl Space<()> { [()] }
//!
//!     #[inline]
//!     fn splits(&self, splits: &mut impl Splits<Self>) {
//!         let stones = |start: usize, end: usize| self.before[end] - self.before[start];
//!         splits.by_span(Split::new((), (), ()), stones, |start, _cut, end| (start, end));
//!     }
//!
//!     #[inline]
//!     fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
//!         if span.end == span.start + 1 {
//!             moves.add(None, 0, &[]);
//!         }
//!     }
//! }
//!
//! let piles = Piles { before: vec![0, 4, 5, 7] }; // piles of 4, 1 and 2
//! let answer = Run::interval(&piles).witness()?;
//! assert_eq!(answer.value(), Some((1 + 2) + (4 + 3)));
//! assert_eq!(answer.solutions()[0].moves(), [(0, 3), (1, 3)]); // parents first
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! `moves` and `splits` are small and are called from the engine's inner loops, so they are worth
//! `#[inline]`.
//!
//! # Weights that depend on the cut
//!
//! A join of piles costs the same wherever the cut is. [`Splits::by_span`] says so, and the weight
//! is then computed once for a span. A product of matrices depends on the cut too, and
//! [`Splits::varying`] takes such weights a row at a time:
//!
//! ```
//! # use dp_engine::{Goal, Interval, Moves, Problem, Run, Space, Span, Split, Splits};
//! /// Matrix `i` has `sides[i]` rows and `sides[i + 1]` columns, at most 1,000 of each.
//! struct Chain { sides: Vec<i64> }
//!
//! # impl Problem for Chain {
//! #     type State = Span;
//! #     type Move = usize;
//! #     type Weight = i64;
//! #     const GOAL: Goal = Goal::Min;
//! # }
//! impl Interval for Chain {
//!     // The rest as for `Piles`.
//! #   type Kind = ();
//! #   fn length(&self) -> usize { self.sides.len() - 1 }
//! #   fn kinds(&self) -> impl Space<()> { [()] }
//! #   fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
//! #       if span.end == span.start + 1 { moves.add(None, 0, &[]) }
//! #   }
//!
//!     #[inline]
//!     fn splits(&self, splits: &mut impl Splits<Self>) {
//!         let products = |start: usize, cut: usize, end: usize| {
//!             let left = self.sides[start] * self.sides[cut];
//!             self.sides[end..].iter().map(move |columns| left * columns)
//!         };
//!         splits.varying(Split::new((), (), ()), 0..=1_000_000_000, products, |_, cut, _| cut);
//!     }
//! }
//!
//! let chain = Chain { sides: vec![10, 100, 5, 50] };
//! assert_eq!(Run::interval(&chain).solve()?.value(), Some(10 * 100 * 5 + 10 * 5 * 50));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! The iterator gives the weight for `end`, then for `end + 1` and so on, with the same `start` and
//! `cut`. As with blocks, build it from slices and declare its range. [`Splits::weighted`] takes a
//! plain function of `start`, `cut` and `end` instead, which is shorter and may be slower. The
//! [table of forms](super::_05_bulk#which-form-fits) compares them. Some weights of a span allow
//! [Knuth's bounds](super::_16_structure#knuths-bounds), which save a factor of n.
//!
//! # Gaps and empty parts
//!
//! By default the parts are `start..cut` and `cut..end`, and neither is empty. [`Split::gap`]
//! keeps positions at the cut for the move itself, and [`or_empty_left`](Split::or_empty_left)
//! and [`or_empty_right`](Split::or_empty_right) admit empty parts, which then need a base case.
//! In how many ways can the operators of `a - b - c - d` be nested? One of them is applied last,
//! with any number of the others on each side:
//!
//! ```
//! use dp_engine::{Count, Goal, Interval, Moves, Problem, Run, Space, Span, Split, Splits};
//!
//! struct Nestings { operators: usize }
//!
//! impl Problem for Nestings {
//!     type State = Span;
//!     type Move = usize;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Any;
//! }
//!
//! impl Interval for Nestings {
//!     type Kind = ();
//!
//!     fn length(&self) -> usize { self.operators }
//!     fn kinds(&self) -> impl Space<()> { [()] }
//!
//!     #[inline]
//!     fn splits(&self, splits: &mut impl Splits<Self>) {
//!         let around = Split::new((), (), ()).gap(1).or_empty_left().or_empty_right();
//!         splits.free(around, |_, operator, _| operator); // `free`: it weighs nothing
//!     }
//!
//!     #[inline]
//!     fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
//!         if span.start == span.end {
//!             moves.add(None, 0, &[]);
//!         }
//!     }
//! }
//!
//! let nestings = Run::interval(&Nestings { operators: 3 }).value(&Count)?;
//! assert_eq!(nestings.value().to_u128(), Some(2 + 1 + 2)); // by the operator that is last
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! # Kinds
//!
//! When a span can become several things, such as the symbols of a grammar, make `Kind` an enum,
//! list it in `kinds`, and set `State` to `Span<Kind>`. `Split::new(parent, left, right)` is then
//! a rule of the grammar, and [`accepts`](Interval::accepts) says what the whole sequence may be.
//! A move may also step to an inner span, made with [`Span::new`].
//!
//! Next: [any other recurrence](super::_07_memo).

use crate::*;
