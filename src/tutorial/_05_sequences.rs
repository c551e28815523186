//! Two sequences: alignments, edit distances and time warping.
//!
//! A [`lattice`] is the textbook's table, with one sequence along each side. A state is a [`Node`], at which `i`
//! elements of the first sequence and `j` of the second are used up. A solution is a path from `(0, 0)` to the far
//! corner, and the closure states the steps of such a path once for all nodes. This is an edit distance:
//!
//! ```
//! use dp_engine::*;
//!
//! let (a, b) = (b"kitten", b"sitting");
//! let distance = lattice(a.len(), b.len()).minimize(|steps| {
//!     steps.pairs([1, 1], a, b, |x, y| Some(u32::from(x != y)));
//!     steps.step([1, 0], 1);
//!     steps.step([0, 1], 1);
//! });
//! assert_eq!(distance.solve()?.value(), Some(3));
//! assert_eq!(distance.run().value(&Count)?.value().to_u128(), Some(19_825)); // every alignment
//! # Ok::<(), Error>(())
//! ```
//!
//! The offset `[1, 0]` uses one element of the first sequence and none of the second. The edges of the table need
//! no rules of their own, since a step that would leave it does not exist.
//!
//! | The weight depends on | Method | Example |
//! |---|---|---|
//! | nothing | [`step`](closure::LatticeSteps::step) | a gap |
//! | `i` alone, or `j` alone | [`along`](closure::LatticeSteps::along) | a gap that is free at the ends of a sequence |
//! | `first[i]` and `second[j]` | [`pairs`](closure::LatticeSteps::pairs) | a substitution |
//!
//! A weight of `None` means that there is no such step. So a longest common subsequence pairs letters with
//! `|x, y| (x == y).then_some(1)`.
//!
//! An offset may be over 1. To swap two neighbours, call `pairs` with the offset `[2, 2]` and with slices whose
//! element `i` is `(a[i], a[i + 1])`. Such a slice is shorter than its sequence, which is allowed. A slice may also be one
//! longer: with an extra element in front, a weight can depend on the last element that was used.
//!
//! A node's value is that of the paths from it to an end. So in a [table](super::_02_questions#the-table), the node
//! `(i, j)` stands for the suffixes from `i` and from `j`.
//!
//! # Kinds, starts and ends
//!
//! If a gap costs more to open than to extend, a path must remember whether it is in one. A node has a *kind* for
//! that, which is a number under 32 and 0 at the start. A [`Step`] says which kinds it leaves and which one it
//! reaches. By default it leaves every kind, and reaches kind 0.
//!
//! A [`Region`] says where a path may start and end. That is the corners for a global alignment, the edges for an
//! overlap, and anywhere for a local alignment.
//!
//! ```
//! use dp_engine::*;
//!
//! const PAIRED: usize = 0;
//! const DELETING: usize = 1;
//! const INSERTING: usize = 2;
//!
//! fn score(a: &[u8], b: &[u8], region: Region) -> Result<Option<i32>> {
//!     let alignments = lattice(a.len(), b.len()).starting(region).ending(region).maximize(|steps| {
//!         steps.pairs([1, 1], a, b, |x, y| Some(if x == y { 2 } else { -3 }));
//!         for (offset, gap, other) in [([1, 0], DELETING, INSERTING), ([0, 1], INSERTING, DELETING)] {
//!             steps.step(Step::by(offset).from([PAIRED, other]).to(gap), -5); // open
//!             steps.step(Step::by(offset).from([gap]).to(gap), -1); // extend
//!         }
//!     });
//!     Ok(alignments.solve()?.value())
//! }
//!
//! assert_eq!(score(b"GATTTACA", b"GAACA", Region::Corner)?, Some(5 * 2 - 5 - 1 - 1));
//! assert_eq!(score(b"CCCGATTACACC", b"TTGATTACATT", Region::Anywhere)?, Some(7 * 2));
//! # Ok::<(), Error>(())
//! ```
//!
//! Counts and samples see each path as a solution, so a deletion and then an insertion differs from the reverse.
//! To count those as one, leave out the step from `INSERTING` to `DELETING`.
//!
//! # Real weights and a band
//!
//! In time warping, every step pays for the pair of points that it leaves. [`Step::or`] gives one weight several
//! offsets, so that it is computed once. A `band` limits how far `i` and `j` may differ, and time and memory then
//! follow its width:
//!
//! ```
//! use dp_engine::*;
//!
//! let (a, b) = ([0.0, 1.0, 2.0, 2.0], [0.0, 0.0, 1.0, 2.5_f64]);
//! let warp = |band| {
//!     lattice(4, 4).band(band).minimize(|steps| {
//!         steps.pairs(Step::by([1, 1]).or([1, 0]).or([0, 1]), &a, &b, |x, y| Some((x - y) * (x - y)));
//!     })
//! };
//! assert_eq!(warp(1).solve()?.value(), Some(0.25 + 0.25));
//! assert_eq!(warp(0).solve()?.value(), Some(1.0 + 1.0 + 0.25));
//! # Ok::<(), Error>(())
//! ```
//!
//! A band that is narrower than the difference of the lengths leaves no path between the corners. A plugin can
//! widen it on one side alone, with [`Lattice::band_sides`].
//!
//! [`Run::lattices`] solves many short instances together. [The chapter on speed](super::_10_speed#lattices) says
//! which weights run fastest.
//!
//! Next: [spans](super::_06_spans).

use crate::*;
