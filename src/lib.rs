//! Write a recurrence once, run it on any storage, and ask it anything.
//!
//! You state the rules of a dynamic program: its states, and the moves that lead from one
//! to others. The engine supplies the tables, the loops, the SIMD and the traceback. The same rules
//! give the best value, a best solution, the number of solutions, the k best, random samples, the
//! probability of each move, and the gradient of a soft best value.
//!
//! This is a whole 0/1 knapsack. A layer is an item, and a state is the room that is left. Each
//! [`Block`] states one step for all states at once, which the engine runs as a row operation:
//!
//! ```
//! use dp_engine::{Block, Count, layered};
//!
//! let (capacity, items) = (5_usize, [(2, 30), (3, 40), (4, 60)]);
//! let knapsack = layered(items.len(), capacity).over(0..=capacity).maximize(|item, steps| {
//!     let (size, value) = items[item];
//!     steps.keep(); // leave it
//!     steps.block(Block::all().down(0, size), value); // pack it, where it fits
//! });
//! assert_eq!(knapsack.solve()?.value(), Some(70));
//! assert_eq!(knapsack.witness()?.unwrap(), [(0, 5), (1, 3), (2, 0), (3, 0)]); // layers and states
//! assert_eq!(knapsack.run().value(&Count)?.value().to_string(), "5"); // the ways to pack
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! There are [closures](closure) for layers, for two sequences, for spans, for any other recursion, for
//! games and for stochastic control. Each is a thin adaptor to the traits below. A *plugin* implements
//! those itself, when it needs labels on its moves, bounds or a command line.
//!
//! # Vocabulary
//!
//! | Part | The question that it answers | Shipped |
//! |---|---|---|
//! | [`Problem`] | What are the states, moves and weights, and which solution is best? | |
//! | [`State`], [`Space`] | What is a subproblem, and can they be numbered? | ranges, [`Grid`], [`Triangle`], [`Subsets`], tuples |
//! | [`Layered`], [`Lattice`], [`Interval`], [`Transition`] | Which moves solve a state, from which smaller states? | layered, lattice, interval, tabulation and memo drivers |
//! | [`Game`] | Who moves at each state: the player, an opponent or chance? | a value and a [`Policy`] |
//! | [`Control`] | Which turns make up a stage, for all states of a grid at once? | backward induction, value iteration |
//! | [`Block`], [`Matrix`], [`Jumps`], [`Step`], [`Split`] | Which pattern do many moves share? | row kernels, scans, Monge searches, PELT, Knuth's bounds |
//! | [`Merge`] | How do values join along a move and merge across alternatives? | [`Max`], [`Min`], [`Any`], [`Count`], [`Modulo`], [`SumProduct`], [`LogSum`], products |
//! | [`Backend`] | Where are values stored? | [`Storage`]: dense, paged, hash, tree, auto |
//! | [`Run`] | What is asked, and within which limits? | |
//!
//! A *driver* is the loop that evaluates the states of one shape.
//!
//! # Where next
//!
//! The [tutorial] starts with [a first closure](tutorial::_01_first_closure), and
//! [one table](tutorial::_03_forms) leads from a recurrence to its form.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | a whole command line for your plugins, and the trace page |
//! | `work-dir` | `Run::work_dir`, which keeps layers on disk and resumes a stopped run |
//! | `cluster` | `Run::cluster`, which shares layers among processes |

mod backend;
mod check;
#[cfg(feature = "cli")]
pub mod cli;
pub mod closure;
mod driver;
mod error;
mod inline;
mod kernel;
mod merge;
#[cfg(feature = "work-dir")]
mod partition;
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
pub use closure::{control, game, interval, lattice, layered, recurrence, stepwise};
pub use driver::{Memo, Progress, Recursion, Stats, Tabulated};
pub use error::{Error, Result};
pub use merge::{
    Any, Count, Lexicographic, LogSum, Max, Merge, Min, Modulo, Natural, Project, Scaled,
    Selective, SumProduct, Total, Value, WeightedModulo,
};
#[cfg(feature = "cluster")]
pub use partition::Cluster;
#[cfg(feature = "work-dir")]
pub use partition::PartitionedRun;
pub use query::{
    Answer, Derivatives, Distribution, GameRun, Gradient, Lattices, Marginal, Outcome, Policy, Run,
    Solution, Solutions, Stopped, ValueTable,
};
pub use random::Random;
pub use space::{Grid, Space, Subsets, Triangle};
pub use state::{Set, State};
pub use transition::{
    Actions, Block, Control, Dominance, Game, GridState, Interval, Jumps, Lattice, Layered, Layers,
    Matrix, Moves, Next, Node, Nodes, Point, Position, Problem, Region, Rules, Span, Spans, Split,
    Splits, Starts, Step, Steps, Transition, Turn, Turns,
};
pub use weight::{Factor, Goal, Number, Weight};
