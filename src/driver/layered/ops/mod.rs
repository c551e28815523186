//! The blocks of a layered problem as plain data, and what follows from them for any algebra.

mod analysis;
mod record;
mod rules;

pub(super) use analysis::{Analysis, Costs};
pub(super) use record::{LayerOps, Op, Ops, Record};
pub(super) use rules::{Obstacle, Point, Rules, coordinates};
