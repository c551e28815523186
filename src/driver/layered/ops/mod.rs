//! Records the blocks of a layered problem as plain data, so that a dense pass can plan ahead and
//! need not call the plugin. A recorded block is called an *op*.
//!
//! `DenseRun::new` calls `Analysis::record`, in [`analysis`]. That has a [`recorder`](mod@recorder)
//! add each layer to a [`record`].

mod analysis;
mod record;
mod recorder;

pub(super) use analysis::{Analysis, AnalysisInput, Recording};
pub(super) use record::{LayerOps, Op, OpRecord};
pub(super) use recorder::{extents, recorder};
