//! Write a recurrence once, run it on any storage, and ask it anything.
//!
//! A *plugin* states the rules of a dynamic program: its states, and the moves that lead from one
//! to others. The engine supplies the tables, the loops, the SIMD and the traceback. The same rules
//! give the best value, a best solution, the number of solutions, the k best, random samples and
//! the probability of each move.
//!
//! This is a whole 0/1 knapsack. A layer is an item, and a state is the room that is left. Each
//! [`Block`] states one step for all states at once, which the engine runs as a row operation:
//!
//! ```
//! use dp_engine::{Block, Count, Goal, Layered, Problem, Run, Space, Steps};
//!
//! struct Knapsack { capacity: usize, items: Vec<(usize, i64)> }
//!
//! impl Problem for Knapsack {
//!     type State = usize; // the room left
//!     type Move = usize; // the item packed
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Layered for Knapsack {
//!     fn layers(&self) -> usize { self.items.len() }
//!     fn start(&self) -> usize { self.capacity }
//!     fn space(&self, _: usize) -> Option<impl Space<usize>> { Some(0..=self.capacity) }
//!     fn steps(&self, item: usize, steps: &mut impl Steps<Self>) {
//!         let (size, value) = self.items[item];
//!         steps.block(Block::all(), 0, |_| None); // leave it
//!         steps.block(Block::all().down(0, size), value, |_| item); // pack it, where it fits
//!     }
//! }
//!
//! let knapsack = Knapsack { capacity: 5, items: vec![(2, 30), (3, 40), (4, 60)] };
//! let run = Run::layered(&knapsack);
//! assert_eq!(run.solve()?.value(), Some(70));
//! assert_eq!(run.witness()?.solutions()[0].moves(), [0, 1]);
//! assert_eq!(run.value(&Count)?.value().to_string(), "5"); // nothing, any one, or the first two
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! # Vocabulary
//!
//! | Part | The question that it answers | Shipped |
//! |---|---|---|
//! | [`Problem`] | What are the states, moves and weights, and which solution is best? | |
//! | [`State`], [`Space`] | What is a subproblem, and can they be numbered? | ranges, [`Grid`], [`Subsets`], tuples |
//! | [`Layered`], [`Lattice`], [`Interval`], [`Transition`] | Which moves solve a state, from which smaller states? | layered, lattice, interval, tabulation and memo drivers |
//! | [`Game`] | Who moves at each state: the player, an opponent or chance? | a value and a [`Policy`] |
//! | [`Block`], [`Matrix`], [`Jumps`], [`Step`], [`Split`] | Which pattern do many moves share? | row kernels, scans, Monge searches, PELT, Knuth's bounds |
//! | [`Merge`] | How do values join along a move and merge across alternatives? | [`Max`], [`Min`], [`Any`], [`Count`], [`Modulo`], [`SumProduct`], [`LogSum`], products |
//! | [`Backend`] | Where are values stored? | [`Storage`]: dense, paged, hash, tree, auto |
//! | [`Run`] | What is asked, and within which limits? | |
//!
//! # Where next
//!
//! The [tutorial] starts with [a layered problem](tutorial::_01_layered), and goes on to
//! [interval problems](tutorial::_06_interval), [any other recurrence](tutorial::_07_memo),
//! [testing](tutorial::_13_testing), [two sequences](tutorial::_15_lattice),
//! [declared structure](tutorial::_16_structure) and [games](tutorial::_17_games).
//! [One table](tutorial::_05_bulk#which-form-fits) says which
//! form fits which recurrence and what it costs, and a run that misses a faster path says so in
//! [`Stats::advice`]. The `cli` feature gives your plugin a whole command line.

mod backend;
mod check;
#[cfg(feature = "cli")]
pub mod cli;
pub mod closure;
mod driver;
mod error;
mod kernel;
mod merge;
#[cfg(not(test))]
mod precompiled;
mod query;
mod random;
mod rules;
mod space;
mod state;
mod transition;
#[cfg(any(doc, doctest))]
pub mod tutorial;
mod vectorize;
mod weight;

/// Runs the code in the README.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

pub use backend::{Backend, Memory, Storage, Table};
pub use check::{Figures, Measurement, Shape};
pub use closure::{game, interval, lattice, layered, recurrence, stepwise};
pub use driver::{Memo, Progress, Recursion, Stats, Tabulated};
pub use error::{Error, Result};
pub use merge::{
    Any, Count, Lexicographic, LogSum, Max, Merge, Min, Modulo, Natural, Project, Scaled,
    Selective, SumProduct, Total, Value, WeightedModulo,
};
pub use query::{
    Answer, Distribution, GameRun, Marginal, Outcome, Policy, Run, Solution, Solutions, Stopped,
    ValueTable,
};
pub use random::Random;
pub use space::{Grid, Space, Subsets, Triangle};
pub use state::{Set, State};
pub use transition::{
    Block, Dominance, Game, GridState, Interval, Jumps, Lattice, Layered, Layers, Matrix, Moves,
    Next, Node, Nodes, Point, Problem, Region, Rules, Span, Spans, Split, Splits, Starts, Step,
    Steps, Transition, Turn,
};
pub use weight::{Factor, Goal, Number, Weight};
