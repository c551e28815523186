//! Layers: one decision after another.
//!
//! A [`layered`] problem takes one decision in each *layer*. Its state is all that the later decisions depend
//! on, and no more. The closure states the *steps* out of one layer, for all states at once:
//!
//! ```
//! use dp_engine::*;
//!
//! // A knapsack. A layer is an item, and a state is the room that is left.
//! let items = [(2, 30), (3, 40), (4, 60)];
//! let knapsack = layered(items.len(), 5_usize).over(0..=5).maximize(|item, steps| {
//!     let (size, value) = items[item];
//!     steps.keep();
//!     steps.block(Block::all().down(0, size), value);
//! });
//! assert_eq!(knapsack.solve()?.value(), Some(70));
//! assert_eq!(knapsack.witness()?, Some(vec![(0, 5), (1, 3), (2, 0), (3, 0)])); // layers and states
//!
//! // A forward value is that of the paths from the start to a state.
//! let table = knapsack.run().table(&Max)?;
//! assert_eq!(table.forward(&(2, 0))?.unwrap().get()?, Some(30 + 40));
//!
//! // The best value for each room that is left in the end.
//! let (room, best) = knapsack.run().last_layer(&Max)?.into_value()[2];
//! assert_eq!((room, best.get()?), (2, Some(40)));
//! # Ok::<(), Error>(())
//! ```
//!
//! [`keep`](closure::LayerSteps::keep) lets every state go on as it is. A [`Block`] begins as
//! [`all`](Block::all) states, each going to itself, and its methods change that:
//!
//! | Method | Effect |
//! |---|---|
//! | [`on`](Block::on) | keeps only the states in a range |
//! | [`up`](Block::up), [`set`](Block::set) | adds a constant, or goes to one; the target must be in the space |
//! | [`down`](Block::down) | subtracts a constant, and leaves out the states that have too little |
//! | [`clipped`](Block::clipped) | leaves out the states that would leave the space in any way |
//! | [`leap`](Block::leap), [`stop`](Block::stop) | advances several layers, up to the frame's `reach`, or ends the solution |
//!
//! A state has the steps of every block that covers it, and one with none is a dead end.
//!
//! The first argument of a method is the axis, and an unsigned integer has only axis 0. A state of several
//! numbers is an array `[usize; N]`, and its space is a [`Grid`]. So `Block::all().down(0, weight).down(1, volume)`
//! packs an item under two limits. A flag is an axis of length 2, and a number that can be negative needs an offset.
//!
//! Before its closure, a problem is a [frame](closure::LayeredFrame). Its methods give more starts (`or_from`), a
//! condition or a weight at the end (`ending_at`, `ending_where`, `ending_with`), or a space for each layer
//! (`over_each`).
//!
//! # Steps that can be taken again
//!
//! A block [`within`](Block::within) its layer lands in that layer, so it can be taken any number of times:
//!
//! ```
//! use dp_engine::*;
//!
//! // The fewest coins that make 11. A state is the sum so far.
//! let (coins, sum) = ([1, 2, 5], 11_usize);
//! let change = layered(coins.len(), 0).over(0..=sum).ending_at(sum).minimize(|coin, steps| {
//!     steps.block(Block::all().up(0, coins[coin]).clipped().within(), 1);
//!     steps.keep();
//! });
//! assert_eq!(change.solve()?.value(), Some(3));
//! # Ok::<(), Error>(())
//! ```
//!
//! A solution must still leave the layer, so state a step that does. The steps within one layer must all move up
//! or all move down. Otherwise they could cycle, as a coin of 0 would, and the run ends with an
//! [`Error::BrokenLaw`]. On a grid, the first axis that a step changes decides its direction, so number the values
//! of a flag in the order of that direction.
//!
//! # Weights that vary
//!
//! [`varying`](closure::LayerSteps::varying) is a block with a weight for each state. It takes a range that holds
//! all the weights, and an iterator over them from a given state on, along the last axis.
//!
//! ```
//! use dp_engine::*;
//!
//! // The cheapest way down a table, from any column, by steps straight down or down to the right.
//! let cost = [[5, 1, 4], [1, 9, 2], [7, 8, 3]];
//! let way = layered(3, 0_usize).or_from(0..3).over(0..3).minimize(|row, steps| {
//!     for step in [Block::all(), Block::all().up(0, 1).clipped()] {
//!         steps.varying(step, 0..=9, |column| cost[row][column..].iter().copied());
//!     }
//! });
//! assert_eq!(way.solve()?.value(), Some(1 + 2 + 3));
//! # Ok::<(), Error>(())
//! ```
//!
//! # Matrices
//!
//! If any state can go to any other, give the weights as a [`Matrix`], from × to. A second weight for each target
//! holds what changes from layer to layer. This is a whole hidden Markov model. Its weights are logarithms, so the
//! same rules give the likeliest path, the likelihood and the posteriors:
//!
//! ```
//! use dp_engine::*;
//!
//! // The weather is dry (0) or wet (1). It was dry before, and now an umbrella is seen on two days.
//! let change = Matrix::from_fn(2, 2, |from, to| Some(f64::ln(if from == to { 0.7 } else { 0.3 })));
//! let umbrella = [0.2, 0.9].map(f64::ln);
//! let weather = layered(2, 0_usize).over(0..2).maximize(|_, steps| steps.matrix(&change, &umbrella));
//! assert_eq!(weather.witness()?, Some(vec![(0, 0), (1, 1), (2, 1)]));
//!
//! // The four paths are dry twice, dry and wet, wet and dry, and wet twice.
//! let likelihood = 0.14 * 0.14 + 0.14 * 0.27 + 0.27 * 0.06 + 0.27 * 0.63;
//! assert!((weather.run().value(&LogSum)?.value().exp() - likelihood).abs() < 1e-12);
//!
//! let posteriors = weather.run().marginals(Distribution::Boltzmann(1.0))?.into_value();
//! let wet = posteriors.iter().find(|day| *day.label() == (1, 1)).unwrap();
//! assert!((wet.probability() - 0.27 * (0.06 + 0.63) / likelihood).abs() < 1e-12);
//! # Ok::<(), Error>(())
//! ```
//!
//! A pair without an entry is no move, and takes no time.
//!
//! # Layers that repeat
//!
//! [`repeating`](closure::LayeredFrame::repeating) declares that all layers have the same steps. The engine then
//! squares them where that is quicker, under any algebra:
//!
//! ```
//! use dp_engine::*;
//!
//! let edges = Matrix::from_entries([(0, 0, 3_i64), (0, 1, 1), (1, 0, 1), (1, 1, 3)]);
//! let frame = layered(1_000_000_000, 0_usize).over(0..2).repeating();
//! let walks = frame.minimize(|_, steps| steps.matrix(&edges, &[])); // the targets weigh nothing
//! assert_eq!(walks.solve()?.value(), Some(1_000_000_000));
//! // There are 2 to that power of them.
//! assert_eq!(walks.run().value(&Modulo::new(7).unwrap())?.into_value(), 2);
//! # Ok::<(), Error>(())
//! ```
//!
//! # One step at a time
//!
//! For steps without such a pattern, the closure of [`stepwise`] gets one state. That can be of any type, and a
//! space is optional. In how many ways can four people be divided into teams? The next team holds the first person
//! who is left, and [`Set::subsets`] lists who else may stay behind:
//!
//! ```
//! use dp_engine::*;
//!
//! let divisions = stepwise(4, Set::from_iter(0..4)).count(|_, left, steps| match left.iter().next() {
//!     None => steps.end(()),
//!     Some(first) => left.without(first).subsets().for_each(|behind| steps.to(behind, ())),
//! });
//! assert_eq!(divisions.exactly()?.to_u128(), Some(15));
//! # Ok::<(), Error>(())
//! ```
//!
//! Steps to a whole range of states have [forms of their own](super::_11_structure).
//!
//! Next: [two sequences](super::_05_sequences).

use crate::*;
