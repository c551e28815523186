//! Speed: what a run did, and how to make it quicker.
//!
//! Build with `--release`, give the problem a space, and take [the first form that fits](super::_03_forms). That
//! does most of it. `docs/performance.md` sets each form beside a hand-written loop.
//!
//! # Ask the run
//!
//! [`Stats::path`] names the way in which a run evaluated its states. Where the *rules* kept it from a faster path,
//! [`Stats::advice`] says why, and what would reach it. Here is one knapsack, a step at a time and then in blocks:
//!
//! ```
//! use dp_engine::*;
//!
//! let slow = stepwise(2000, 500_usize).over(0..=500).maximize(|item, &room, steps| {
//!     steps.to(room, 0);
//!     if room > item % 9 { steps.to(room - item % 9 - 1, 1) }
//! });
//! let answer = slow.solve()?;
//! assert_eq!(answer.stats().path(), "dense-moves");
//! assert!(answer.stats().advice().unwrap().ends_with("state its steps with `block`"));
//!
//! let fast = layered(2000, 500_usize).over(0..=500).maximize(|item, steps| {
//!     steps.keep();
//!     steps.block(Block::all().down(0, item % 9 + 1), 1);
//! });
//! let answer = fast.solve()?;
//! assert_eq!((answer.stats().path(), answer.stats().advice()), ("row-kernels", None));
//! # Ok::<(), Error>(())
//! ```
//!
//! Advice is about the run at hand, so ask on an instance of full size. A form is advised only after a long run,
//! and only if the moves of a few states have its pattern. Advice also points out a missing space, and a scan,
//! Knuth's bounds or a requested tree that could not be used.
//!
//! The default backend, [`Storage::Auto`], picks an array or a hash table by how full the space turns out to be.
//! [`Run::compare`] times them all, and `docs/backends.md` explains the choice.
//!
//! # Blocks
//!
//! The *row kernels* are SIMD loops that apply one step to a whole row of an array. A *cell* holds one state's value.
//!
//! - Blocks reach the row kernels only if *every* step is a `block` or a `varying`, over a range or a [`Grid`]. The
//!   engine picks the narrowest cells that the values allow, so a wide type of weight costs nothing.
//! - Put the longest axis last. Rows run along it, and so do varying weights. With constant weights alone, the engine
//!   turns a grid whose rows are too short.
//! - Build varying weights from slices, since such an iterator vectorises.
//! - Steps within a layer are taken as many at once as the shortest is long. So steps shorter than 8 run a state at
//!   a time.
//! - Each block has a fixed cost in each layer, however few states it covers. With only a handful of states,
//!   `stepwise` is quicker, and a plain loop is far quicker still.
//!
//! # Single moves
//!
//! - The closure of `stepwise` is inlined into a loop over the states, which vectorises if the rule is simple. Read
//!   what depends on the layer alone at the top of the closure. An index that is checked only inside a branch keeps
//!   the loop from vectorising.
//! - A recurrence or a game is *tabulated* if nested loops can fill its space. The loops nest as the axes do, with the
//!   last innermost, and each may run up or down. If no such order fits, the states are searched depth first, which is
//!   slower. Often the cure is to swap two axes.
//! - Make the stage the first axis, such as the day or the cards that are left. If each move stays within a few stages,
//!   a value alone keeps only those. If a stage has phases, make the phase the second axis.
//! - `Storage::Hash` asks for the search, which pays if little of the space is reached.
//! - In a game, each outcome of chance that is followed by a decision is a state of its own. A
//!   [control problem](super::_08_control) stores none for an outcome. One move of chance with a summed probability is
//!   quicker than several to the same state.
//!
//! Recurrences and games run on one thread.
//!
//! # Splits
//!
//! The closure of a `weighted` split is called for every cut, and seldom vectorises. Use `by_span` if the cut does not
//! matter, and otherwise `varying`, with weights that are built from slices.
//!
//! # Lattices
//!
//! The engine fills a lattice by anti-diagonals, in SIMD lanes and on several [threads](Run::threads).
//! The rules decide which further techniques apply, and none of them changes an answer:
//!
//! | If | Then |
//! |---|---|
//! | the weights of a maximum or a minimum are integers from -64 to 64 | tiles run in 16-bit lanes, however long the sequences are |
//! | also, neither slice of a call of `pairs` has over 128 different elements | the weights of that call come from a table, and its closure is not called for each node |
//! | paths run between the corners, all weights are constant or from such a table or `along`, and leaving the diagonal costs more than keeping to it | `solve` and `witness` try a narrow band, and widen it until it is proved to hold the best solutions |
//!
//! So prefer small integer weights, and give `pairs` the letters themselves rather than their positions. With other
//! elements its closure runs in a vectorised loop, so keep it to plain arithmetic. The rules are stated many times in a
//! run, and must not allocate or build a table.
//!
//! For the problem's own goal there are three quicker paths:
//!
//! | Path | Gives | Needs |
//! |---|---|---|
//! | `bit-vectors` | a value or a witness | no band, one kind, the three usual steps, constant gaps, a table of integer pairs, and small gains |
//! | `striped-rows` | a value that fits 16 bits | no band; integer weights that are constant, from `along` or from a table; simple gaps in one of the sequences |
//! | `instance-lanes` | the values of [many short lattices](Run::lattices) | the same steps in all of them, second sequences of one length, and simple gaps in both |
//!
//! - The *gain* of a pair is what it saves over a gap in each sequence. Gains are small if each is 0, 1, 2 or 3 times one
//!   unit. An edit distance has the gains 2 and 1, and a longest common subsequence has 1 and 0. Gaps may cost less along
//!   the edges, as in a search for a pattern, and the ends may be [`Region::Edges`].
//! - A *gap* is a step that advances only one sequence. Gaps are simple if the only way in which they lead from a kind back
//!   to itself is a single step by one element. Linear and affine gaps are simple.
//!
//! # The paths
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
//! | `dense-moves` | The rules were called for every state of an array, without the row kernels. |
//! | `sparse-moves` | The steps of a layered problem were taken one at a time, between states in a hash table, in pages or in your own backend. |
//! | `pruned-search` | A [search](super::_14_pruning) dropped states by bounds, dominance or a beam. |
//! | `partitions` | Hashed layers were split for a work folder or a cluster, and each part was merged alone. |
//! | `squaring` | Layers that repeat were raised to a power. |
//! | `tabulation` | Nested loops filled the space of a recurrence or a game. |
//! | `backward-induction` | The turns of a control problem were taken in arrays, from its horizon to its start. |
//! | `value-iteration` | One stage of a control problem was swept until its values were proved within the tolerance. |
//! | `memo` | A depth-first search solved the states that the roots reach: of a recurrence, of a game, of a lattice or an interval problem on sparse storage, or of a layered problem whose steps within a layer were not scanned. |
//!
//! A run that uses several of the five paths from `scan` to `monge` reports the last in this table.
//!
//! Next: [declared structure](super::_11_structure).

use crate::*;
