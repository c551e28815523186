//! A layered problem as a plugin: one decision after another.
//!
//! Each day offers a shift with its own pay, and you may work at most `limit` days in a row. What
//! is the most that you can earn? Three questions turn this into a plugin:
//!
//! - **What is decided, in which order?** Work or rest, day by day. Each decision is a *layer*.
//! - **What must be remembered?** Only the streak of days worked. That is the *state*: all that
//!   the future depends on, and no more. Its *space* is the range of values that it can have.
//! - **What can be done?** Each *step* has a weight and a label, and takes a state to one in the
//!   next layer. A [`Block`] states one step for a whole range of states.
//!
//! [`Problem`] names the types and the goal, and [`Layered`] holds the rules:
//!
//! ```
#![doc = include_str!("shifts.rs")]
//!
//! fn main() -> dp_engine::Result<()> {
//!     let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//!     assert_eq!(Run::layered(&shifts).solve()?.value(), Some(5 + 7 + 3));
//!     Ok(())
//! }
//! ```
//!
//! The weight can be any integer of up to 64 bits, or a float. A wide one does not make the table wide, since
//! the engine picks its cells by the values.
//!
//! A block begins as [`all`](Block::all) states, each going to itself. [`on`](Block::on) narrows
//! it, and [`up`](Block::up), [`down`](Block::down) and [`set`](Block::set) say where its states
//! go, which must be inside the space unless the block is [`clipped`](Block::clipped). Their first argument is the axis, and an integer has only
//! axis 0. This is the fastest form of a layered problem: the engine runs each block as an
//! operation on a row of its table, with SIMD.
//!
//! A state has the steps of every block that covers it, and one with none is a dead end. A solution
//! is reported as its labels, and the label `None` leaves a step out. The value of a problem
//! without a solution is `None`; an [`Error`] means a limit, an overflow or a broken law.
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
//! # Several starts
//!
//! In place of `start`, [`Layered::starts`] lists ways to begin, each with a label and a weight.
//! Let a shift on the eve of the first day pay 4, and begin a streak:
//!
//! ```
//! # use dp_engine::{Block, Goal, Layered, Problem, Run, Space, Starts, Steps};
//! # struct Shifts { pay: Vec<i64>, limit: usize }
//! #[derive(Clone, PartialEq, Eq, Hash, Debug)]
//! enum Work { Eve, Day(usize) }
//!
//! # impl Problem for Shifts {
//! #     type State = usize;
//! #     type Move = Work;
//! #     type Weight = i64;
//! #     const GOAL: Goal = Goal::Max;
//! # }
//! impl Layered for Shifts {
//!     // `layers`, `space` and `steps` as before.
//! #   fn layers(&self) -> usize { self.pay.len() }
//! #   fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..=self.limit) }
//! #   fn steps(&self, day: usize, steps: &mut impl Steps<Self>) {
//! #       steps.block(Block::all().on(0, ..self.limit).up(0, 1), self.pay[day], |_| Work::Day(day));
//! #       steps.block(Block::all().set(0, 0), 0, |_| None);
//! #   }
//!
//!     fn starts(&self, starts: &mut Starts<Self>) {
//!         starts.at(Work::Eve, 4, 1);
//!         starts.at(None, 0, 0);
//!     }
//! }
//!
//! let answer = Run::layered(&Shifts { pay: vec![5, 6, 7, 3], limit: 2 }).witness()?;
//! assert_eq!(answer.value(), Some(4 + 5 + 7 + 3));
//! assert_eq!(answer.solutions()[0].moves()[0], Work::Eve);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! # One state at a time
//!
//! Blocks move unsigned integers and arrays `[usize; N]`. For any other state, or for steps without
//! such a pattern, [`Steps::each`] takes a closure that gets one state and reports its steps with
//! [`Next::to`]. The state can then be any type that is `Clone + Eq + Hash + Debug`, and a space is
//! optional. It is slower: [one table](super::_05_bulk#which-form-fits) compares all the forms.
//!
//! In either form, [`stop`](Next::stop) ends a solution early, and [`leap`](Next::leap) advances
//! several layers, up to the [`reach`](Layered::reach) that the problem declares and never past the
//! last. Here a frog pays for each stone that it leaves, and jumps one stone or two:
//!
//! ```
//! use dp_engine::{Goal, Layered, Problem, Run, Steps};
//!
//! struct Frog { tolls: Vec<i64> }
//!
//! impl Problem for Frog {
//!     type State = (); // the layer says it all
//!     type Move = usize;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Layered for Frog {
//!     fn layers(&self) -> usize { self.tolls.len() }
//!     fn start(&self) {}
//!     fn reach(&self) -> usize { 2 }
//!     fn steps(&self, stone: usize, steps: &mut impl Steps<Self>) {
//!         steps.each(|_, next| {
//!             for jump in 1..=2.min(self.tolls.len() - stone) {
//!                 next.leap(jump, stone, self.tolls[stone], ());
//!             }
//!         });
//!     }
//! }
//!
//! let frog = Frog { tolls: vec![1, 9, 2, 3, 9] };
//! assert_eq!(Run::layered(&frog).solve()?.value(), Some(1 + 2 + 3));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A problem over two sequences has [a shape of its own](super::_15_lattice). Steps that can be taken
//! again, or that reach a whole range of states, have [forms of their own](super::_16_structure).
//!
//! Next: [other algebras on the same rules](super::_02_algebras).

use crate::*;
