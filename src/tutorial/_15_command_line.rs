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
//! `template/` in the repository is such a crate, ready to copy. [`Cli`](cli::Cli) has a method for each shape: `layered`,
//! `interval`, `lattice`, and `game`, which also adds a control problem. `tabulate` or `memo` adds a `Transition`. With the
//! `work-dir` feature, `partitioned` adds a layered problem that also takes `--work-dir`, if serde can store its states.
//!
//! `read` is called for one instance after another until the input ends. If a file holds only one, finish with
//! [`Input::end`](cli::Input::end), so that anything after it is an error.
//!
//! The program also has `sample`, `marginals`, `logsum`, `table`, `check`, `compare` and `trace`, which `docs/cli.md` describes.
//! The other items of [`Plugin`](cli::Plugin) are optional. These are the main ones:
//!
//! | Item | Gives |
//! |---|---|
//! | `generate` | random instances |
//! | `label`, `show`, `state_name` | solutions and states in the problem's own terms |
//! | `AXES`, `element`, `trace_note` | the words of a trace |
//! | `FLAGS` | flags of its own, which every command takes |
//! | `TEMPERATURE` | the default of samples and marginals, which is 1 for logarithms of probabilities |
//!
//! # One against many
//!
//! A plugin that sets `READ_QUERY` takes its pair as two files, and its `solve` takes `--query FILE` and `--best K`. It is a
//! function that reads the query, and returns a closure that reads each record of the database, and pairs it with the query:
//!
//! ```
//! # use dp_engine::{Goal, Node, Problem};
//! use dp_engine::cli::{Input, InputError, Plugin, QueryReader, Record, RecordReader};
//!
//! struct Words(String, String);
//! # impl Problem for Words { type State = Node; type Move = usize; type Weight = i64; const GOAL: Goal = Goal::Min; }
//!
//! impl Plugin for Words {
//!     const NAME: &'static str = "words";
//!
//!     const READ_QUERY: Option<QueryReader<Self>> = Some(|input| {
//!         let query = input.word("a word")?.to_owned();
//!         Ok(RecordReader::new(move |input| {
//!             let word = input.word("a word")?.to_owned();
//!             Ok(Record { name: Some(word.clone()), instance: Self(word, query.clone()) })
//!         }))
//!     });
//!
//!     fn read(input: &mut Input) -> Result<Self, InputError> {
//!         Ok(Self(input.word("a word")?.into(), input.word("a second word")?.into()))
//!     }
//! }
//!
//! let mut records = Words::READ_QUERY.unwrap()(&mut Input::new("kitten")).unwrap();
//! let Words(first, second) = records.read(&mut Input::new("sitting mitten")).unwrap().instance;
//! assert_eq!([first, second], ["sitting", "kitten"]);
//! ```
//!
//! Under `--best`, the engine abandons a record once the least weights of the steps prove that it is not
//! among the best. It knows those of constants, of `along` and of tables. For others, such as the
//! squares of time warping, state a [`step_bound`](Lattice::step_bound).
//!
//! Next: [your own algebra](super::_16_your_algebra).

use crate::*;
