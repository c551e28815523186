//! Probabilities: sums over the weights, matrices, and layers that repeat.
//!
//! Three algebras sum over all solutions and use their weights:
//!
//! | Algebra | Weights | Value |
//! |---|---|---|
//! | [`SumProduct`] | [`Factor`]s | the sum of the products |
//! | [`Modulo::weighted`] | `Factor`s of an integer, negative ones included | the same, as a residue |
//! | [`LogSum`] | plain numbers, taken as logarithms | the logarithm of that sum |
//!
//! A `Factor` is a weight whose default is 1, so the default [`finish`](Layered::finish) leaves a
//! product as it is. How likely are more heads than tails, from three bent coins?
//!
//! ```
//! use dp_engine::{Block, Factor, Goal, Layered, Problem, Run, Space, Steps, SumProduct};
//!
//! struct Coins(Vec<f64>);
//!
//! impl Problem for Coins {
//!     type State = usize; // the heads so far
//!     type Move = usize; // a coin that shows heads
//!     type Weight = Factor<f64>;
//!     const GOAL: Goal = Goal::Any;
//! }
//!
//! impl Layered for Coins {
//!     fn layers(&self) -> usize { self.0.len() }
//!     fn start(&self) -> usize { 0 }
//!     fn space(&self, coin: usize) -> Option<impl Space<usize>> { Some(0..=coin) }
//!     fn steps(&self, coin: usize, steps: &mut impl Steps<Self>) {
//!         steps.block(Block::all().up(0, 1), Factor(self.0[coin]), |_| coin);
//!         steps.block(Block::all(), Factor(1.0 - self.0[coin]), |_| None);
//!     }
//!     fn finish(&self, &heads: &usize) -> Option<Factor<f64>> {
//!         (2 * heads > self.0.len()).then_some(Factor(1.0))
//!     }
//! }
//!
//! let chance = Run::layered(&Coins(vec![0.3, 0.6, 0.8])).value(&SumProduct)?.into_value();
//! assert!((chance.get()? - 0.612).abs() < 1e-12);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! The value is a [`Scaled`], which has an exponent of its own, so nothing underflows.
//!
//! # Matrices
//!
//! If any state can go to any other, give the weights as a [`Matrix`], from × to. A layer is then
//! one matrix-vector product. A second weight for each target holds what changes from layer to
//! layer, such as the chance of an observation. This is a whole hidden Markov model. Its weights are
//! logarithms, so the same rules give the likeliest path, the likelihood and the posteriors:
//!
//! ```
//! use dp_engine::{Distribution, Goal, Layered, LogSum, Matrix, Problem, Run, Space, Steps};
//!
//! /// The weather is dry (0) or wet (1), and was dry on the day before the first.
//! struct Weather { change: Matrix<f64>, umbrella: Vec<[f64; 2]> }
//!
//! impl Problem for Weather {
//!     type State = usize;
//!     type Move = (usize, usize); // a day and its weather
//!     type Weight = f64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Layered for Weather {
//!     fn layers(&self) -> usize { self.umbrella.len() }
//!     fn start(&self) -> usize { 0 }
//!     fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..2) }
//!     fn steps(&self, day: usize, steps: &mut impl Steps<Self>) {
//!         steps.matrix(&self.change, &self.umbrella[day], |weather| (day, weather));
//!     }
//! }
//!
//! let change = Matrix::from_fn(2, 2, |from, to| Some(f64::ln(if from == to { 0.7 } else { 0.3 })));
//! let seen = [0.2, 0.9].map(f64::ln);
//! let weather = Weather { change, umbrella: vec![seen, seen] };
//! let run = Run::layered(&weather);
//! assert_eq!(run.witness()?.solutions()[0].moves(), [(0, 1), (1, 1)]);
//!
//! // The four paths: dry twice, dry and wet, wet and dry, wet twice.
//! let likelihood = 0.14 * 0.14 + 0.14 * 0.27 + 0.27 * 0.06 + 0.27 * 0.63;
//! assert!((run.value(&LogSum)?.value().exp() - likelihood).abs() < 1e-12);
//!
//! let posteriors = run.marginals(Distribution::Boltzmann(1.0))?.into_value();
//! let wet = posteriors.iter().find(|day| *day.label() == (0, 1)).unwrap();
//! assert!((wet.probability() - 0.27 * (0.06 + 0.63) / likelihood).abs() < 1e-12);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A pair without an entry is no move, and costs nothing: [`Matrix::from_entries`] takes a list.
//!
//! # Layers that repeat
//!
//! [`Layered::repeats`] says that some layers all have the same steps. The engine then squares
//! them where that is quicker, under any algebra:
//!
//! ```
//! use std::ops::Range;
//! use dp_engine::{Goal, Layered, Matrix, Modulo, Problem, Run, Steps};
//!
//! struct Walks { edges: Matrix<i64>, length: usize }
//!
//! impl Problem for Walks {
//!     type State = usize;
//!     type Move = usize;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Layered for Walks {
//!     fn layers(&self) -> usize { self.length }
//!     fn start(&self) -> usize { 0 }
//!     fn repeats(&self) -> impl IntoIterator<Item = Range<usize>> { Some(0..self.length) }
//!     fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
//!         steps.matrix(&self.edges, &[], |node| node);
//!     }
//! }
//!
//! let edges = Matrix::from_entries([(0, 0, 3), (0, 1, 1), (1, 0, 1), (1, 1, 3)]);
//! let walks = Walks { edges, length: 1_000_000_000 };
//! let run = Run::layered(&walks);
//! assert_eq!(run.solve()?.value(), Some(1_000_000_000));
//! // 2 to that power, modulo 7.
//! assert_eq!(run.value(&Modulo::new(7).unwrap())?.into_value(), 2);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! Next: [reading the table](super::_09_table).

use crate::*;
