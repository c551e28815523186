//! The engine through its public API, against oracles that share no code with it.

mod advice;
mod algebras;
mod closures;
mod conformance;
mod control;
mod control_faults;
mod declarations;
mod differential;
mod errors;
mod faults;
mod forward;
mod games;
mod gradients;
mod grids;
mod integers;
mod intervals;
mod jumps;
mod lattice_rows;
mod lattices;
mod loops;
mod matrices;
mod memo;
mod memory;
mod numbers;
mod partitions;
mod pruning;
mod ranges;
mod reading;
mod shapes;
mod spaces;
mod starts;
mod structure;
mod sums;
mod tabulate;
mod transfers;

/// Problems whose rules are data, so that the engine is compiled for only a few types.
mod plugins {
    pub mod alarm;
    pub mod chain;
    pub mod grammar;
    pub mod ladder;
    pub mod maze;
    pub mod mesh;
    pub mod paths;
    pub mod script;
    pub mod tour;
    pub mod track;
    pub mod web;
}

mod oracle;
mod semirings;
