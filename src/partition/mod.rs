//! The hashed frontier, split into partitions that may lie in a file or belong to another process.
//!
//! It is external-memory search with delayed duplicate detection. A step does not look its target up. It
//! is written as a *record* to the partition that the target's hash selects. Once a layer is expanded,
//! each partition is merged alone, in a table that is a small part of the layer. The merged records are
//! the next layer, and in a work folder they are a checkpoint.
//!
//! | Module | Job |
//! |---|---|
//! | [`run`] | the public queries |
//! | [`solver`] | turns each query into a pass |
//! | [`pass`] | the loop over the layers |
//! | [`algebra`], [`witness`], [`pruning`] | what a record's value is, and which records matter |
//! | [`records`], [`piles`] | records as bytes, and where they wait |
//! | [`site`], [`session`] | where a run takes place, and what its processes agree on |
//! | [`folder`], [`frames`], [`identity`] | checkpoints, and whose they are |
//! | `cluster` | the connections to the other processes |

mod algebra;
#[cfg(feature = "cluster")]
mod cluster;
mod folder;
mod frames;
mod identity;
mod pass;
mod piles;
mod pruning;
mod records;
mod run;
mod session;
mod site;
mod solver;
mod witness;

#[cfg(feature = "cluster")]
pub use cluster::Cluster;
pub use run::PartitionedRun;

#[cfg(feature = "cli")]
pub(crate) use {
    algebra::StoredAlgebra, algebra::best_value, site::Site, solver::PartitionedSolver,
};
