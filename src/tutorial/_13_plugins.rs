//! Plugins: the same rules, by the traits behind the closures.
//!
//! A closure is a thin adaptor to a trait. A *plugin* implements that trait itself. Write one when you need labels on the
//! moves, [bounds that prune](super::_14_pruning) or a command line. Every form and question of
//! the earlier chapters works as before.
//!
//! | Closure | Trait | Its rules | Run it with |
//! |---|---|---|---|
//! | `layered`, `stepwise` | [`Layered`] | `steps`, which gets [`Steps`] | [`Run::layered`] |
//! | `lattice` | [`Lattice`] | `rules`, which gets [`Rules`] | [`Run::lattice`] |
//! | `interval` | [`Interval`] | `splits` and `moves`, which get [`Splits`] and [`Moves`] | [`Run::interval`] |
//! | `recurrence` | [`Transition`] | `moves`, which gets `Moves` | [`Run::recurrence`], which chooses between [`Run::tabulate`] and [`Run::memo`] |
//! | `game` | [`Game`] | `turn`, which gets a [`Turn`] | [`Run::game`] |
//! | `control` | [`Control`] | `stage`, which gets [`Turns`] | `Run::game` |
//!
//! Each also needs [`Problem`], which names the types and the goal. With nothing to optimise, the goal is [`Goal::Any`]. For
//! a sum of products, the weights are [`Factor`]s. The engine calls `moves` and `turn` from its inner loops, so they are worth
//! `#[inline]`.
//!
//! # Layers
//!
//! Each day offers a shift with its own pay, and you may work at most `limit` days in a row. What is the most that you can earn?
//! A layer is a day, and a state is the streak of days worked.
//!
//! ```
#![doc = include_str!("shifts.rs")]
//!
//! fn main() -> dp_engine::Result<()> {
//!     let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//!     let answer = Run::layered(&shifts).witness()?;
//!     assert_eq!(answer.value(), Some(5 + 7 + 3));
//!     assert_eq!(answer.solutions()[0].moves(), [Work(0), Work(2), Work(3)]);
//!     Ok(())
//! }
//! ```
//!
//! A solution is now the list of its labels, and the label `None` leaves a step out. So **different solutions must have
//! different lists**, which [`check`](super::_12_testing) tests. Only a rule with several children, as in a grammar, may keep
//! one label for all its cuts. Marginals and `through` are by label too.
//!
//! The rules are not optional. Without `steps`, the plugin does not compile:
//!
//! ```compile_fail,E0046
//! # use dp_engine::{Goal, Layered, Problem};
//! # struct Idle;
//! # impl Problem for Idle {
//! #     type State = usize;
//! #     type Move = usize;
//! #     type Weight = i64;
//! #     const GOAL: Goal = Goal::Max;
//! # }
//! impl Layered for Idle {
//!     fn layers(&self) -> usize { 4 }
//!     fn start(&self) -> usize { 0 }
//! }
//! ```
//!
//! [`Layered::starts`] lists several ways to begin, each with a label and a weight. [`Layered::finish`] judges the state after
//! the last layer. Some forms are for plugins alone:
//!
//! | Form | States |
//! |---|---|
//! | [`each`](Steps::each) | single steps, as `stepwise` does, but beside other forms too |
//! | [`shifts`](Steps::shifts) | a list of blocks that each add an offset, such as the actions of a battery |
//! | [`listed_jumps`](Steps::listed_jumps) | jumps whose weights are stored in a table |
//! | [`transfer`](Steps::transfer) | steps between pairs of a *memory* and a *place*, such as the cities left to visit and the current one |
//!
//! # Two sequences
//!
//! A label is made from the `i` and `j` that the step leaves.
//!
//! ```
//! use dp_engine::{Goal, Lattice, Node, Problem, Rules, Run};
//!
//! struct Distance<'a>(&'a [u8], &'a [u8]);
//!
//! #[derive(Clone, PartialEq, Eq, Hash, Debug)]
//! enum Edit { Pair(usize, usize), Delete(usize), Insert(usize) }
//!
//! impl Problem for Distance<'_> {
//!     type State = Node;
//!     type Move = Edit;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Lattice for Distance<'_> {
//!     fn extents(&self) -> [usize; 2] { [self.0.len(), self.1.len()] }
//!
//!     fn rules(&self, rules: &mut impl Rules<Self>) {
//!         rules.pairs([1, 1], self.0, self.1, |x, y| i64::from(x != y), Edit::Pair);
//!         rules.step([1, 0], 1, |i, _| Edit::Delete(i));
//!         rules.step([0, 1], 1, |_, j| Edit::Insert(j));
//!     }
//! }
//!
//! let answer = Run::lattice(&Distance(b"kitten", b"sitting")).witness()?;
//! assert_eq!(answer.value(), Some(3));
//! assert_eq!(answer.solutions()[0].moves()[5..], [Edit::Pair(5, 5), Edit::Insert(6)]);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! # Spans
//!
//! `moves` gives one span's base cases and its other moves. A move has a label, a weight and a slice of children. With several
//! kinds, `State` is `Span<Kind>`, and [`accepts`](Interval::accepts) says what the whole sequence may become.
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
//! # Any recursion
//!
//! ```
//! use dp_engine::{Goal, Moves, Problem, Run, Transition};
//!
//! struct Token(u64);
//!
//! #[derive(Clone, PartialEq, Eq, Hash, Debug)]
//! enum Deal { Sell(u64), Exchange(u64) }
//!
//! impl Problem for Token {
//!     type State = u64;
//!     type Move = Deal;
//!     type Weight = u64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Transition for Token {
//!     fn roots(&self) -> Vec<u64> { vec![self.0] }
//!
//!     #[inline]
//!     fn moves(&self, &n: &u64, moves: &mut impl Moves<Self>) {
//!         moves.add(Deal::Sell(n), n, &[]);
//!         if n > 0 {
//!             moves.add(Deal::Exchange(n), 0, &[n / 2, n / 3, n / 4]);
//!         }
//!     }
//! }
//!
//! use Deal::{Exchange, Sell};
//! let answer = Run::memo(&Token(12)).witness()?;
//! assert_eq!(answer.value(), Some(6 + 4 + 3));
//! assert_eq!(answer.solutions()[0].moves(), [Exchange(12), Sell(6), Sell(4), Sell(3)]);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A [`Game`] is written in the same way, with `turn` for `moves`. `examples/` and `problems/` hold whole plugins of every shape.
//!
//! Next: [pruning](super::_14_pruning).

use crate::*;
