//! Testing a plugin against plain enumeration.
//!
//! [`Run::check`] lists every solution of a small instance, and compares the result with each
//! backend, with and without checkpoints, and with the memo driver. It also tests what the plugin
//! promised: its spaces, weight ranges, declared structure, bounds, dominance and labels. Call it on
//! many instances, the empty one included:
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! # fn main() -> dp_engine::Result<()> {
//! let mut random = dp_engine::Random::new(1);
//! for days in 0..7 {
//!     let pay = (0..days).map(|_| random.number(-3..=9)).collect();
//!     Run::layered(&Shifts { pay, limit: days % 3 }).check()?;
//! }
//!
//! // With no real limit, the best rota takes every shift.
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 4 };
//! assert_eq!(Run::layered(&shifts).solve()?.value(), Some(21));
//! # Ok(()) }
//! ```
//!
//! A failure is an [`Error::BrokenLaw`] that names what is at fault. This plugin labels a toss
//! only if it is heads, and not with its number, so heads-tails and tails-heads look alike:
//!
//! ```
//! use dp_engine::{Error, Goal, Layered, Problem, Run, Steps};
//!
//! struct TwoTosses;
//!
//! impl Problem for TwoTosses {
//!     type State = ();
//!     type Move = &'static str;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Layered for TwoTosses {
//!     fn layers(&self) -> usize { 2 }
//!     fn start(&self) {}
//!     fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
//!         steps.each(|_, next| {
//!             next.to("heads", 1, ());
//!             next.to(None, 0, ());
//!         });
//!     }
//! }
//!
//! assert!(matches!(Run::layered(&TwoTosses).check(), Err(Error::BrokenLaw { .. })));
//! ```
//!
//! The check shows that the engine answers the rules as you wrote them. It cannot know whether
//! they are the rules that you meant, so also assert a few values found some other way.
//!
//! # What only `check` can catch
//!
//! Every run tests what it relies on where the evidence is cheap, and a breach is the same error. It
//! cannot test the rest without doing the work that the declaration saves:
//!
//! | Declared | A run tests | Only `check` finds |
//! |---|---|---|
//! | [Knuth's conditions](Split::monge) | every case | |
//! | [Monge jumps](Jumps::monge), or [the cost of a cut](Jumps::cut_costs_at_most) | every case of a small instance; otherwise each case of neighbouring positions in one of the layers, and a sample of longer ones | a fault in a few long jumps, or in few positions of one layer |
//! | [layers that repeat](Layered::repeats) | the first few layers, the last, and a sample of the others | a few odd layers in between |
//! | [a bound](Layered::bound) | each best solution so far, against the bounds of its start and its last state | a false bound of any other state |
//! | [a dominance](Layered::dominance), or [a bound on a lattice's steps](Lattice::step_bound) | nothing | any fault |
//!
//! Next: a command line, which is in the [tutorial](super) if the `cli` feature is on, and then
//! [two sequences](super::_15_lattice).

use crate::*;
