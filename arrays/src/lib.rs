//! Dynamic programs whose weights are arrays: the models of the Python package, for Rust.
//!
//! Each model is an ordinary plugin of [`dp_engine`], and reads [`ndarray`] views of any number type in
//! any layout. The value of a solution is the sum of its weights, and an infinitely bad weight is no
//! move. Arguments broadcast as in NumPy, and a leading axis makes a batch.
//!
//! ```
//! use dp_arrays::{Chain, Limits};
//! use dp_engine::Goal;
//! use ndarray::array;
//!
//! let emission = array![[2.0, 0.0], [0.0, 1.0], [0.0, 3.0]];
//! let transition = array![[0.5, 0.0], [0.0, 0.5]];
//! let model = Chain::new(emission.view(), transition.view()).model(Goal::Max)?;
//!
//! let best = model.witness(&Limits::default())?.remove(0).expect("every tagging is allowed");
//! assert_eq!((best.value, best.path), (6.5, vec![0, 1, 1]));
//! # Ok::<(), dp_arrays::Error>(())
//! ```
//!
//! | Model | A solution |
//! |---|---|
//! | [`Chain`] | a state for each time |
//! | [`Shifts`] | a walk along a line, by given offsets |
//! | [`Lattice`] | a path through a table |
//! | [`Spans`] | a binary tree |
//! | [`Segments`] | pieces that cover a sequence |
//! | [`Graph`] | a move, and a solution of each of its children |
//!
//! Those give a [`Model`], which answers every question. An [`Mdp`] and a [`Control`] give a [`ControlModel`].

mod batch;
mod control;
mod error;
mod frame;
mod instance;
mod limits;
mod model;
mod models;
mod objective;
mod reader;
mod sums;
mod table;
mod weights;

pub use control::{Control, ControlModel, Mdp, Schedule};
pub use error::{Error, Result};
pub use frame::Side;
pub use instance::Solution;
pub use limits::{Limits, Watch};
pub use model::Model;
pub use models::{Chain, Graph, Lattice, LatticeStep, Segments, Shifts, Spans};
pub use objective::worst;
pub use weights::{Transitions, Weights};
