//! Declared structure: the plain recurrence, at a better complexity.
//!
//! Prefix sums, monotone queues, the convex-hull trick and segment trees each save a factor of about n. You write
//! none of them. You state the plain recurrence in a form that shows its structure, and the engine picks the method.
//! The complexity is then that of the hand-written trick or within a logarithm of it, but the constant is often
//! larger: `docs/performance.md` has the ratios.
//!
//! Every question still works, and ties break in the same way. Windows and few changes are fast under every algebra.
//! The Monge methods and PELT serve only the best value and solution, and leave other questions at the plain cost.
//!
//! A declaration is a law. A run tests as much of it as is cheap, and [`check`](super::_12_testing) tests all of it on
//! a small instance. Either names a counter-example in an [`Error::BrokenLaw`].
//!
//! # Windows
//!
//! A [`window`](closure::LayerSteps::window) takes an integer state to every state in a range of the next layer. As the
//! state rises, neither end of the range may fall, or else neither may rise.
//!
//! The weight has one part for the state that is left and one for the state that is reached. Here each seller has some
//! units at one price. Going from `need` to `rest` buys the difference, for `price * need - price * rest`:
//!
//! ```
//! use dp_engine::*;
//!
//! let sellers = [(10, 2), (20, 5), (30, 3)];
//! let refunds = sellers.map(|(_, price)| Vec::from_iter((0..=30).map(|rest| -price * rest)));
//! let purchase = layered(3, 30_usize).over(0..=30).ending_at(0).minimize(|seller, steps| {
//!     let (units, price) = sellers[seller];
//!     let rests = |need: usize| need.saturating_sub(units)..need + 1;
//!     steps.window(rests, |need| price * need as i64, &refunds[seller]);
//! });
//! let answer = purchase.solve()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(10 * 2 + 20 * 3), "sliding-window"));
//! # Ok::<(), Error>(())
//! ```
//!
//! Pass `&[]` if the targets weigh nothing. The closure is called many times for a layer, so compute their weights
//! beforehand.
//!
//! # Jumps
//!
//! [`jumps`](closure::LayerSteps::jumps) take each position to every later one, which cuts a sequence into pieces. A
//! sequence of n elements has n + 1 positions. The call gets a slice with a *point* for each position, and a closure that
//! weighs a piece from the points at its two ends. Put all that the weight needs into the points, such as prefix sums or
//! the index itself. The closure then indexes nothing, and its loop vectorises.
//!
//! Each of [`Jumps::forward`] lands in the next layer, so k layers make exactly k pieces. This shares a row of jobs among
//! three workers, for the least sum of their squared loads:
//!
//! ```
//! use dp_engine::*;
//!
//! let before = Vec::from_iter(0..=30_i64); // the work of the jobs before each position
//! let loads = layered(3, 0_usize).over(0..=30).ending_at(30).minimize(|_, steps| {
//!     steps.jumps(Jumps::forward().monge(), &before, |start, end| (end - start).pow(2));
//! });
//! let answer = loads.solve()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(3 * 10 * 10), "monge"));
//! assert_eq!(loads.witness()?, Some(vec![(0, 0), (1, 10), (2, 20), (3, 30)]));
//! # Ok::<(), Error>(())
//! ```
//!
//! [`shortest`](Jumps::shortest) and [`longest`](Jumps::longest) limit the length of a piece, and so the work for a state.
//!
//! ## Monge weights
//!
//! [`monge`](Jumps::monge), as above, declares that `w(a, c) + w(b, d) ≤ w(a, d) + w(b, c)` for
//! positions `a < b < c < d`; for a maximum the inequality is reversed. A convex function of
//! `x[end] - x[start]` has this law if `x` never falls, and so has squared error on sorted points.
//! So has `-x[start] * y[end]` if neither `x` nor `y` falls, which is the case of the convex-hull
//! trick. Adding a term for the start alone or for the end alone keeps the law.
//!
//! Keep Monge weights finite, since a layer that meets an infinite one weighs every jump. Rule
//! pieces out by their length, or give them a steep cost as `examples/paragraph.rs` does. A steep cost
//! for one start or one end is safe with floats too, up to about 10^288: the search allows for its rounding.
//!
//! ## Cuts that cost little (PELT)
//!
//! With [`within`](Jumps::within), jumps land in their own layer, so one layer makes any number of pieces. Such jumps may
//! be Monge too. To be fast, they must be the only steps within their layer.
//!
//! Squared error on unsorted points is not Monge, but cutting a piece in two never adds to it. If each piece also pays a
//! penalty, a cut costs at most that. [`cut_costs_at_most`](Jumps::cut_costs_at_most) declares this, and the engine then
//! drops for good the far targets that are beaten once. This finds the change points of a series:
//!
//! ```
//! use dp_engine::*;
//!
//! // A point has the count, the sum and the sum of squares of the values before it.
//! let mut before = vec![[0.0_f64; 3]];
//! for value in [1.0, 2.0, 9.0, 8.0, 9.0, 8.0, 3.0, 3.0] {
//!     let [count, sum, squares] = before[before.len() - 1];
//!     before.push([count + 1.0, sum + value, squares + value * value]);
//! }
//! let penalty = 4.0;
//! let changes = layered(1, 0_usize).over(0..=8).ending_at(8).minimize(|_, steps| {
//!     steps.jumps(Jumps::forward().within().cut_costs_at_most(penalty), &before, |start, end| {
//!         let (count, sum) = (end[0] - start[0], end[1] - start[1]);
//!         end[2] - start[2] - sum * sum / count + penalty
//!     });
//!     steps.keep();
//! });
//! let answer = changes.solve()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(0.5 + 1.0 + 3.0 * penalty), "pelt"));
//! assert_eq!(changes.witness()?, Some(vec![(0, 0), (0, 2), (0, 6), (0, 8), (1, 8)]));
//! # Ok::<(), Error>(())
//! ```
//!
//! The work for a state follows the length of the best pieces. In a long piece, the bound on a cut also rules out
//! most of the distant targets, so a series without changes takes about n^1.5 calls of the closure. The worst case is still
//! O(n²). An infinite weight is allowed only to rule out all pieces that are shorter than some length.
//!
//! With float weights, the Monge inequality and the bound on a cut have to hold only up to rounding.
//! A breach of under a millionth of the weights
//! may come from digits that cancel, so the run then weighs every jump and does not fail.
//!
//! # Knuth's bounds
//!
//! The piles of [the chapter on spans](super::_06_spans) take O(n³). Their weight depends on the span alone, meets the
//! quadrangle inequality, and never falls as the span grows. [`Split::monge`] declares both laws, and the run takes O(n²):
//!
//! ```
//! use dp_engine::*;
//!
//! // There are 64 piles of one stone.
//! let piles = interval(64).minimize(|rules| {
//!     rules.leaves(|_| 0);
//!     rules.by_span(Split::default().monge(), |start, end| end - start);
//! });
//! let answer = piles.solve()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(64 * 6), "knuth"));
//! # Ok::<(), Error>(())
//! ```
//!
//! Knuth's bounds need a problem with one kind of span and one split. That split is a plain one, or that of a search
//! tree, which has a gap of 1 and may have empty parts. On any other problem, [`Stats::advice`] says that they are off.
//!
//! # Few changes
//!
//! This form needs no declaration. In a heaviest increasing subsequence, the state is the last height
//! that was taken. Each layer leaves every state where it is, or sends a range of them to one height:
//!
//! ```
//! use dp_engine::*;
//!
//! // An element has a height and a weight. There are 2,000 pairs that rise, each with its taller element first.
//! let elements = Vec::from_iter((1..=2000).flat_map(|pair| [(50 * pair, 3), (50 * pair - 1, 2)]));
//! let increasing = layered(elements.len(), 0_usize).over(0..=100_000).maximize(|element, steps| {
//!     let (height, weight) = elements[element];
//!     steps.keep();
//!     steps.block(Block::all().on(0, ..height).set(0, height), weight);
//! });
//! let answer = increasing.solve()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(2000 * 3), "segment-tree"));
//! # Ok::<(), Error>(())
//! ```
//!
//! [`Storage::Tree`] holds the layer in a segment tree, and takes each block in O(log n) however many
//! states it covers. `Auto` picks it where it estimates that to be quicker. The states must be a range
//! of integers, and every step a block with one weight that keeps its states where they are, `set`s
//! them, moves a single one, or stops. To add a weight to a range of states, state one block for that
//! range and free ones for the ranges on either side.
//!
//! Next: [testing](super::_12_testing).

use crate::*;
