//! A first closure: any recursion, in one expression.
//!
//! A thief may rob any houses of a row but two neighbours. Write the recursion as you would on paper.
//! A *state* is what is left to decide, and each *move* has a *weight* and leads to a smaller state.
//!
//! ```
//! use dp_engine::*;
//!
//! let money = [2, 7, 9, 3, 1];
//! let n = money.len();
//! let thief = recurrence(0).over(0..n + 2).maximize(|&house, moves| {
//!     if house >= n { return moves.end(0) }
//!     moves.to(house + 1, 0);
//!     moves.to(house + 2, money[house]);
//! });
//! assert_eq!(thief.solve()?.value(), Some(2 + 9 + 1));
//! assert_eq!(thief.witness()?, Some(vec![0, 2, 4, 6]));
//! # Ok::<(), Error>(())
//! ```
//!
//! [`recurrence`] takes the state to solve, and `maximize` or `minimize` takes the rules. The weights along a
//! solution add up. A solution is reported as the states that it visits.
//!
//! A state without moves has no solution, and the value of a problem without a solution is `None`. An [`Error`]
//! means a limit, an overflow or a mistake in the rules, such as a state that depends on itself.
//!
//! Weights are integers of up to 64 bits, or floats. Plain literals are `i32`, as anywhere in Rust, so write
//! `0_i64` once if the answer may not fit that.
//!
//! # Spaces
//!
//! `over` gives the [`Space`] of all states. With one, the engine fills an array, in whatever order the moves
//! need. Without one it hashes, and a state can be any type that is
//! `Clone + Eq + Hash + Debug + Send + Sync + 'static`.
//!
//! | State | Space |
//! |---|---|
//! | an integer | a range, such as `0..=5` or `-5..=5` |
//! | `[usize; N]` | [`Grid::new`], with the extent of each axis |
//! | `[start, end]` | a [`Triangle`] |
//! | `bool`, or a small enum | an array of its values, such as `[false, true]` |
//! | a [`Set`] | [`Subsets`] of one size |
//! | a pair or a triple | a pair or a triple of spaces |
//! | anything else | your own `Space`, with `size`, `index` and `state` |
//!
//! A space must hold every reachable state, or the run fails with [`Error::OutsideSpace`]. It may hold other
//! states too. The closure may be asked about those, so it must not panic on them.
//!
//! # Moves with several parts
//!
//! A move may need several smaller states, which are its *children*. A bank buys a token of value `n` for `n`,
//! or exchanges it for three tokens of `n / 2`, `n / 3` and `n / 4`. What is a token worth?
//!
//! ```
//! use dp_engine::*;
//!
//! let token = recurrence(12_u64).maximize(|&n, moves| {
//!     moves.end(n);
//!     if n > 0 { moves.to_all([n / 2, n / 3, n / 4], 0) }
//! });
//! assert_eq!(token.solve()?.value(), Some(6 + 4 + 3));
//! assert_eq!(token.witness()?, Some(vec![12, 6, 4, 3])); // a parent comes before its children
//! # Ok::<(), Error>(())
//! ```
//!
//! Without a space, only the states that the start reaches are visited. The engine keeps its own stack, so
//! depth is limited by memory alone.
//!
//! Next: [the questions](super::_02_questions).

use crate::*;
