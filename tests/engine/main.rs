//! The engine through its public API, against oracles that share no code with it.

mod algebras;
mod conformance;
mod errors;
mod grids;
mod intervals;
mod memo;
mod memory;
mod pruning;
mod spaces;
mod tabulate;
mod transfers;

/// Problems whose rules are data, so that the engine is compiled for only a few types.
mod plugins {
    pub mod grammar;
    pub mod maze;
    pub mod script;
}

mod oracle;
