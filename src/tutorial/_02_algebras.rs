//! Other algebras on the same rules: counting and deciding.
//!
//! [`Run::solve`] follows the problem's goal. [`Run::value`] takes an *algebra* instead, and
//! answers another question about the same solutions:
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! # fn main() -> dp_engine::Result<()> {
//! use dp_engine::{Any, Count, Lexicographic, Max, Min, Modulo};
//!
//! let shifts = Shifts { pay: vec![1, 1, 1, 1], limit: 2 };
//! let run = Run::layered(&shifts);
//!
//! // Of the 16 ways to spend four days, three have three shifts in a row.
//! assert_eq!(run.value(&Count)?.value().to_u128(), Some(13));
//! assert_eq!(run.value(&Modulo::new(10).unwrap())?.into_value(), 3);
//! assert!(run.value(&Any)?.into_value());
//! assert_eq!(run.value(&Min)?.value().get()?, Some(0));
//!
//! // The best pay and the ways to earn it: rest on the second day, or on the third.
//! let (best, ways) = run.value(&Lexicographic::new(Max, Count))?.into_value();
//! assert_eq!((best.get()?, ways.to_u128()), (Some(3), Some(2)));
//! # Ok(()) }
//! ```
//!
//! [`Count`] counts paths of steps, so **each solution must have exactly one path**. If order
//! does not matter in your problem, fix one: give each kind of thing a layer, and decide there
//! how many of it to take. That costs a step for each number. A
//! [general recurrence](super::_07_memo) needs only two moves for a state: take one more of this
//! kind, or go on to the next kind.
//!
//! Likewise, to divide things into groups, let the next group hold the first thing that is left.
//! [`Set::subsets`] lists the ways to choose which of the others stay behind:
//!
//! ```
//! use dp_engine::{Count, Goal, Layered, Problem, Run, Set, Steps};
//!
//! struct Teams { people: usize }
//!
//! impl Problem for Teams {
//!     type State = Set; // who has no team yet
//!     type Move = Set; // who is left after this team
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Any; // there is nothing to optimise
//! }
//!
//! impl Layered for Teams {
//!     fn layers(&self) -> usize { self.people }
//!     fn start(&self) -> Set { (0..self.people).collect() }
//!     fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
//!         steps.each(|left, next| match left.iter().next() {
//!             None => next.stop(None, 0),
//!             Some(first) => {
//!                 for behind in left.without(first).subsets() {
//!                     next.to(behind.clone(), 0, behind);
//!                 }
//!             }
//!         });
//!     }
//! }
//!
//! let divisions = Run::layered(&Teams { people: 4 }).value(&Count)?;
//! assert_eq!(divisions.value().to_u128(), Some(15)); // the fourth Bell number
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! # Conditions at the end
//!
//! [`Layered::finish`] judges the state after the last layer: `None` rejects it, and
//! `Some(weight)` accepts it at a last weight. With nothing to optimise, the goal is
//! [`Goal::Any`] and the weights are 0. How many walks, one pace left or right at a time, end
//! where they began?
//!
//! ```
//! use dp_engine::{Count, Goal, Layered, Problem, Run, Steps};
//!
//! struct RoundTrip { paces: usize }
//!
//! impl Problem for RoundTrip {
//!     type State = i32; // the position
//!     type Move = i32; // the direction
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Any;
//! }
//!
//! impl Layered for RoundTrip {
//!     fn layers(&self) -> usize { self.paces }
//!     fn start(&self) -> i32 { 0 }
//!     fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
//!         steps.each(|&position, next| {
//!             for direction in [-1, 1] {
//!                 next.to(direction, 0, position + direction);
//!             }
//!         });
//!     }
//!     fn finish(&self, &position: &i32) -> Option<i64> {
//!         (position == 0).then_some(0)
//!     }
//! }
//!
//! let walks = |paces| Run::layered(&RoundTrip { paces }).value(&Count);
//! assert_eq!(walks(3)?.value().to_string(), "0");
//! assert_eq!(walks(4)?.value().to_string(), "6"); // 4 choose 2
//! assert_eq!(walks(100)?.value().to_string(), "100891344545564193334812497256"); // 100 choose 50
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A count is a [`Natural`], exact at any size. The work follows the number of states, not of
//! solutions, so keep the state small: a remainder in place of a sum, a flag in place of a prefix.
//! Under [`Goal::Any`], `solve` says only whether there is a solution.
//!
//! Next: [witnesses, the k best, samples and marginals](super::_03_solutions).

use crate::*;
