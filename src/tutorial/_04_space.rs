//! Spaces: numbering the states, so that an array can store them.
//!
//! A [`Space`] numbers the states of a layer. Without one they go into hash tables, and with one
//! the array backends can hold them too. A range serves an integer, and other states have these:
//!
//! | State | Space | Blocks can move it |
//! |---|---|---|
//! | an unsigned integer | a range, such as `0..=5` | yes |
//! | `[usize; N]` | [`Grid::new`] with the extent of each axis | yes |
//! | a signed integer | a range, such as `-5..=5` | no |
//! | `bool`, or a small enum | an array of its values, such as `[false, true]` | no |
//! | a [`Set`] | [`Subsets`] of one size | no |
//! | a pair or a triple | a pair or a triple of spaces | no |
//! | anything else | your own [`Space`]: `size`, `index` and `state` | no |
//!
//! Let one of our days be a paid holiday. The state is now a pair of the streak and a flag:
//!
//! ```
//! use dp_engine::{Goal, Layered, Problem, Run, Space, Steps, Storage};
//!
//! struct Shifts { pay: Vec<i64>, limit: usize }
//!
//! #[derive(Clone, PartialEq, Eq, Hash, Debug)]
//! enum Day { Work(usize), Holiday(usize) }
//!
//! impl Problem for Shifts {
//!     type State = (usize, bool); // the streak, and whether the holiday is taken
//!     type Move = Day;
//!     type Weight = i64;
//!     const GOAL: Goal = Goal::Max;
//! }
//!
//! impl Layered for Shifts {
//!     fn layers(&self) -> usize { self.pay.len() }
//!     fn start(&self) -> (usize, bool) { (0, false) }
//!     fn space(&self, _day: usize) -> Option<impl Space<(usize, bool)>> {
//!         Some((0..=self.limit, [false, true]))
//!     }
//!     fn steps(&self, day: usize, steps: &mut impl Steps<Self>) {
//!         let pay = self.pay[day];
//!         steps.each(|&(streak, taken), next| {
//!             if streak < self.limit { next.to(Day::Work(day), pay, (streak + 1, taken)) }
//!             if !taken { next.to(Day::Holiday(day), pay, (0, true)) }
//!             next.to(None, 0, (0, taken));
//!         });
//!     }
//! }
//!
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//! for storage in [Storage::Dense, Storage::Paged, Storage::Hash] {
//!     assert_eq!(Run::layered(&shifts).backend(storage).solve()?.value(), Some(21));
//! }
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A space may differ from layer to layer, and is also asked of the layer after the last step.
//! It must hold every reachable state, or an array backend fails with [`Error::OutsideSpace`]:
//! widen the space, or guard the step as `streak < self.limit` does. It may hold other states, and
//! dense storage asks for their steps too, so the rules must not panic on them.
//!
//! The default, [`Storage::Auto`], picks a backend by how full the space turns out to be.
//! [`Answer::stats`] says what it chose and why, and [`Run::compare`] times them all.
//!
//! Next: [which form to choose, for speed](super::_05_bulk).

use crate::*;
