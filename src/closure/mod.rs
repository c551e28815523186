//! A recurrence as one expression, with no struct, trait or label.
//!
//! A constructor names the shape, a few methods refine it, and the last takes the rules as a closure
//! that may borrow from the function around it:
//!
//! ```
//! use dp_engine::recurrence;
//!
//! let height = [10_u32, 30, 40, 20];
//! let n = height.len();
//! let frog = recurrence(0).over(0..n).minimize(|&stone, moves| {
//!     if stone + 1 == n { moves.end(0) }
//!     for next in stone + 1..n.min(stone + 3) {
//!         moves.to(next, height[stone].abs_diff(height[next]));
//!     }
//! });
//! assert_eq!(frog.solve()?.value(), Some(30));
//! assert_eq!(frog.witness()?, Some(vec![0, 1, 3]));
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! | Constructor | For | The closure gets | The trait behind it |
//! |---|---|---|---|
//! | [`layered`] | one decision after another, in bulk: the fastest | a layer and [`LayerSteps`] | [`Layered`](crate::Layered) |
//! | [`stepwise`] | the same, a move at a time | a layer, a state and [`StateSteps`] | [`Layered`](crate::Layered) |
//! | [`lattice`] | two sequences side by side | [`LatticeSteps`] | [`Lattice`](crate::Lattice) |
//! | [`interval`] | spans that are cut in two | [`SpanRules`] | [`Interval`](crate::Interval) |
//! | [`recurrence`] | any other recursion without cycles | a state and [`StateMoves`] | [`Transition`](crate::Transition) |
//! | [`game`] | play against an opponent or chance | a state and [`GameMoves`] | [`Game`](crate::Game) |
//! | [`control`] | the same in bulk, on a grid, with a discount | a stage and [`Turns`](crate::Turns) | [`Control`](crate::Control) |
//!
//! | Last method | A move's weight is | Ask with |
//! |---|---|---|
//! | `maximize`, `minimize` | a number, which adds along a solution | [`solve`](Model::solve), [`witness`](Model::witness) |
//! | `count` | `()` | [`modulo`](Model::modulo), [`exactly`](Model::exactly), [`witness`](Model::witness) |
//! | `sum` | a number, which multiplies: a probability, or how many ways the move stands for | [`total`](Model::total), `modulo` |
//!
//! The result is a [`Model`], which implements the trait of its shape and keeps that trait's laws and
//! costs. [`Model::run`] gives every other question, backend and limit. Weights that are all plain
//! literals are `i32`, as anywhere in Rust; write `1_i64` once if the answer may not fit that.
//!
//! # Solutions are states
//!
//! A closure has no labels. A solution is the list of the states that it visits, from its start on,
//! and in a tree each state comes before its children. A state of layers is a pair of the layer and
//! the closure's own state. Marginals and [`through`](crate::Run::through) are by state too, and a best
//! move is the state that it leads to, or the first of several. Implement the trait if you need labels,
//! bounds, a [`transfer`](crate::Steps::transfer) or a command line.

mod aim;
mod control;
mod ending;
mod game;
mod interval;
mod lattice;
mod layered;
mod model;
mod moves;
mod recurrence;
mod spaces;
mod steps;

pub use control::{ControlFrame, ControlModel, control};
pub use game::{GameFrame, GameModel, GameMoves, game};
pub use interval::{IntervalFrame, SpanRules, interval};
pub use lattice::{LatticeFrame, LatticeSteps, lattice};
pub use layered::{LayeredFrame, layered, stepwise};
pub use model::Model;
pub use moves::{StateMoves, StateSteps};
pub use recurrence::{RecurrenceFrame, recurrence};
pub use steps::LayerSteps;
