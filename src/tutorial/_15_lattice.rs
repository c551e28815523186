//! Two sequences: alignments, edit distances and time warping.
//!
//! A [`Lattice`] is the textbook's table, with one sequence along each side. A state is a [`Node`]:
//! `i` elements of the first sequence and `j` of the second are used up. A solution is a path from
//! `(0, 0)` to the far corner, and the plugin states the steps of such a path once for all nodes.
//! This is an edit distance:
//!
//! ```
//! use dp_engine::{Count, Goal, Lattice, Node, Problem, Rules, Run};
//!
//! struct Distance<'a>(&'a [u8], &'a [u8]);
//!
//! #[derive(Clone, PartialEq, Eq, Hash, Debug)]
//! enum Edit { Pair(usize, usize), Delete(usize), Insert(usize) }
//!
//! impl Problem for Distance<'_> {
//!     type State = Node;
//!     type Move = Edit;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Lattice for Distance<'_> {
//!     fn extents(&self) -> [usize; 2] { [self.0.len(), self.1.len()] }
//!
//!     fn rules(&self, rules: &mut impl Rules<Self>) {
//!         rules.pairs([1, 1], self.0, self.1, |x, y| i64::from(x != y), Edit::Pair);
//!         rules.step([1, 0], 1, |i, _| Edit::Delete(i));
//!         rules.step([0, 1], 1, |_, j| Edit::Insert(j));
//!     }
//! }
//!
//! let distance = Distance(b"kitten", b"sitting");
//! let run = Run::lattice(&distance);
//! let answer = run.witness()?;
//! assert_eq!((answer.value(), answer.stats().path()), (Some(3), "row-kernels"));
//! assert_eq!(answer.solutions()[0].moves()[5..], [Edit::Pair(5, 5), Edit::Insert(6)]);
//! assert_eq!(run.value(&Count)?.value().to_u128(), Some(19_825)); // every alignment
//! Run::lattice(&Distance(b"ab", b"bca")).check()?;
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A step has an offset, a weight and a label. The offset `[1, 0]` uses one element of the first
//! sequence and none of the second. The label is made from the `i` and `j` that the step leaves. The
//! edges of the table need no rules of their own, since a step that would leave it does not exist.
//!
//! | The weight depends on | Method | Example |
//! |---|---|---|
//! | nothing | [`step`](Rules::step) | a gap |
//! | `i` alone, or `j` alone | [`along`](Rules::along) | a gap that is free at the ends of a sequence |
//! | `first[i]` and `second[j]` | [`pairs`](Rules::pairs) | a substitution |
//!
//! The closures of `along` and `pairs` may return an `Option`, where `None` means that there is no
//! such step. A longest common subsequence pairs letters with `|x, y| (x == y).then_some(1)`, and
//! `rules.along(Step::by([1, 0]), 0, |i| costs[i], |i, _| i)` gives each deletion a cost of its own.
//!
//! An offset may be over 1. To swap two neighbours, give `pairs` the offset `[2, 2]` and the adjacent
//! pairs of each sequence as its slices, which may be shorter than the extents. A slice may also be one
//! longer: with a first element of its own in front, a weight can depend on the last element used.
//!
//! A node's value is that of the paths from it to an end, so in a [table](super::_09_table) the node
//! `(i, j)` stands for the suffixes from `i` and from `j`.
//!
//! # Kinds, starts and ends
//!
//! If a gap costs more to open than to extend, a path must remember whether it is in one. A node
//! has a *kind* for that: a number under 32, which is 0 at the start. A [`Step`] says which kinds it
//! leaves and which one it reaches. By default it leaves every kind, and reaches kind 0.
//!
//! [`starts`](Lattice::starts) and [`ends`](Lattice::ends) give the [`Region`] in which a path may
//! start and end. They are the corners for a global alignment, the edges for an overlap, and
//! anywhere for a local alignment.
//!
//! ```
//! use dp_engine::{Goal, Lattice, Node, Problem, Region, Rules, Run, Step};
//!
//! const PAIRED: usize = 0;
//! const DELETING: usize = 1;
//! const INSERTING: usize = 2;
//!
//! struct Align<'a> { first: &'a [u8], second: &'a [u8], region: Region }
//!
//! impl Problem for Align<'_> {
//!     type State = Node;
//!     type Move = (usize, usize, usize); // the kind that is reached, `i` and `j`
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Lattice for Align<'_> {
//!     fn extents(&self) -> [usize; 2] { [self.first.len(), self.second.len()] }
//!     fn starts(&self) -> Region { self.region }
//!     fn ends(&self, _kind: usize) -> Region { self.region }
//!
//!     fn rules(&self, rules: &mut impl Rules<Self>) {
//!         let score = |x: &u8, y: &u8| if x == y { 2 } else { -3 };
//!         rules.pairs([1, 1], self.first, self.second, score, |i, j| (PAIRED, i, j));
//!         for (offset, gap, other) in [([1, 0], DELETING, INSERTING), ([0, 1], INSERTING, DELETING)] {
//!             let step = Step::by(offset).to(gap);
//!             rules.step(step.from([PAIRED, other]), -5, |i, j| (gap, i, j)); // open
//!             rules.step(step.from([gap]), -1, |i, j| (gap, i, j)); // extend
//!         }
//!     }
//! }
//!
//! let global = Align { first: b"GATTTACA", second: b"GAACA", region: Region::Corner };
//! assert_eq!(Run::lattice(&global).solve()?.value(), Some(5 * 2 - 5 - 1 - 1));
//!
//! let local = Align { first: b"CCCGATTACACC", second: b"TTGATTACATT", region: Region::Anywhere };
//! assert_eq!(Run::lattice(&local).solve()?.value(), Some(7 * 2));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! Counts and samples see each path as a solution. A deletion and then an insertion is another path
//! than the reverse; to count them as one, leave out the step from `INSERTING` to `DELETING`.
//!
//! # Real weights and a band
//!
//! In time warping, every step pays for the pair of points that it leaves. [`Step::or`] gives one
//! weight several offsets, so that it is computed once. A [`band`](Lattice::band) limits how far `i`
//! and `j` may differ, and time and memory then follow its width:
//!
//! ```
//! use dp_engine::{Goal, Lattice, Node, Problem, Rules, Run, Step};
//!
//! struct Warp<'a> { first: &'a [f64], second: &'a [f64], band: Option<usize> }
//!
//! impl Problem for Warp<'_> {
//!     type State = Node;
//!     type Move = (usize, usize);
//!     type Weight = f64;
//!     const GOAL: Goal = Goal::Min;
//! }
//!
//! impl Lattice for Warp<'_> {
//!     fn extents(&self) -> [usize; 2] { [self.first.len(), self.second.len()] }
//!     fn band(&self) -> Option<usize> { self.band }
//!
//!     fn rules(&self, rules: &mut impl Rules<Self>) {
//!         let onward = Step::by([1, 1]).or([1, 0]).or([0, 1]);
//!         rules.pairs(onward, self.first, self.second, |x, y| (x - y) * (x - y), |i, j| (i, j));
//!     }
//! }
//!
//! let warp = |band| Warp { first: &[0.0, 1.0, 2.0, 2.0], second: &[0.0, 0.0, 1.0, 2.5], band };
//! assert_eq!(Run::lattice(&warp(None)).solve()?.value(), Some(0.25 + 0.25));
//! assert_eq!(Run::lattice(&warp(Some(0))).solve()?.value(), Some(1.0 + 1.0 + 0.25));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A band that is narrower than the difference of the lengths leaves no path between the corners.
//! [`band_sides`](Lattice::band_sides) widens it on one side alone.
//!
//! # What makes it fast
//!
//! The engine fills the table by anti-diagonals, in SIMD lanes and on several
//! [threads](Run::threads). It picks these techniques from the rules, and none of them changes an
//! answer:
//!
//! | If | Then |
//! |---|---|
//! | the weights of a maximum or a minimum are integers from -64 to 64 | tiles run in 16-bit lanes, however long the sequences are |
//! | also, neither slice of a call of `pairs` has over 128 different elements | the weights of that call come from a table, and its closure is not called for each node |
//! | paths run between the corners, all weights are constant or from such a table or `along`, and leaving the diagonal costs more than keeping to it | `solve` and `witness` on `auto` try a narrow band, and widen it until it is proved to hold the best solutions |
//!
//! For the problem's own goal there are three quicker ways. [`Stats::path`] names the one that ran.
//!
//! | Path | Gives | Needs |
//! |---|---|---|
//! | `bit-vectors` | a value or a witness, with 512 nodes to a vector | one kind, the three usual steps, integer weights, a table of pairs, constant gaps, and small gains |
//! | `striped-rows` | a value, in lanes of 8 bits, or of 16 if those turn out too narrow | integer weights that are constant, from `along` or from a table; a best value that fits 16 bits |
//! | `instance-lanes` | the values of [many short lattices](Run::lattices), with one to each lane | the same steps, and second sequences of one length |
//!
//! The *gain* of a pair is what it saves over a gap in each sequence, if anything. Gains are small if each is at
//! most three times one unit, and a multiple of it. They are 2 and 1 in an edit distance, and 1 and 0 in a
//! longest common subsequence or an indel distance. Any relation between letters will do. A gap may cost less
//! along the edges, as in a search for a pattern, and the ends may be [`Region::Edges`].
//!
//! The first two take no stated band. The last two allow any kinds and offsets, but for one thing: along one
//! of the sequences, steps that advance only that one must not lead from a kind back to it, other than a single
//! step by one element. For `instance-lanes`, keep to that in both.
//!
//! So prefer integer weights, and give `pairs` the letters themselves rather than their positions.
//! With other elements its closure runs in a vectorised loop, so keep it to plain arithmetic.
//! `rules` is called many times in a run, and must not allocate or build a table.
//!
//! A value takes memory for a few anti-diagonals. A witness keeps what fits the memory limit, and
//! recomputes the rest from checkpoints. All of this needs dense storage, which `auto` picks. Any other
//! backend searches the single steps on one thread, and keeps every node that it reaches.
//!
//! # One against many
//!
//! [`Run::lattices`] solves a list of instances together. With the `cli` feature, a plugin that sets
//! `READ_QUERY` takes its pair as two files, and its `solve` takes `--query FILE` and `--best K`. That function
//! reads the query, and gives a closure that reads each record of the database and pairs it with the query:
//!
//! ```
//! # #[cfg(feature = "cli")] {
//! # use dp_engine::{Goal, Node, Problem};
//! use dp_engine::cli::{Input, InputError, Plugin, QueryReader, Record, RecordReader};
//!
//! struct Words(String, String);
//! # impl Problem for Words { type State = Node; type Move = usize; type Weight = i64; const GOAL: Goal = Goal::Min; }
//!
//! impl Plugin for Words {
//!     const NAME: &'static str = "words";
//!
//!     const READ_QUERY: Option<QueryReader<Self>> = Some(|input| {
//!         let query = input.word("a word")?.to_owned();
//!         Ok(RecordReader::new(move |input| {
//!             let word = input.word("a word")?.to_owned();
//!             Ok(Record { name: Some(word.clone()), instance: Self(word, query.clone()) })
//!         }))
//!     });
//!
//!     fn read(input: &mut Input) -> Result<Self, InputError> {
//!         Ok(Self(input.word("a word")?.into(), input.word("a second word")?.into()))
//!     }
//! }
//!
//! let mut records = Words::READ_QUERY.unwrap()(&mut Input::new("kitten")).unwrap();
//! let Words(first, second) = records.read(&mut Input::new("sitting mitten")).unwrap().instance;
//! assert_eq!([first, second], ["sitting", "kitten"]);
//! # }
//! ```
//!
//! Under `--best`, the engine abandons a record once the least weights of the steps prove that it is not
//! among the best. It knows those of constants, of `along` and of tables. For others, such as the
//! squares of `Warp`, state a [`step_bound`](Lattice::step_bound).
//!
//! Next: [declared structure](super::_16_structure).

use crate::*;
