//! Pruning: bounds, dominance and beams.
//!
//! The search for the best solution of a layered problem can skip states, if the plugin tells it
//! either of two things. These are the shifts of [the last chapter](super::_13_plugins#layers):
//!
//! - A [`bound`](Layered::bound) is an optimistic value for the rest of a solution. Nobody earns
//!   more than the pay of all remaining days.
//! - A [`dominance`](Layered::dominance) compares the states of a layer by the resources that they
//!   have used. A shorter streak can do all that a longer one can.
//!
//! ```
//! use std::hash::Hash;
//! use dp_engine::{Block, Count, Dominance, Goal, Layered, Problem, Run, Space, Steps};
//!
//! # struct Shifts { pay: Vec<i64>, limit: usize }
//! # impl Problem for Shifts {
//! #     type State = usize;
//! #     type Move = usize;
//! #     type Weight = i64;
//! #     const GOAL: Goal = Goal::Max;
//! # }
//! impl Layered for Shifts {
//!     // `layers`, `start`, `space` and `steps` as before.
//! #   fn layers(&self) -> usize { self.pay.len() }
//! #   fn start(&self) -> usize { 0 }
//! #   fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..=self.limit) }
//! #   fn steps(&self, day: usize, steps: &mut impl Steps<Self>) {
//! #       steps.block(Block::all().on(0, ..self.limit).up(0, 1), self.pay[day], |_| day);
//! #       steps.block(Block::all().set(0, 0), 0, |_| None);
//! #   }
//!
//!     fn bound(&self, day: usize, _: &usize) -> Option<i64> {
//!         Some(self.pay[day..].iter().map(|&pay| pay.max(0)).sum())
//!     }
//!
//!     fn dominance(&self, &streak: &usize) -> Option<Dominance<impl Hash + Eq>> {
//!         Some(Dominance::new((), [streak as i64])) // one class, one resource
//!     }
//! }
//!
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//! let run = Run::layered(&shifts);
//! let answer = run.solve()?;
//! assert_eq!((answer.value(), answer.is_optimal()), (Some(15), true));
//!
//! // Pruning is sound only for the goal, so a count still sees every solution.
//! assert_eq!(run.value(&Count)?.value().to_u128(), Some(13));
//!
//! // A beam may miss the best solution, which lies between its value and its bound.
//! let guess = run.beam(1).solve()?;
//! assert!(guess.value().unwrap() <= 15 && 15 <= guess.bound().unwrap());
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! Only [`Run::solve`] and [`Run::witness`] prune, on the `Auto` and `Hash` backends, and
//! [`Run::prune`] turns it off. If a pruned search reaches a limit, its [`Stopped`] error holds
//! the best solution so far.
//!
//! A run fails if a solution that it finds beats the bound of its start or of its last state. Any
//! other bound that is not optimistic, and any false dominance, can give a wrong answer without a
//! word. [`Run::check`] tests them all.
//!
//! Next: a command line, which is in the [tutorial](super) if the `cli` feature is on, and then
//! [your own algebra](super::_16_your_algebra).

use crate::*;
