//! Games: an opponent, chance, or both.
//!
//! So far one player has chosen a whole solution. In a [`Game`], each state belongs to the player, to
//! an opponent or to chance, and each move carries a reward. A run gives the value of the start under
//! best play, and the *policy*: the best move at each state.
//!
//! [`turn`](Game::turn) reports the moves of one state, all for one side:
//!
//! | Method of [`Turn`] | Who moves | The state is worth |
//! |---|---|---|
//! | [`choose`](Turn::choose) | the player | the best of `reward + value(next)`, for the goal |
//! | [`oppose`](Turn::oppose) | the opponent | the worst of `reward + value(next)` |
//! | [`alternate`](Turn::alternate) | the player, and then the sides change places | the best of `reward - value(next)` |
//! | [`chance`](Turn::chance) | chance | the mean of `reward + value(next)` |
//! | [`end`](Turn::end) | nobody | `reward` |
//!
//! A state without moves ends the game too, and is worth 0. The goal must be `Max` or `Min`.
//!
//! # Two players
//!
//! Two players take turns to take a coin from either end of a row, and each wants to end as far ahead
//! as they can. Both have the same moves, so `alternate` serves, and a value is the margin of whoever
//! is to move:
//!
//! ```
//! use dp_engine::{Game, Goal, Grid, Problem, Run, Space, Turn};
//!
//! struct Coins(Vec<i64>);
//!
//! impl Problem for Coins {
//!     type State = [usize; 2]; // the coins `start..end` are left
//!     type Move = usize; // the coin taken
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Game for Coins {
//!     fn start(&self) -> [usize; 2] { [0, self.0.len()] }
//!     fn space(&self) -> Option<impl Space<[usize; 2]>> { Some(Grid::new([self.0.len() + 1; 2])) }
//!
//!     #[inline]
//!     fn turn(&self, &[start, end]: &[usize; 2], turn: &mut impl Turn<Self>) {
//!         if start < end {
//!             turn.alternate(start, self.0[start], [start + 1, end]);
//!         }
//!         if start + 1 < end {
//!             turn.alternate(end - 1, self.0[end - 1], [start, end - 1]);
//!         }
//!     }
//! }
//!
//! let coins = Coins(vec![3, 9, 1, 2]);
//! let run = Run::game(&coins);
//! let outcome = run.solve()?;
//! assert_eq!((*outcome.value(), outcome.stats().path()), ((2 + 9) - (3 + 1), "tabulation"));
//!
//! let policy = run.policy()?;
//! assert_eq!(policy.best_move(&[0, 4]), Some(3)); // the smaller end, which keeps the 9 covered
//! assert_eq!(policy.value(&[0, 3])?, Some((3 + 1) - 9));
//! run.check()?;
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! For a game that is only won or lost, give the moves no reward, and call `turn.end(-1)` where the
//! side to move has lost. A state is then worth 1 if it wins. If the two sides have different moves,
//! put whose turn it is in the state, and use `choose` and `oppose`. Rewards are then always the
//! player's.
//!
//! Whole rewards give exact values.
//!
//! # Decisions and chance
//!
//! A die may be thrown up to three times, and the last face is paid out. A decision and the throw that
//! follows it are two states, since each state has one side. Chance needs float weights, and the
//! probabilities of a state must add up to 1.
//!
//! ```
//! use dp_engine::{Game, Goal, Grid, Problem, Run, Space, Turn};
//!
//! const UNTHROWN: usize = 0;
//!
//! struct Dice { throws: usize }
//!
//! #[derive(Clone, PartialEq, Eq, Hash, Debug)]
//! enum Choice { Keep, Throw }
//!
//! impl Problem for Dice {
//!     type State = [usize; 2]; // the throws left, and the face that shows
//!     type Move = Choice;
//!     type Weight = f64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Game for Dice {
//!     fn start(&self) -> [usize; 2] { [self.throws, UNTHROWN] }
//!     fn space(&self) -> Option<impl Space<[usize; 2]>> { Some(Grid::new([self.throws + 1, 7])) }
//!
//!     #[inline]
//!     fn turn(&self, &[left, face]: &[usize; 2], turn: &mut impl Turn<Self>) {
//!         if face != UNTHROWN {
//!             turn.choose(Choice::Keep, face as f64, [0, UNTHROWN]); // which has no moves
//!             turn.choose(Choice::Throw, 0.0, [left, UNTHROWN]);
//!         } else if left > 0 {
//!             (1..7).for_each(|face| turn.chance(1.0 / 6.0, 0.0, [left - 1, face]));
//!         }
//!     }
//! }
//!
//! let run = Run::game(&Dice { throws: 3 });
//! assert!((run.solve()?.value() - 14.0 / 3.0).abs() < 1e-12);
//!
//! // A 4 is worth keeping with one throw left, but not with two.
//! let policy = run.policy()?;
//! assert_eq!(policy.best_move(&[1, 4]), Some(Choice::Keep));
//! assert_eq!(policy.best_move(&[2, 4]), Some(Choice::Throw));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! `examples/stock.rs` orders goods under random demand in the same way.
//!
//! # Throwing again
//!
//! A move of chance may return to its own state, and the engine solves that equation exactly. How many
//! throws does it take, on average, to see every face?
//!
//! ```
//! use dp_engine::{Game, Goal, Problem, Run, Turn};
//!
//! struct Collector;
//!
//! impl Problem for Collector {
//!     type State = u32; // the faces not yet seen
//!     type Move = ();
//!     type Weight = f64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Game for Collector {
//!     fn start(&self) -> u32 { 6 }
//!     fn turn(&self, &unseen: &u32, turn: &mut impl Turn<Self>) {
//!         if unseen > 0 {
//!             let new = f64::from(unseen) / 6.0;
//!             turn.chance(new, 1.0, unseen - 1);
//!             turn.chance(1.0 - new, 1.0, unseen);
//!         }
//!     }
//! }
//!
//! assert!((Run::game(&Collector).solve()?.value() - 14.7).abs() < 1e-12);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! Any other cycle is an [`Error::Cycle`] that names a state, and so is a state that only returns. A
//! discounted stage that repeats for ever is a [control problem](super::_19_control#for-ever).
//!
//! # What makes it fast
//!
//! A game runs a move at a time on one thread, in the drivers of [a plain recursion](super::_07_memo).
//!
//! - **Give it a space that nested loops could fill.** Each axis may run up or down. The game is then
//!   tabulated. Otherwise its states are hashed, and [`Stats::path`] says `memo`. `Storage::Hash` asks
//!   for that, which pays if play reaches little of the space.
//! - **Make the stage the first axis:** the day, or the cards left. If each move stays within a few
//!   stages, [`solve`](GameRun::solve) keeps only those. [`policy`](GameRun::policy) keeps them all.
//!   If a stage has phases, such as a decision and then chance, make the phase the second axis.
//! - **Mark `turn` as `#[inline]`.** Tabulation calls it for every state of the space, so it must not
//!   panic on one that play never reaches, such as `start > end` above.
//!
//! Each outcome of chance that is followed by a decision is a state of its own, and a state takes some
//! nanoseconds. If the states are a grid, state the game as a [control problem](super::_19_control), which
//! stores none for an outcome. Several moves of chance may reach the same state, but one move with their summed probability is
//! quicker.
//!
//! A game has no solutions to count, rank or sample, so [`GameRun`] has only these two queries, with
//! `check` and `compare`. On a command line, add it with `Cli::game`; `table` prints its policy.
//!
//! Next: [gradients](super::_18_gradients).

use crate::*;
