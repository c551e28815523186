//! Declared structure: the plain recurrence, at a better complexity.
//!
//! Prefix sums, monotone queues, the convex-hull trick and segment trees each save a factor of about
//! n. A plugin writes none of them. It states the plain recurrence in a form that shows its
//! structure, and the engine picks the method.
//!
//! | The recurrence | State it with | Work for a state | Serves |
//! |---|---|---|---|
//! | takes a step any number of times | [`Block::within`](#steps-within-a-layer) | O(1) a block | every algebra |
//! | merges over a range that slides | [`Steps::window`](#windows) | O(1) | every algebra |
//! | cuts a sequence into pieces | [`Steps::jumps`](#jumps) | O(n), in rows | every algebra |
//! | does so at Monge weights | [`Jumps::monge`](#monge-weights) | O(log n) | the goal |
//! | does so where a cut costs little | [`Jumps::cut_costs_at_most`](#cuts-that-cost-little-pelt) | about the length of a piece | the goal |
//! | splits spans at Monge weights | [`Split::monge`](#knuths-bounds) | O(1) on average | the goal |
//! | changes few ranges in each layer | [plain blocks](#few-changes) | O(log n) a block, for all states | every algebra |
//!
//! Each form stands for its single moves, so every algebra, backend and query still works, and ties
//! break in the same way. A method that serves only the goal leaves the other algebras at the plain
//! cost. [`Stats::path`] says what ran.
//!
//! A declaration is a law. A run tests as much of it as is cheap, and [`Run::check`] tests all of it on
//! a small instance. Either names a counter-example in an [`Error::BrokenLaw`].
//! [The chapter on testing](super::_13_testing#what-only-check-can-catch) says what a run can miss.
//!
//! # Steps within a layer
//!
//! A block with [`within`](Block::within) lands in its own layer, so it can be taken again. That one
//! word turns a 0/1 knapsack into one with any number of each item:
//!
//! ```
//! use dp_engine::{Block, Count, Goal, Layered, Problem, Run, Space, Steps};
//!
//! struct Unbounded { capacity: usize, items: Vec<(usize, i64)> }
//!
//! impl Problem for Unbounded {
//!     type State = usize; // the room left
//!     type Move = usize; // an item packed
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Layered for Unbounded {
//!     fn layers(&self) -> usize { self.items.len() }
//!     fn start(&self) -> usize { self.capacity }
//!     fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..=self.capacity) }
//!     fn steps(&self, item: usize, steps: &mut impl Steps<Self>) {
//!         let (size, value) = self.items[item];
//!         steps.block(Block::all(), 0, |_| None); // go on to the next item
//!         steps.block(Block::all().down(0, size).within(), value, |_| item); // pack one more
//!     }
//! }
//!
//! let knapsack = Unbounded { capacity: 10, items: vec![(3, 40), (4, 60)] };
//! let run = Run::layered(&knapsack);
//! let answer = run.witness()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(140), "scan"));
//! assert_eq!(answer.solutions()[0].moves(), [0, 0, 1]);
//! assert_eq!(run.value(&Count)?.value().to_u128(), Some(4 + 3 + 1));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A solution must still leave the layer, so state a step that does. The steps within one layer must
//! all move up or all move down. Otherwise they could cycle, as an item of size 0 would, and the run
//! ends with an [`Error::BrokenLaw`]. On a grid, the first axis that a step changes decides its
//! direction, so number the values of a flag in the order of that direction. The scan takes as many
//! states at once as the shortest step is long, so put the long axis last, and expect steps shorter
//! than 4 to run a state at a time.
//!
//! # Windows
//!
//! [`Steps::window`] takes an integer state to every state in a range of the next layer. As the state
//! rises, neither end of the range may fall, or else neither may rise.
//!
//! The weight has one part for the state that is left and one for the state that is reached. Here
//! each seller has some units at one price, and going from `need` to `rest` buys the difference, for
//! `price * need - price * rest`:
//!
//! ```
//! use dp_engine::{Count, Goal, Layered, Problem, Run, Space, Steps};
//!
//! /// A seller has so many units, at a price for each. `refunds[seller][rest]` is `-price * rest`.
//! struct Purchase { need: usize, sellers: Vec<(usize, i64)>, refunds: Vec<Vec<i64>> }
//!
//! impl Problem for Purchase {
//!     type State = usize; // the units still needed
//!     type Move = usize; // the units bought from a seller
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Layered for Purchase {
//!     fn layers(&self) -> usize { self.sellers.len() }
//!     fn start(&self) -> usize { self.need }
//!     fn finish(&self, &need: &usize) -> Option<i64> { (need == 0).then_some(0) }
//!     fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..=self.need) }
//!     fn steps(&self, seller: usize, steps: &mut impl Steps<Self>) {
//!         let (units, price) = self.sellers[seller];
//!         let rests = |need: usize| need.saturating_sub(units)..need + 1;
//!         let refunds = &self.refunds[seller];
//!         steps.window(rests, |need| price * need as i64, refunds, |need, rest| need - rest);
//!     }
//! }
//!
//! let sellers = vec![(10, 2), (20, 5), (30, 3)];
//! let refunds = sellers.iter().map(|(_, price)| (0..=30).map(|rest| -price * rest).collect());
//! let purchase = Purchase { need: 30, refunds: refunds.collect(), sellers };
//! let run = Run::layered(&purchase);
//! let answer = run.witness()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(10 * 2 + 20 * 3), "sliding-window"));
//! assert_eq!(answer.solutions()[0].moves(), [10, 0, 20]);
//! assert_eq!(run.value(&Count)?.value().to_u128(), Some(11 * 21));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! Pass `&[]` if the targets weigh nothing. `steps` is called many times for a layer, so compute
//! their weights beforehand.
//!
//! # Jumps
//!
//! [`Steps::jumps`] takes each position to every later one, which cuts a sequence into pieces. It gets
//! a slice with a *point* for each position, and a closure that weighs a piece from the points at its
//! two ends. Put all that the weight needs into the points, such as prefix sums: the closure then
//! indexes nothing, and its loop vectorises. A sequence of n elements has n + 1 positions.
//!
//! With [`Jumps::forward`] alone, each jump lands in the next layer, so k layers make exactly k
//! pieces. This shares a row of jobs among workers, for the least sum of their squared loads:
//!
//! ```
//! use dp_engine::{Count, Goal, Jumps, Layered, Problem, Run, Space, Steps};
//!
//! /// `before[i]` is the work of the jobs before job `i`.
//! struct Loads { before: Vec<i64>, workers: usize }
//!
//! impl Problem for Loads {
//!     type State = usize; // the jobs given out
//!     type Move = usize; // the end of a worker's share
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Layered for Loads {
//!     fn layers(&self) -> usize { self.workers }
//!     fn start(&self) -> usize { 0 }
//!     fn finish(&self, &at: &usize) -> Option<i64> { (at + 1 == self.before.len()).then_some(0) }
//!     fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..self.before.len()) }
//!     fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
//!         let squared = |start: &i64, end: &i64| (end - start) * (end - start);
//!         steps.jumps(Jumps::forward().monge(), &self.before, squared, |_, end| end);
//!     }
//! }
//!
//! let loads = Loads { before: (0..=30).collect(), workers: 3 };
//! let run = Run::layered(&loads);
//! let answer = run.witness()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(3 * 10 * 10), "monge"));
//! assert_eq!(answer.solutions()[0].moves(), [10, 20, 30]);
//!
//! // A count gains nothing from the declaration, and weighs every jump.
//! let count = run.value(&Count)?;
//! assert_eq!((count.value().to_u128(), count.stats().path()), (Some(29 * 28 / 2), "jump-rows"));
//!
//! // The declaration holds unless a job has negative work.
//! assert!(Run::layered(&Loads { before: vec![0, 3, 4, 8, 9], workers: 2 }).check().is_ok());
//! let fault = Run::layered(&Loads { before: vec![0, 3, 8, 4, 9], workers: 2 }).check().unwrap_err();
//! assert!(fault.to_string().contains("not Monge"));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! [`shortest`](Jumps::shortest) and [`longest`](Jumps::longest) limit the length of a piece, and so
//! the work for a state.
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
//! With [`within`](Jumps::within), jumps land in their own layer, so one layer makes any number of
//! pieces. A block then takes the last position out of the layer. Such jumps may be Monge too, and
//! must be the only steps within their layer to be fast.
//!
//! Squared error on unsorted points is not Monge, but cutting a piece in two never adds to it. If each
//! piece also pays a penalty, a cut costs at most that.
//! [`cut_costs_at_most`](Jumps::cut_costs_at_most) declares it, and the engine drops for good the far
//! targets that are beaten once. This finds the change points of a series:
//!
//! ```
//! use dp_engine::{Block, Goal, Jumps, Layered, Problem, Run, Space, Steps};
//!
//! /// For each position: the count, the sum and the sum of squares of the values before it.
//! struct Changes { before: Vec<[f64; 3]>, penalty: f64 }
//!
//! impl Problem for Changes {
//!     type State = usize;
//!     type Move = usize; // the end of a piece
//!     type Weight = f64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Layered for Changes {
//!     fn layers(&self) -> usize { 1 }
//!     fn start(&self) -> usize { 0 }
//!     fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..self.before.len()) }
//!     fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
//!         let cost = |start: &[f64; 3], end: &[f64; 3]| {
//!             let (count, sum) = (end[0] - start[0], end[1] - start[1]);
//!             end[2] - start[2] - sum * sum / count + self.penalty
//!         };
//!         let jumps = Jumps::forward().within().cut_costs_at_most(self.penalty);
//!         steps.jumps(jumps, &self.before, cost, |_, end| end);
//!         steps.block(Block::all().on(0, self.before.len() - 1..), 0.0, |_| None);
//!     }
//! }
//!
//! let mut before = vec![[0.0; 3]];
//! for value in [1.0, 2.0, 9.0, 8.0, 9.0, 8.0, 3.0, 3.0] {
//!     let [count, sum, squares] = before[before.len() - 1];
//!     before.push([count + 1.0, sum + value, squares + value * value]);
//! }
//! let changes = Changes { before, penalty: 4.0 };
//! let answer = Run::layered(&changes).witness()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(0.5 + 1.0 + 3.0 * 4.0), "pelt"));
//! assert_eq!(answer.solutions()[0].moves(), [2, 6, 8]);
//! Run::layered(&changes).check()?;
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! The work for a state follows the length of the best pieces. In a long piece, the same law bounds what the far
//! targets can offer, so a series without changes takes about n^1.5 weights. The worst case is still O(n²).
//! Only the pieces below some least length may have an infinite weight.
//!
//! Float weights need keep either law only up to rounding. A breach of under a millionth of the weights
//! may come from digits that cancel, so the run then weighs every jump and does not fail.
//!
//! # Knuth's bounds
//!
//! The piles of [the chapter on intervals](super::_06_interval) take O(n³). Their weight depends on
//! the span alone, meets the quadrangle inequality, and never falls as the span grows.
//! [`Split::monge`] declares both laws, and the run takes O(n²):
//!
//! ```
//! # use dp_engine::{Goal, Interval, Moves, Problem, Run, Space, Span, Split, Splits};
//! # struct Piles { before: Vec<i64> }
//! # impl Problem for Piles {
//! #     type State = Span;
//! #     type Move = (usize, usize);
//! #     type Weight = i64;
//! #     const GOAL: Goal = Goal::Min;
//! # }
//! impl Interval for Piles {
//!     // The rest as before.
//! #   type Kind = ();
//! #   fn length(&self) -> usize { self.before.len() - 1 }
//! #   fn kinds(&self) -> impl Space<()> { [()] }
//! #   fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
//! #       if span.end == span.start + 1 { moves.add(None, 0, &[]) }
//! #   }
//!
//!     fn splits(&self, splits: &mut impl Splits<Self>) {
//!         let stones = |start: usize, end: usize| self.before[end] - self.before[start];
//!         splits.by_span(Split::new((), (), ()).monge(), stones, |start, _, end| (start, end));
//!     }
//! }
//!
//! let piles = Piles { before: (0..=64).collect() }; // 64 piles of one stone
//! let answer = Run::interval(&piles).solve()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(64 * 6), "knuth"));
//!
//! // Piles of 2, 0, 3 and -2 meet the inequality, but their sums can fall.
//! let fault = Run::interval(&Piles { before: vec![0, 2, 2, 5, 3] }).check().unwrap_err();
//! assert!(fault.to_string().contains("as its span grows"));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! The bounds serve one split of one kind: a plain one, or that of a search tree, which has a gap of
//! 1 and may have empty parts. On any other problem, [`Stats::advice`] says that they are off.
//!
//! # Few changes
//!
//! This form needs no declaration. In a heaviest increasing subsequence, the state is the last height
//! that was taken. Each layer leaves every state where it is, or sends a range of them to one height:
//!
//! ```
//! use dp_engine::{Block, Goal, Layered, Problem, Run, Space, Steps};
//!
//! /// An element has a height from 1 to `tallest`, and a weight.
//! struct Increasing { elements: Vec<(usize, i64)>, tallest: usize }
//!
//! impl Problem for Increasing {
//!     type State = usize;
//!     type Move = usize;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Layered for Increasing {
//!     fn layers(&self) -> usize { self.elements.len() }
//!     fn start(&self) -> usize { 0 }
//!     fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..=self.tallest) }
//!     fn steps(&self, element: usize, steps: &mut impl Steps<Self>) {
//!         let (height, weight) = self.elements[element];
//!         steps.block(Block::all(), 0, |_| None);
//!         steps.block(Block::all().on(0, ..height).set(0, height), weight, |_| element);
//!     }
//! }
//!
//! // 2,000 pairs that rise, each with its taller and heavier element first.
//! let pairs = (1..=2000).flat_map(|pair| [(50 * pair, 3), (50 * pair - 1, 2)]);
//! let increasing = Increasing { elements: pairs.collect(), tallest: 100_000 };
//! let answer = Run::layered(&increasing).solve()?;
//! assert_eq!(answer.value(), Some(2000 * 3));
//! assert_eq!((answer.stats().backend(), answer.stats().path()), ("tree", "segment-tree"));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! [`Storage::Tree`] holds the layer in a segment tree, and takes each block in O(log n) however many
//! states it covers. `Auto` picks it where it estimates that to be quicker. The states must be a range
//! of integers, and every step a block with one weight that keeps its states where they are, `set`s
//! them, moves a single one, or stops. To add a weight to a range of states, state one block for that
//! range and free ones for the ranges on either side.
//!
//! Next: [games](super::_17_games).

use crate::*;
