//! Games: an opponent, chance, or both.
//!
//! So far one player has chosen a whole solution. In a [`game`], each state belongs to the player, to an opponent
//! or to chance, and each move carries a reward. A run gives the value of the start under best play, and the
//! *policy*, which is the best move at each state. A game has no solutions to count, rank or sample.
//!
//! The closure reports the moves of one state, all for one side:
//!
//! | Method | Who moves | The state is worth |
//! |---|---|---|
//! | [`choose`](closure::GameMoves::choose) | the player | the best of `reward + value(next)`, for the goal |
//! | [`oppose`](closure::GameMoves::oppose) | the opponent | the worst of `reward + value(next)` |
//! | [`alternate`](closure::GameMoves::alternate) | the player, and then the sides change places | the best of `reward - value(next)` |
//! | [`chance`](closure::GameMoves::chance) | chance | the mean of `reward + value(next)` |
//! | [`end`](closure::GameMoves::end) | nobody | `reward` |
//!
//! A state without moves ends the game too, and is worth 0. Whole rewards give exact values.
//!
//! # Two players
//!
//! Two players take turns to take a coin from either end of a row, and each wants to end as far ahead as they can.
//! Both have the same moves, so `alternate` serves, and a value is the lead of whoever is to move:
//!
//! ```
//! use dp_engine::*;
//!
//! let coins = [3, 9, 1, 2];
//! let lead = game([0, 4]).over(Triangle::new(4)).maximize(|&[start, end], moves| {
//!     if start < end {
//!         moves.alternate([start + 1, end], coins[start]);
//!         moves.alternate([start, end - 1], coins[end - 1]);
//!     }
//! });
//! assert_eq!(*lead.solve()?.value(), (2 + 9) - (3 + 1));
//!
//! let policy = lead.policy()?;
//! assert_eq!(policy.best_move(&[0, 4]), Some([0, 3])); // the smaller end, which keeps the 9 covered
//! assert_eq!(policy.value(&[0, 3])?, Some((3 + 1) - 9));
//! # Ok::<(), Error>(())
//! ```
//!
//! For a game that is only won or lost, give the moves no reward, and call `end(-1)` where the side to move has
//! lost. A state is then worth 1 if it wins. If the two sides have different moves, put whose turn it is in the
//! state, and use `choose` and `oppose`. Rewards are then always the player's.
//!
//! # Decisions and chance
//!
//! A die may be thrown up to three times, and the last face is paid out. A decision and the throw that follows it
//! are two states, since each state has one side. Chance needs float rewards, and the probabilities of a state must
//! add up to 1.
//!
//! ```
//! use dp_engine::*;
//!
//! const UNTHROWN: usize = 0;
//! const OVER: [usize; 2] = [0, UNTHROWN];
//!
//! // A state is the throws that are left, and the face that shows.
//! let dice = game([3, UNTHROWN]).over(Grid::new([4, 7])).maximize(|&[left, face], moves| {
//!     if face != UNTHROWN {
//!         moves.choose(OVER, face as f64);
//!         moves.choose([left, UNTHROWN], 0.0);
//!     } else if left > 0 {
//!         (1..7).for_each(|face| moves.chance(1.0 / 6.0, [left - 1, face], 0.0));
//!     }
//! });
//! assert!((dice.solve()?.value() - 14.0 / 3.0).abs() < 1e-12);
//!
//! // A 4 is worth keeping with one throw left, but not with two.
//! let policy = dice.policy()?;
//! assert_eq!(policy.best_move(&[1, 4]), Some(OVER));
//! assert_eq!(policy.best_move(&[2, 4]), Some([2, UNTHROWN]));
//! # Ok::<(), Error>(())
//! ```
//!
//! `examples/stock.rs` orders goods under random demand in the same way.
//!
//! # Throwing again
//!
//! A move of chance may return to its own state, and the engine solves that equation exactly. How many throws does
//! it take, on average, to see every face?
//!
//! ```
//! use dp_engine::*;
//!
//! let collector = game(6_u32).minimize(|&unseen, moves| {
//!     if unseen > 0 {
//!         let new = f64::from(unseen) / 6.0;
//!         moves.chance(new, unseen - 1, 1.0);
//!         moves.chance(1.0 - new, unseen, 1.0);
//!     }
//! });
//! assert!((collector.solve()?.value() - 14.7_f64).abs() < 1e-12);
//! # Ok::<(), Error>(())
//! ```
//!
//! Any other cycle is an [`Error::Cycle`] that names a state, and so is a state that only returns. A discounted
//! stage that repeats for ever is a [control problem](super::_08_control#for-ever).
//!
//! Next: [control](super::_08_control).

use crate::*;
