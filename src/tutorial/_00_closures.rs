//! A recurrence in one expression.
//!
//! A thief may rob any houses of a row but two neighbours. Write the recursion as you would on paper:
//! a *state* is what is left to decide, and each *move* has a *weight* and leads to a smaller state.
//!
//! ```
//! use dp_engine::*;
//!
//! let money = [2, 7, 9, 3, 1];
//! let n = money.len();
//! let thief = recurrence(0).over(0..n + 2).maximize(|&house, moves| {
//!     if house >= n { return moves.end(0) }
//!     moves.to(house + 1, 0);
//!     moves.to(house + 2, money[house]);
//! });
//! assert_eq!(thief.solve()?.value(), Some(2 + 9 + 1));
//! assert_eq!(thief.witness()?, Some(vec![0, 2, 4, 6]));
//! # Ok::<(), Error>(())
//! ```
//!
//! [`recurrence`] takes the state to solve. `over` gives the [`Space`] of all states: a range, a
//! [`Grid`], a [`Triangle`] or a tuple of those. With one, the engine fills an array, in whatever order
//! the moves need. Without one it hashes, and a state can be any type that is `Clone + Eq + Hash + Debug`.
//! The closure may be asked about any state of the space, so it must not panic on one.
//!
//! A solution is the states that it visits. The value is `None` if there is no solution, and an
//! [`Error`] means a limit, an overflow or a mistake in the rules.
//!
//! # Which shape
//!
//! Any recursion without cycles is a `recurrence`. The other shapes say more about the moves, so the
//! engine can take them in bulk, with SIMD or a better algorithm. Take the first row that fits.
//!
//! | The problem | Shape | Steps |
//! |---|---|---|
//! | two sequences: alignments, edit distances, subsequences | [`lattice`] | `pairs`, `step` |
//! | spans that are cut at every point: bracketings, parses | [`interval`] | `leaves` or `each` for the base cases, and `by_span`, `varying` or `weighted` |
//! | for each item, add a constant to the state or set it: knapsacks, subset sums, increasing subsequences | [`layered`] | `keep`, `block` |
//! | the same, with any number of each item: coin change, rod cutting | `layered` | `block` with [`within`](Block::within), and `keep` |
//! | the same, with a weight for each state: cheapest paths through a table | `layered` | `varying`, `within` the layer for a step along its row |
//! | each state to a range of states: "from 0 to k of these" | `layered` | `window` |
//! | a position to any later one: cutting a sequence into pieces | `layered` | `jumps` |
//! | any state to any other: Markov models | `layered` | `matrix` |
//! | any other decision for each item | [`stepwise`] | `to` |
//! | decisions and chance in turns on a grid, perhaps discounted: stocks, batteries | [`control`] | `choose`, `chance`, `draw` |
//! | any other problem in which an opponent or chance also moves | [`game`] | `choose`, `oppose`, `alternate`, `chance` |
//! | anything else: trees, graphs, subsets, the two ends of a span | [`recurrence`] | `to`, `to_all`, `end` |
//!
//! Each constructor has an example. A long run that would be quicker in another form says
//! so in [`Stats::advice`].
//!
//! # Layers, in bulk
//!
//! A [`layered`] problem takes one decision in each *layer*, and its closure states the steps of a layer
//! for all states at once. A [`Block`] begins as [`all`](Block::all) states, each going to itself.
//! [`on`](Block::on) narrows it, and [`up`](Block::up), [`down`](Block::down) and [`set`](Block::set) say
//! where its states go. Their first argument is the axis, and an integer has only axis 0.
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
//! `down` leaves out the states that have too little, and [`clipped`](Block::clipped) those that would
//! leave the space in any way. A step [`within`](Block::within) its layer can be taken again, and
//! [`keep`](closure::LayerSteps::keep) goes on to the next layer with the same state.
//!
//! [`varying`](closure::LayerSteps::varying) takes a weight for each state, as an iterator from a given
//! state on, and a range that holds them all. [`jumps`](closure::LayerSteps::jumps) go from each of some
//! points to each later one, so give a point whatever the weight needs, its index included.
//!
//! ```
//! use dp_engine::*;
//!
//! // The cheapest way down a table, from any column, by steps straight down or to the right.
//! let cost = [[5, 1, 4], [1, 9, 2], [7, 8, 3]];
//! let way = layered(3, 0_usize).or_from(0..3).over(0..3).minimize(|row, steps| {
//!     for step in [Block::all(), Block::all().up(0, 1).clipped()] {
//!         steps.varying(step, 0..=9, |column| cost[row][column..].iter().copied());
//!     }
//! });
//! assert_eq!(way.solve()?.value(), Some(1 + 2 + 3));
//!
//! // Two legs of a journey, with the least sum of their squares. A layer is a leg.
//! let stops = [0_i64, 3, 4, 9];
//! let legs = layered(2, 0_usize).over(0..4).ending_at(3).minimize(|_, steps| {
//!     steps.jumps(Jumps::forward(), &stops, |from, to| (to - from).pow(2));
//! });
//! assert_eq!(legs.solve()?.value(), Some(16 + 25));
//! # Ok::<(), Error>(())
//! ```
//!
//! A [frame](closure::LayeredFrame) has more ways to say where solutions start and end, and so has
//! [that of a lattice](closure::LatticeFrame).
//!
//! # Counting and probabilities
//!
//! `count` takes the place of `maximize` or `minimize`, and every weight is then `()`. With `sum`,
//! the weights multiply along a solution, and the solutions add up. To ask only whether there is a
//! solution, call `solve` on a count: its value is `None` if there is none.
//!
//! ```
//! use dp_engine::*;
//!
//! // The ways to throw 10 with three dice, and the chance of it.
//! let dice = || layered(3, 10_usize).over(0..=10).ending_at(0);
//! let ways = dice().count(|_, steps| (1..=6).for_each(|face| steps.block(Block::all().down(0, face), ())));
//! assert_eq!(ways.modulo(1_000_000_007)?, 27);
//!
//! // A window steps to a range of states. The empty list says that those have no weights of their own.
//! let odds = dice().sum(|_, steps| steps.window(|left| left.saturating_sub(6)..left, |_| 1.0 / 6.0, &[]));
//! assert!((odds.total()? - 27.0_f64 / 216.0).abs() < 1e-12);
//! # Ok::<(), Error>(())
//! ```
//!
//! # Every other question
//!
//! [`run`](closure::Model::run) gives the same [`Run`] that a plugin has, with its backends, limits and
//! questions:
//!
//! ```
//! use dp_engine::*;
//!
//! let items = [(2, 30), (3, 40), (4, 60)];
//! let knapsack = layered(3, 5_usize).over(0..=5).maximize(|item, steps| {
//!     steps.keep();
//!     steps.block(Block::all().down(0, items[item].0), items[item].1);
//! });
//! let run = knapsack.run().backend(Storage::Hash).memory_limit(1 << 20);
//! run.check()?;
//! let second = run.top()?.nth(1).unwrap()?;
//! assert_eq!((second.value(), second.moves()), (60, &[(0, 5), (1, 5), (2, 5), (3, 1)][..]));
//!
//! // Unlike the short `modulo`, the questions of a run come with statistics and advice.
//! let ways = run.value(&Modulo::new(7).unwrap())?;
//! assert_eq!((*ways.value(), ways.stats().path()), (5, "sparse-moves"));
//!
//! // The best value for each room that is left in the end.
//! let (room, best) = run.last_layer(&Max)?.into_value()[2];
//! assert_eq!((room, best.get()?), (2, Some(40)));
//! # Ok::<(), Error>(())
//! ```
//!
//! The weights are of one type. A mistake in them does not compile:
//!
//! ```compile_fail,E0308
//! dp_engine::recurrence(3).count(|&n, moves| moves.to(n - 1, 26));
//! ```
//!
//! The later chapters state problems as *plugins*, by the traits behind these shapes. Every form and
//! every question there works on a closure too. Write a plugin when you need labels on the moves, bounds
//! that prune the search, or a command line.
//!
//! Next: [a layered problem as a plugin](super::_01_layered).

use crate::*;
