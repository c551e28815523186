//! What is asked of a problem.
//!
//! Each query is written once, against a [`Hypergraph`](crate::rules::Hypergraph) and a chart of
//! values, and so serves every plugin, driver and backend. Its method of [`Run`] only hides the plugin's
//! types on the way in, and gives them back on the way out.

mod agenda;
mod answer;
pub(crate) mod best;
mod charted;
mod choices;
pub(crate) mod game;
mod gradient;
mod lattices;
mod lazy;
pub(crate) mod marginals;
mod nan;
mod outside;
mod policy;
mod rows_walk;
mod run;
pub(crate) mod sample;
mod sites;
mod soft;
mod solutions;
mod solver;
mod table;
pub(crate) mod top;
pub(crate) mod value;
mod walk;

pub use answer::{Answer, Outcome, Solution, Stopped};
pub use game::GameRun;
pub use gradient::{Derivatives, Gradient};
pub use lattices::Lattices;
pub use marginals::Marginal;
pub use policy::Policy;
pub use run::Run;
pub use sample::Distribution;
pub use solutions::Solutions;
pub use table::ValueTable;

pub(crate) use answer::{AnyAnswer, AnySolution};
pub(crate) use policy::{AnyGame, AnyPolicy, as_game};
pub(crate) use sample::Sampler;
pub(crate) use solutions::AnySolutions;
pub(crate) use solver::{Evaluate, Solver, exhaustive};
#[cfg(feature = "cli")]
pub(crate) use table::AnyValueTable;
