//! In what order states are solved.
//!
//! A driver turns a problem's [rules](crate::rules), an algebra and a backend into the values of the
//! roots and, if asked, a [`Chart`] of all values. That is all that the queries know of it.

pub(crate) mod adjoints;
mod chart;
mod checkpoints;
mod cone;
mod context;
pub(crate) mod control;
mod fallback;
pub(crate) mod game;
mod interval;
mod lattice;
pub(crate) mod laws;
mod layered;
mod memo;
mod numbered;
mod pace;
mod pattern;
pub(crate) mod plan;
mod prepared;
pub(crate) mod route;
mod shares;
mod stats;
mod tabulate;
mod view;

pub use stats::{Progress, Stats};
pub use view::{Memo, Recursion, Tabulated};

pub(crate) use adjoints::Adjoints;
pub(crate) use chart::{Chart, CostRows, Focus, Found, Keep, Solved, StageArrays};
pub(crate) use context::{Context, Job, Options};
pub(crate) use fallback::Fallback;
pub(crate) use lattice::{Entrant, SolvedEarly, solve_together};
pub(crate) use layered::forward::{self, Course, ForwardValues};
pub(crate) use layered::listed::EachList;
pub(crate) use layered::{repeats_of, suits_a_tree};
pub(crate) use memo::by_single_moves;
pub(crate) use pace::Pace;
pub(crate) use prepared::{PreparedMatrices, PreparedMatrix};
pub(crate) use shares::{Masses, gradient_in_bulk, marginals_in_bulk};
pub(crate) use view::{Driver, Key, Shaped};

#[cfg(feature = "cli")]
pub(crate) use context::DEFAULT_MEMORY_LIMIT;
#[cfg(any(feature = "cli", feature = "work-dir"))]
pub(crate) use context::lock;
#[cfg(feature = "work-dir")]
pub(crate) use layered::{
    beam_search, can_prune,
    frontier::{Column, Filter, Lead, Sieve, Stepper},
};
