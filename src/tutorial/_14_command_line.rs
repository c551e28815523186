//! A command line for your plugin.
//!
//! With the `cli` feature, a name and a reader are all that a plugin needs to get every command.
//! The reader takes words from an [`Input`](cli::Input), whose errors point at their line.
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! use dp_engine::cli::{Cli, Input, InputError, Plugin};
//!
//! impl Plugin for Shifts {
//!     const NAME: &'static str = "shifts";
//!
//!     fn read(input: &mut Input) -> Result<Self, InputError> {
//!         let days = input.number("the number of days", 0..)?;
//!         let limit = input.number("the longest streak", 0..)?;
//!         Ok(Self { limit, pay: input.numbers(days, "a day's pay", 0..)? })
//!     }
//! }
//!
//! /// The body of your `main`.
//! fn program() -> std::process::ExitCode {
//!     Cli::new("rota", "1.0.0").layered::<Shifts>().main()
//! }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let shifts = Shifts::read(&mut Input::new("4 2\n5 6 7 3"))?;
//! assert_eq!(Run::layered(&shifts).solve()?.value(), Some(15));
//! # Ok(()) }
//! ```
//!
//! ```text
//! $ echo 4 2 5 6 7 3 | rota solve shifts --witness
//! 15
//! Work(0), Work(2), Work(3)
//! $ echo 4 2 5 6 7 3 | rota count shifts
//! 13
//! ```
//!
//! [`Cli`](cli::Cli) has a method for each constructor of [`Run`]: `layered`, `interval`, `lattice`,
//! `tabulate`, `memo` and `game`. With the `work-dir` feature, `partitioned` adds a layered problem that also
//! takes `--work-dir`, if serde can store its states.
//!
//! `read` is called for one instance after another until the input ends. If a file holds only one,
//! finish with [`Input::end`](cli::Input::end), so that anything after it is an error.
//!
//! The program also has `sample`, `marginals`, `logsum`, `table`, `check`, `compare` and `trace`,
//! which draws a run as a web page. The other items of [`Plugin`](cli::Plugin) are optional:
//! `generate` makes random instances, `label` and `show` print solutions in the problem's own
//! terms, [`TEMPERATURE`](cli::Plugin::TEMPERATURE) says that the weights are log-probabilities,
//! and [`FLAGS`](cli::Plugin::FLAGS) declares flags of its own, which every command takes. A
//! problem over pairs can also compare [one record with many](super::_15_lattice#one-against-many).
//!
//! `template/` in the repository is such a crate, ready to copy.
//!
//! Next: [two sequences](super::_15_lattice).

use crate::*;
