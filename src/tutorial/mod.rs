//! The tutorial, in the order in which its chapters are needed. Their code is tested.
//!
//! | Part | Chapters |
//! |---|---|
//! | Start here | [a first closure](_01_first_closure), [the questions](_02_questions), [which form fits](_03_forms) |
//! | The shapes | [layers](_04_layers), [two sequences](_05_sequences), [spans](_06_spans), [games](_07_games), [control](_08_control), and [gradients](_09_gradients) on them |
//! | Making it fast | [speed](_10_speed), [declared structure](_11_structure), and [testing](_12_testing) what is declared |
//! | Parts of your own | [plugins](_13_plugins), [pruning](_14_pruning), a command line (with the `cli` feature), [an algebra](_16_your_algebra), [a backend](_17_your_backend) |
//!
//! The first three chapters and the one for your shape are enough for most recurrences. `docs/abstraction.md`
//! explains the model behind them, and `examples/` holds whole programs. These modules are documentation only.

// Each chapter imports the crate for its links alone.
#![allow(unused_imports)]

pub mod _01_first_closure;
pub mod _02_questions;
pub mod _03_forms;
pub mod _04_layers;
pub mod _05_sequences;
pub mod _06_spans;
pub mod _07_games;
pub mod _08_control;
pub mod _09_gradients;
pub mod _10_speed;
pub mod _11_structure;
pub mod _12_testing;
pub mod _13_plugins;
pub mod _14_pruning;
#[cfg(feature = "cli")]
pub mod _15_command_line;
pub mod _16_your_algebra;
pub mod _17_your_backend;
