//! The blocks of a layered problem as plain data, and what follows from them for any algebra.

mod analysis;
mod record;
mod recorder;

pub(super) use analysis::{Analysis, AnalysisInput, Recording};
pub(super) use record::{LayerOps, Op, OpRecord};
pub(super) use recorder::{PerAxis, coordinates, extents, recorder};
