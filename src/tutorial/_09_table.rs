//! Reading the table: every state's value, the policy, and forward values.
//!
//! [`Run::table`] keeps the value of every reachable state, for any shape and backend. A value
//! means "from here to the end", and a state of a layered problem is a pair of its layer and your
//! own state.
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! # fn main() -> dp_engine::Result<()> {
//! use dp_engine::Max;
//!
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//! let run = Run::layered(&shifts);
//! let table = run.table(&Max)?;
//!
//! // On day 2, after one shift in a row.
//! assert_eq!(table.value(&(2, 1))?.unwrap().get()?, Some(7));
//! assert_eq!(table.best_move(&(2, 1))?, Some(Work(2)));
//! assert_eq!(table.solution_from(&(2, 0))?, Some(vec![Work(2), Work(3)]));
//!
//! // Every reachable state with its value, layer by layer.
//! assert_eq!(table.states().count(), 1 + 2 + 3 + 3 + 3);
//!
//! // A forward value is that of the paths from the start: here, two shifts.
//! assert_eq!(table.forward(&(2, 2))?.unwrap().get()?, Some(5 + 6));
//! # Ok(()) }
//! ```
//!
//! The memory limit holds: layers that do not fit are recomputed from checkpoints as you read them,
//! which is quickest from early layers to late. On the command line, `table` prints the states,
//! their values and their best moves as CSV.
//!
//! # The solutions through each move
//!
//! [`Run::through`] gives, for each label, the merge of all solutions that use it. It takes one pass
//! each way for all labels together, in any algebra whose `join` commutes:
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! # fn main() -> dp_engine::Result<()> {
//! use dp_engine::{Count, Max};
//!
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//! let run = Run::layered(&shifts);
//!
//! // The best pay if day 1 must be worked.
//! let best = run.through(&Max)?.into_value();
//! let (_, pay) = best.iter().find(|(label, _)| *label == Work(1)).unwrap();
//! assert_eq!(pay.get()?, Some(5 + 6 + 3));
//!
//! // The rotas that work on day 0.
//! let counts = run.through(&Count)?.into_value();
//! assert_eq!((&counts[0].0, counts[0].1.to_u128()), (&Work(0), Some(6)));
//! # Ok(()) }
//! ```
//!
//! A solution is taken once for each time that it uses the label. [`Run::marginals`] is the same
//! pass over probabilities, and [a gradient](super::_18_gradients) gives them by weight instead of by label.
//!
//! Next: [pruning](super::_10_pruning).

use crate::*;
