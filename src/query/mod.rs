//! What is asked of a problem. Each query is written once, against the [`Transition`] view and a
//! chart of values, and so serves every driver and backend.
//!
//! [`Transition`]: crate::Transition

mod answer;
mod best;
mod charted;
mod game;
mod lazy;
mod marginals;
mod nan;
mod outside;
mod policy;
mod run;
mod sample;
mod solutions;
mod table;
mod top;
mod value;
mod walk;

pub use answer::{Answer, Outcome, Solution, Stopped};
pub use game::GameRun;
pub use marginals::Marginal;
pub use policy::Policy;
pub use run::Run;
pub use sample::Distribution;
pub use solutions::Solutions;
pub use table::ValueTable;
