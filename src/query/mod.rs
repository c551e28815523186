//! What is asked of a problem. Each query is written once, against the [`Transition`] view and a
//! chart of values, and so serves every driver and backend.
//!
//! [`Transition`]: crate::Transition

mod answer;
mod best;
mod marginals;
mod outside;
mod run;
mod sample;
mod table;
mod top;
mod value;
mod walk;

pub use answer::{Answer, Outcome, Solution, Stopped};
pub use marginals::Marginal;
pub use run::Run;
pub use sample::Distribution;
pub use table::ValueTable;
pub use walk::Solutions;
