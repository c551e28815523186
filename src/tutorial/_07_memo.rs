//! Any recurrence without cycles: tabulated, or memoised.
//!
//! When a problem has neither layers nor spans, implement [`Transition`]: name the roots, and list
//! the moves of a state. A textbook recurrence carries over line by line. Give it a [`Space`] too,
//! and [`Run::tabulate`] fills its table with the nested loops that you would have written.
//!
//! This is the longest common subsequence. The state `[i, j]` stands for the first `i` letters of
//! one word and the first `j` of the other:
//!
//! ```
//! use dp_engine::{Goal, Grid, Moves, Problem, Run, Space, Transition};
//!
//! struct Common(&'static [u8], &'static [u8]);
//!
//! impl Problem for Common {
//!     type State = [usize; 2];
//!     type Move = char; // a letter that is kept
//!     type Weight = u32;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Transition for Common {
//!     fn roots(&self) -> Vec<[usize; 2]> { vec![[self.0.len(), self.1.len()]] }
//!
//!     fn space(&self) -> Option<impl Space<[usize; 2]>> {
//!         Some(Grid::new([self.0.len() + 1, self.1.len() + 1]))
//!     }
//!
//!     fn moves(&self, &[i, j]: &[usize; 2], moves: &mut impl Moves<Self>) {
//!         if i == 0 || j == 0 {
//!             return moves.add(None, 0, &[]);
//!         }
//!         if self.0[i - 1] == self.1[j - 1] {
//!             moves.add(char::from(self.0[i - 1]), 1, &[[i - 1, j - 1]]);
//!         }
//!         moves.add(None, 0, &[[i - 1, j]]);
//!         moves.add(None, 0, &[[i, j - 1]]);
//!     }
//! }
//!
//! let answer = Run::tabulate(&Common(b"tabulate", b"table")).witness()?;
//! assert_eq!(answer.value(), Some(5));
//! assert_eq!(String::from_iter(answer.solutions()[0].moves().iter().rev()), "table");
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! The loops nest as the axes of the space do, the last innermost, and the engine finds out
//! whether each must run up or down. If no directions put every child before its parent, the
//! error names a parent and a child that are out of order. Often the cure is to swap two axes.
//!
//! The rules are asked about every state of the space, so they must not panic on one that no root
//! reaches. The children of such a state may be out of order, or outside the space.
//!
//! # When few states are reached, or no loops fit
//!
//! [`Run::memo`] runs the same rules from the roots down, and needs no space and no order. In
//! either case a move may have any number of children, all of which must be solved.
//! [`Run::recurrence`] chooses between the two, as a closure does.
//!
//! A bank buys a token of value `n` for `n`, or exchanges it for three tokens of `n / 2`, `n / 3`
//! and `n / 4`, rounded down. What is a token worth?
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
//! The driver visits only the states that the roots reach, and keeps its own stack, so depth is
//! limited by memory alone. Without the test `n > 0`, the token 0 would depend on itself, and the
//! run would end with an [`Error::Cycle`] that names it.
//!
//! Both run on one thread without SIMD, and keep every value, except that for a best value alone,
//! a large table keeps only the part of its first axis that a move spans. So move to another shape
//! when you need more speed or less memory, and [one of its
//! forms](super::_05_bulk#which-form-fits) fits. The subsequence above is far quicker as a
//! [lattice](super::_15_lattice).
//!
//! Next: [probabilities](super::_08_probabilities).

use crate::*;
