//! A plugin with its types hidden. For the built-in algebras its weights become
//! [`Word`](crate::weight::Word)s, and for any other they keep their type.
//!
//! Every shape is a [`Hypergraph`] of single moves, which is
//! all that the queries and the memo driver know of it. A layered problem, an interval problem and a
//! lattice each have one more trait, through which their drivers get the bulk forms as data.
//!
//! The implementations here are thin, since they are compiled again for each plugin.

mod batch;
mod graph;
mod interval;
mod lattice;
mod layered;
mod relay;

pub(crate) use batch::{Batch, Consumer, Edge};
pub(crate) use graph::{Hypergraph, NumberedMove, NumberedMoves, Receiver, as_graph};
pub(crate) use interval::{IntervalRules, ListedMove, MoveList, SpanIndex, as_interval};
pub(crate) use lattice::{LatticeRules, as_lattice};
pub(crate) use layered::{Classes, LayerSpaces, LayeredRules, as_layered};
