//! Gradients: a smooth best value, and its derivative for every weight.
//!
//! The best value jumps from one solution to another as the weights change, so it is hard to learn from.
//! [`Run::soft_best`] replaces the maximum by T ln Σ exp(value / T), and a minimum likewise. As the
//! temperature T falls to 0, that becomes the best value. At 1 it is the log-partition function of a
//! conditional random field, the CTC loss, or soft time warping.
//!
//! Its derivative with respect to a weight is how often a random solution has that weight.
//! [`Run::gradient`] gives the value and all the derivatives in one call, so you write no backward pass.
//!
//! ```
//! use dp_engine::{Matrix, layered};
//!
//! // Two tags for three words, after a start in tag 0.
//! let change = Matrix::from_fn(2, 2, |from, to| Some(if from == to { 0.5 } else { 0.0 }));
//! let emissions = [[2.0, 0.0], [0.0, 1.0], [0.0, 3.0]];
//! let taggings = layered(3, 0).over(0..2_usize).maximize(|word, steps| {
//!     steps.matrix(&change, &emissions[word]);
//! });
//!
//! let gradient = taggings.run().gradient(1.0)?;
//! assert_eq!(gradient.value(), *taggings.run().soft_best(1.0)?.value());
//! // The three words share the matrix, so its derivatives add up to three changes.
//! assert!((gradient.matrix(&change).sum() - 3.0_f64).abs() < 1e-12);
//! // The last word has tag 1 with a probability of 96%.
//! assert_eq!((100.0 * gradient.targets(0).in_layer(2).get([1])).round(), 96.0);
//!
//! // At temperature 0, the derivatives mark the best solution.
//! let marks = taggings.run().gradient(0.0)?.targets(0).by_layer(3, [2]);
//! assert_eq!(marks, [1.0, 0.0, 0.0, 1.0, 0.0, 1.0]);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! # Naming a weight
//!
//! The derivatives have the shape in which you stated the weights. A weight is named by the number of its
//! call, counted from 0 within its layer, and by coordinates, which [`Gradient`] lists for each form. A call
//! that only some layers make renumbers those after it, so make it last, or give it a block without states.
//!
//! Windows and jumps come in [a later chapter](super::_11_structure), and transfers with [plugins](super::_13_plugins).
//!
//! | You stated | Read |
//! |---|---|
//! | a block, varying weights, a window, jumps, a transfer, a lattice's step, or a split | [`weights(call)`](Gradient::weights) |
//! | the targets of a matrix or a window | [`targets(call)`](Gradient::targets) |
//! | a [`Matrix`] that you keep | [`matrix(&matrix)`](Gradient::matrix), with that very matrix |
//! | a matrix that each layer builds | [`weights(call)`](Gradient::weights) |
//! | moves one at a time | [`each(call)`](Gradient::each) in layers, and otherwise [`moves()`](Gradient::moves) |
//! | starts and finishes | [`starts()`](Gradient::starts), [`finishes()`](Gradient::finishes) |
//!
//! The first four give [`Derivatives`], which are summed over the layers. That is what a weight needs if
//! all layers share it. For weights that differ by layer, use [`in_layer`](Derivatives::in_layer) or
//! [`by_layer`](Derivatives::by_layer). Those two panic on a matrix that several layers share, since only its sum
//! is kept. If a weight is a function of your parameters, apply the chain rule:
//!
//! ```
//! use dp_engine::{Step, lattice};
//!
//! let (x, y) = ([0.0_f64, 1.0, 3.0], [0.5, 2.0]);
//! let warp = |x: [f64; 3]| {
//!     let step = Step::by([1, 1]).or([1, 0]).or([0, 1]);
//!     let warpings = lattice(3, 2).minimize(move |steps| {
//!         steps.pairs(step, &x, &y, |a, b| Some((a - b).powi(2)));
//!     });
//!     warpings.run().gradient(0.5)
//! };
//! let gradient = warp(x)?;
//! let by_last: f64 = (0..2).map(|j| gradient.weights(0).get([2, j]) * 2.0 * (x[2] - y[j])).sum();
//!
//! let nudged = warp([0.0, 1.0, 3.0 + 1e-6])?;
//! assert!(((nudged.value() - gradient.value()) / 1e-6 - by_last).abs() < 1e-4);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! # A grammar with every rule
//!
//! A neural parser has a weight for each parent, left and right kind. State those as one
//! [`table`](closure::SpanRules::table). With R kinds that takes R² for each cut, where separate splits take R³.
//!
//! ```
//! let (kinds, rules) = ([0_usize, 1], [0.0; 8]);
//! let trees = dp_engine::interval(3).kinds(0..2, 0).maximize(|spans| {
//!     spans.table([&kinds; 3], &rules);
//!     spans.each(|span, moves| if span.len() == 1 { moves.end(0.0) });
//! });
//! let gradient = trees.run().gradient(1.0)?;
//! // There are two shapes of tree, and each has four nodes below the root that may be either kind.
//! assert!((gradient.value() - 32_f64.ln()).abs() < 1e-12);
//! // Each tree uses two rules.
//! assert!((gradient.weights(0).to_vec([2, 2, 2]).iter().sum::<f64>() - 2.0).abs() < 1e-12);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! # Cost and range
//!
//! A gradient is the pass of the value, which keeps its table or checkpoints, and one pass in the other
//! direction. On dense storage that pass takes whole rows, in the same cells as the first:
//!
//! - Plain floats with a scale serve while the values of one layer are within about 10^180 of each other.
//! - Logarithms serve beyond that, for all of a lattice, and for masks such as −10⁹. They are slower.
//! - Past a weight of 65,536 temperatures in your favour, or a value of about 10⁷ temperatures, logarithms
//!   would lose digits. The run then sums exactly, a move at a time, which is far slower.
//!
//! A [`recurrence`], any hashed run, a [segment tree](super::_11_structure#few-changes), and single steps whose values
//! are too far apart for plain floats also take the second pass a move at a time, which is far slower than in rows. So
//! state a problem in blocks or a matrix if you can. The answers are the same on every path.
//! `examples/crf.rs` trains a tagger.
//!
//! Next: [speed](super::_10_speed).

use crate::*;
