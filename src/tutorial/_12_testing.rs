//! Testing the rules against plain enumeration.
//!
//! [`Run::check`] lists every solution of a small instance, and compares the result with each backend and each way of
//! evaluating it. It also tests what the rules promise: their spaces, weight ranges and declared structure, and a
//! [plugin](super::_13_plugins)'s labels, [bounds and dominance](super::_14_pruning). Call it on many instances,
//! the empty one included:
//!
//! ```
//! use dp_engine::*;
//!
//! fn check(work: &[i64]) -> Result<()> {
//!     let mut before = vec![0];
//!     work.iter().for_each(|job| before.push(before[before.len() - 1] + job));
//!     let loads = layered(2, 0).over(0..=work.len()).ending_at(work.len()).minimize(|_, steps| {
//!         steps.jumps(Jumps::forward().monge(), &before, |start, end| (end - start).pow(2));
//!     });
//!     loads.run().check()
//! }
//!
//! let mut random = Random::new(1);
//! for jobs in 0..7 {
//!     check(&Vec::from_iter((0..jobs).map(|_| random.number(0..=9))))?;
//! }
//!
//! // A job of negative work breaks the declaration.
//! assert!(check(&[3, 5, -4, 5]).unwrap_err().to_string().contains("not Monge"));
//! # Ok::<(), Error>(())
//! ```
//!
//! The check shows that the engine answers the rules as you wrote them. It cannot know whether they are the rules that you
//! meant, so also assert a few values that you have found in some other way. With the `cli` feature, `Run::trace_page` draws
//! a small run as a web page, with the working of every state.
//!
//! # What only `check` can catch
//!
//! Every run tests what it relies on where the evidence is cheap, and a breach is an [`Error::BrokenLaw`]. It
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
//! Next: [plugins](super::_13_plugins).

use crate::*;
