//! Solutions: a witness, the k best, samples and marginals.
//!
//! The engine traces solutions back for you, as lists of labels. So **different solutions must
//! have different lists**. `Work(day)` does that for our shifts, and resting needs no label. Only a
//! rule with several children, as in a grammar, may keep one label for all its cuts.
//!
//! With float weights, sums round in an order that depends on the backend, and so may a tie.
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! # fn main() -> dp_engine::Result<()> {
//! use dp_engine::Distribution;
//!
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//! let run = Run::layered(&shifts);
//!
//! // A best solution. Ties go to the step that was stated first.
//! let answer = run.witness()?;
//! assert_eq!(answer.solutions()[0].moves(), [Work(0), Work(2), Work(3)]);
//!
//! // Every solution, best first, made on demand.
//! let best = run.top()?.take(3).map(|solution| Ok(solution?.value()));
//! assert_eq!(best.collect::<dp_engine::Result<Vec<_>>>()?, [5 + 7 + 3, 5 + 6 + 3, 6 + 7]);
//!
//! // Random solutions, repeatable by their seed. No rota has all four days.
//! for rota in run.samples(Distribution::Uniform, 42)?.take(10) {
//!     assert!(rota?.moves().len() <= 3);
//! }
//!
//! // The probability of each label. Six of the 13 rotas work on the first day.
//! let marginals = run.marginals(Distribution::Uniform)?.into_value();
//! let first = marginals.iter().find(|marginal| *marginal.label() == Work(0)).unwrap();
//! assert!((first.probability() - 6.0 / 13.0).abs() < 1e-9);
//! # Ok(()) }
//! ```
//!
//! [`Distribution::Boltzmann`] favours good solutions: the lower its temperature, the more.
//!
//! Each query is a run of its own. [`Run::solve`] keeps only the layers that it is working on.
//! The queries here need them all, and recompute them from checkpoints when they do not fit
//! [`Run::memory_limit`].
//!
//! Next: [spaces for other states](super::_04_space).

use crate::*;
