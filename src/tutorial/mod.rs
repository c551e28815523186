//! The tutorial: from a first closure to every shape, and your own algebra, backend and command line.
//!
//! The chapters are short and follow one path, and their code is tested. These modules are
//! documentation only. `docs/abstraction.md` explains the model behind them, and `examples/` holds
//! whole programs. [The first](_00_closures) is enough for most recurrences, and the
//! [table of forms](_05_bulk#which-form-fits) says what each costs. The chapters on [two sequences](_15_lattice),
//! [declared structure](_16_structure), [games](_17_games), [gradients](_18_gradients) and
//! [control](_19_control) can be read straight after chapter 7.

// Each chapter imports the crate for its links alone.
#![allow(unused_imports)]

pub mod _00_closures;
pub mod _01_layered;
pub mod _02_algebras;
pub mod _03_solutions;
pub mod _04_space;
pub mod _05_bulk;
pub mod _06_interval;
pub mod _07_memo;
pub mod _08_probabilities;
pub mod _09_table;
pub mod _10_pruning;
pub mod _11_your_algebra;
pub mod _12_your_backend;
pub mod _13_testing;
#[cfg(feature = "cli")]
pub mod _14_command_line;
pub mod _15_lattice;
pub mod _16_structure;
pub mod _17_games;
pub mod _18_gradients;
pub mod _19_control;
