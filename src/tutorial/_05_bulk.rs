//! Speed: which form fits a recurrence, and which path a run takes.
//!
//! A rule for one state hides the pattern of the steps, so the engine must call it for every state. A form
//! that states the pattern in bulk turns a step into an operation on a row of the table. That holds
//! under every algebra, and the shipped optima, residues and real sums have SIMD code of their own,
//! in lanes as narrow as the values allow. `docs/performance.md` measures the gain.
//!
//! # Which form fits
//!
//! Within each shape, take the first form that fits. The last column names the fastest
//! [path](#paths-and-advice) that the form can take.
//!
//! | Form | Fits | Costs | Path |
//! |---|---|---|---|
//! | **[`Layered`]** | one decision after another | memory for a few layers, if only a value is asked | |
//! | [`block`](Steps::block), with a range or a [`Grid`] | a step that shifts or sets coordinates, at one weight: knapsacks, subset sums | a row operation for each block | `row-kernels` |
//! | [`shifts`](Steps::shifts), with a range | a list of such steps, each by an offset: the actions of a battery | one product for all of them | `row-kernels` |
//! | [`varying`](Steps::varying), with a range or a `Grid` | a block, with a weight for each state | a row operation that also reads a row of weights | `row-kernels` |
//! | either, [`within`](Block::within) the layer | a step that can be taken again: unbounded knapsacks, coin change, grid paths | one pass over the layer, on one thread | `scan` |
//! | blocks that [change few ranges](super::_16_structure#few-changes), with a range | most states stay as they are: increasing subsequences | O(log n) for each block | `segment-tree` |
//! | [`window`](Steps::window), with a range | a state to a range that slides: "from 0 to k of these" | O(1) for each state | `sliding-window` |
//! | [`jumps`](Steps::jumps) that are [`monge`](Jumps::monge), with a range | pieces at a convex cost: line breaking, clusters on a line | O(log n) weights for each state | `monge` |
//! | `jumps` whose [cuts cost little](Jumps::cut_costs_at_most), with a range | pieces at a penalty each: change points | about a piece's length for each state | `pelt` |
//! | other `jumps`, or [`listed_jumps`](Steps::listed_jumps), with a range | a position to any later one | a weight for each jump, in rows | `jump-rows` |
//! | [`matrix`](Steps::matrix), with a range | any state to any other: Markov models, walks | a matrix-vector product | `row-kernels` |
//! | [`transfer`](Steps::transfer), with a pair of a space and a range | a state that is a memory and a place: tours | an index and a row operation for each target of a memory | `dense-moves` |
//! | [`each`](Steps::each), with a space | any other steps, where much of the space is reached | a call for each state of the space, and an index for each step; a simple rule vectorises | `dense-moves` |
//! | any of these, without a space | states that are few, or hard to number | a call for each reached state, and a hash look-up for each step; bulk forms gain nothing | `sparse-moves` |
//! | any of these, with [`repeats`](Layered::repeats) | very many equal layers of few states | O(log n) matrix products for n layers | `squaring` |
//! | **[`Lattice`]** | [two sequences](super::_15_lattice): alignments, edit distances, time warping | memory for a few anti-diagonals, if only a value is asked | |
//! | [`step`](Rules::step), [`along`](Rules::along), [`pairs`](Rules::pairs) | a weight that is constant, or depends on one position or on two elements | a row operation for each kind on each anti-diagonal of the band, or [less for a best value](super::_15_lattice#what-makes-it-fast) | `row-kernels`, `bit-vectors` or `striped-rows` |
//! | **[`Interval`]** | spans made of shorter spans | memory for every span | |
//! | [`free`](Splits::free) | a split that weighs nothing: parsing, folding | a row operation for each left part | `row-kernels` |
//! | `by_span` that is [`monge`](Split::monge) | a weight of the span that allows [Knuth's bounds](super::_16_structure#knuths-bounds) | O(n²) for all spans | `knuth` |
//! | [`by_span`](Splits::by_span) | a weight that depends on the span alone: merging piles, search trees | a row operation for each left part, and a call for each span | `row-kernels` |
//! | [`varying`](Splits::varying) | a weight that depends on the cut: matrix chains | a row operation that also reads a row of weights | `row-kernels` |
//! | [`weighted`](Splits::weighted) | the same, where the weights are awkward to give as a row | a call for each cut, even if the weight ignores it; the calls may not vectorise | `row-kernels` |
//! | [`table`](Splits::table) | a rule for every parent, left and right of R kinds: [neural parsers](super::_18_gradients#a-grammar-with-every-rule) | R² for each cut, and R³ for each span | `row-kernels` |
//! | **[`Transition`]** | any recurrence without cycles | memory for up to every value, and one thread | |
//! | [`tabulate`](Run::tabulate), which needs a space | nested loops could fill the table, and much of it is reached | a call for each state of the space, and an index for each child | `tabulation` |
//! | [`memo`](Run::memo), with a space | no loops fit, or few states are reached | a call for each reached state, a stack, and an index for each child once an array pays | `memo` |
//! | `memo`, without a space | states that are hard to number | the same, with a hash look-up for each child | `memo` |
//! | **[`Game`]** | [an opponent or chance](super::_17_games) also moves | one thread | |
//! | [`game`](Run::game), with a space | nested loops could fill the table | as `tabulate` | `tabulation` |
//! | any other game | no loops fit, or states are hard to number | as `memo` without a space | `memo` |
//! | **[`Control`]** | [decisions and chance in turns](super::_19_control), on a range or a grid | one thread, and `f64` rewards | |
//! | with a horizon | a number of stages | a row operation for each block, O(1) for each state of a window, and a product for each matrix | `backward-induction` |
//! | without one | a discounted stage that repeats for ever | that much for each sweep | `value-iteration` |
//!
//! Blocks reach the row kernels only if *every* step is a `block` or a `varying`.
//! Those are the only statement of the rules: hash storage and witnesses get single steps derived
//! from them. A space does not force an array on a layered or a memo run, since [`Storage::Auto`]
//! still hashes where few states are reached. The costs of a lattice and of an interval problem are
//! those of dense storage. On any other, they cost as much as `memo` without a space.
//!
//! # Weights that vary
//!
//! [`Steps::block`] has one weight for all its states, and [`Steps::varying`] has one for each. Let
//! the work grow tiring: each day pays less, the longer the streak before it.
//!
//! ```
//! use dp_engine::{Block, Count, Goal, Layered, Problem, Run, Space, Steps};
//!
//! /// A shift after `streak` others loses `fatigue[streak]` of its pay, from 0 to 10.
//! struct Shifts { pay: Vec<i64>, fatigue: Vec<i64> }
//!
//! impl Problem for Shifts {
//!     type State = usize;
//!     type Move = usize;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Layered for Shifts {
//!     fn layers(&self) -> usize { self.pay.len() }
//!     fn start(&self) -> usize { 0 }
//!     fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..=self.fatigue.len()) }
//!     fn steps(&self, day: usize, steps: &mut impl Steps<Self>) {
//!         let pay = self.pay[day];
//!         let work = Block::all().on(0, ..self.fatigue.len()).up(0, 1);
//!         let earnings = |streak: usize| self.fatigue[streak..].iter().map(move |loss| pay - loss);
//!         steps.varying(work, pay - 10..=pay, earnings, |_| day);
//!         steps.block(Block::all().set(0, 0), 0, |_| None);
//!     }
//! }
//!
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], fatigue: vec![0, 2] };
//! let run = Run::layered(&shifts);
//! assert_eq!(run.solve()?.value(), Some(5 + 7 + (3 - 2)));
//! assert_eq!(run.value(&Count)?.value().to_u128(), Some(13));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! The weights are an iterator from the given state on. Build it from slices, which vectorises, and
//! declare a range that holds every weight.
//!
//! # Several axes
//!
//! A state of several numbers is an array `[usize; N]`, and its space a [`Grid`]. A block may
//! narrow and move each axis: `Block::all().down(0, weight).down(1, volume)` packs an item under
//! two limits. A flag is an axis of length 2, and a number that can be negative needs an offset.
//!
//! Varying weights run along the last axis, and so do the rows of a problem that has them: put the
//! longest axis there. With constant weights alone, the engine turns a grid whose rows are too
//! short.
//!
//! # Transfers
//!
//! Some states are no grid, but a pair of a *memory* and a *place*: the cities left to visit, and
//! the current one. If the memory decides which steps exist and the places decide their weights,
//! [`Steps::transfer`] says so, and dense storage finds each target once for all places.
//!
//! # Paths and advice
//!
//! [`Stats::path`] names the way in which a run evaluated its states:
//!
//! | Path | What ran |
//! |---|---|
//! | `row-kernels` | Blocks, matrices, splits or the steps of a lattice ran as operations on whole rows of an array. |
//! | `bit-vectors` | The rows of a lattice were held as the differences between their cells, in a few bits each. |
//! | `striped-rows` | A lattice was filled row by row, with a stripe of its columns in each lane. |
//! | `instance-lanes` | A lattice was filled beside others, with one in each lane. |
//! | `scan` | Blocks within a layer were taken in one pass against their direction. |
//! | `jump-rows` | Every jump was weighed, a row at a time. |
//! | `sliding-window` | Windows were merged in a queue. |
//! | `pelt` | Jumps were weighed, but for those to far targets that had been beaten or could not win. |
//! | `monge` | Only the jumps that the Monge inequality leaves were weighed. |
//! | `segment-tree` | Blocks changed ranges of a segment tree. |
//! | `knuth` | Only the cuts within Knuth's bounds were tried. |
//! | `dense-moves` | The rules were called for every state of an array. A `transfer` is called for every memory. An interval problem reports it for a search in an array, when the [kernels](Run::kernels) are off. |
//! | `sparse-moves` | The steps of a layered problem were taken one at a time, between states in a hash table, in pages or in your own backend. |
//! | `pruned-search` | A [search](super::_10_pruning) dropped states by bounds, dominance or a beam. |
//! | `partitions` | Hashed layers were split for a work folder or a cluster, and each part was merged alone. |
//! | `squaring` | Layers that repeat were raised to a power. |
//! | `tabulation` | Nested loops filled the space of a [`Transition`] or a [`Game`]. |
//! | `backward-induction` | The turns of a [`Control`] problem were taken in arrays, from its horizon to its start. |
//! | `value-iteration` | One stage of a `Control` problem was swept until its values were proved within the tolerance. |
//! | `memo` | A depth-first search solved the states that the roots reach: of a `Transition`, of a `Game`, of a lattice or an interval problem on sparse storage, or of a layered problem whose steps within a layer were not scanned. |
//!
//! A run that uses several of the five paths from `scan` to `monge` reports the last in this table.
//!
//! `Auto` passes over the row kernels where that is quicker: it does not record the blocks of very
//! small layers, and it hashes layers that are mostly empty. Where the *plugin* is what
//! kept a run from a faster path, [`Stats::advice`] says why, and what would reach it. Here are the
//! shifts of the first chapter, in blocks and then with `each`:
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! struct OneByOne(Shifts);
//!
//! # impl Problem for OneByOne {
//! #     type State = usize;
//! #     type Move = Work;
//! #     type Weight = i64;
//! #     const GOAL: Goal = Goal::Max;
//! # }
//! impl Layered for OneByOne {
//!     // `layers`, `start` and `space` as for `Shifts`.
//! #   fn layers(&self) -> usize { self.0.layers() }
//! #   fn start(&self) -> usize { 0 }
//! #   fn space(&self, day: usize) -> Option<impl Space<usize>> { self.0.space(day) }
//!
//!     fn steps(&self, day: usize, steps: &mut impl Steps<Self>) {
//!         steps.each(|&streak, next| {
//!             if streak < self.0.limit { next.to(Work(day), self.0.pay[day], streak + 1) }
//!             next.to(None, 0, 0);
//!         });
//!     }
//! }
//!
//! # fn main() -> dp_engine::Result<()> {
//! let shifts = Shifts { pay: vec![1; 2000], limit: 500 };
//! let fast = Run::layered(&shifts).solve()?;
//! assert_eq!((fast.stats().path(), fast.stats().advice()), ("row-kernels", None));
//!
//! let slow = Run::layered(&OneByOne(shifts)).solve()?;
//! assert_eq!(slow.stats().path(), "dense-moves");
//! assert_eq!(
//!     slow.stats().advice().unwrap(),
//!     "layer 0 uses `each` or `stepwise`, so the row kernels are off; \
//!      as a `layered` problem, state its steps with `block`",
//! );
//! # Ok(()) }
//! ```
//!
//! A form is advised only if the moves of a few states have its pattern, after a long run of `each` or
//! of tabulation. Advice also points out a missing space, blocks whose space is neither a range nor a `Grid`, a
//! `weighted` split, and a memo run that `tabulate` may serve. It says when a
//! scan, Knuth's bounds or a requested tree could not be used. It is about the run at hand, so ask
//! on an instance of full size. On the command line, `--stats` prints the path and the advice.
//!
//! Next: [an interval problem](super::_06_interval).

use crate::*;
