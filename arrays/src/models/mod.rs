//! The models that have solutions. Each module has a model's arguments, the sizes that they must fit, and the
//! plugin of one instance.

mod chain;
mod graph;
mod lattice;
mod segments;
mod shifts;
mod spans;

pub use chain::Chain;
pub use graph::Graph;
pub use lattice::{Lattice, LatticeStep};
pub use segments::Segments;
pub use shifts::Shifts;
pub use spans::Spans;
