//! Your own algebra: a new question for every problem.
//!
//! A [`Merge`] says what is known about a *set* of solutions, and how that knowledge combines:
//!
//! | Method | The value of |
//! |---|---|
//! | `zero` | no solutions |
//! | `one` | the one solution that has no moves |
//! | `lift` | one move |
//! | `join` | each solution of one set, followed by each of another |
//! | `merge` | two sets together |
//!
//! What does the average rota of [the shifts](super::_13_plugins#layers) pay? Averages do not combine, but a count and a sum do:
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! # fn main() -> dp_engine::Result<()> {
//! use dp_engine::{Max, Merge};
//!
//! struct Mean;
//!
//! #[derive(Clone, PartialEq, Debug)]
//! struct Tally { count: f64, sum: f64 }
//!
//! impl Merge<i64> for Mean {
//!     type Value = Tally;
//!
//!     fn zero(&self) -> Tally { Tally { count: 0.0, sum: 0.0 } }
//!     fn one(&self) -> Tally { Tally { count: 1.0, sum: 0.0 } }
//!     fn lift(&self, weight: i64) -> Tally { Tally { count: 1.0, sum: weight as f64 } }
//!     fn join(&self, a: &Tally, b: &Tally) -> Tally {
//!         Tally { count: a.count * b.count, sum: a.sum * b.count + a.count * b.sum }
//!     }
//!     fn merge(&self, into: &mut Tally, other: Tally) {
//!         into.count += other.count;
//!         into.sum += other.sum;
//!     }
//! }
//!
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//! let run = Run::layered(&shifts);
//! let close = |a: f64, b: f64| (a - b).abs() <= 1e-9 * b.abs();
//! run.check_algebra_by(&Mean, |a, b| close(a.count, b.count) && close(a.sum, b.sum))?;
//!
//! // Of the 13 rotas, six work on each outer day and five on each inner one.
//! let (tally, best) = run.value(&(Mean, Max))?.into_value();
//! assert_eq!(tally, Tally { count: 13.0, sum: f64::from(6 * (5 + 3) + 5 * (6 + 7)) });
//! assert_eq!(best.get()?, Some(15));
//! # Ok(()) }
//! ```
//!
//! The methods must keep the laws of a semiring, which [`Merge`] lists and [`Run::check_algebra`]
//! tests with `==`. Floats keep them only up to rounding, so [`Run::check_algebra_by`] takes a test
//! of closeness instead.
//!
//! The methods take `&self`, so an algebra can hold a modulus or a temperature. If its values own
//! heap memory, report it in [`heap_bytes`](Merge::heap_bytes), as `examples/pareto.rs` does.
//! Blocks and splits run on the row kernels under your algebra too, as plain loops over rows of its
//! values.
//!
//! # When a product is valid
//!
//! - **A pair** `(A, B)` asks both questions of all solutions. It is always valid.
//! - **[`Project`]** shows an algebra one part of a compound weight. It is always valid.
//! - **[`Lexicographic`]** asks `B` only about the solutions that `A` likes best. It is valid when
//!   `A` is [`Selective`]: its `merge` picks an operand, and its `join` never turns a strict
//!   preference into a tie.
//!
//! [`Max`] and [`Min`] are selective. The widest path, whose `join` is a minimum, is not: a route
//! of width 5 beats one of width 3, but behind a gate of width 2 they tie, and by then the loser
//! has been thrown away. [`Count`] picks nothing, so this does not compile:
//!
//! ```compile_fail,E0277
//! use dp_engine::{Count, Lexicographic, Max, Merge};
//!
//! Merge::<i64>::zero(&Lexicographic::new(Count, Max));
//! ```
//!
//! Next: [your own backend](super::_17_your_backend).

use crate::*;
