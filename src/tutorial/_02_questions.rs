//! The questions: counts, probabilities, the k best, samples and the whole table.
//!
//! # Counting and summing
//!
//! `count` takes the place of `maximize`, and every weight is then `()`. With `sum`, the weights multiply along
//! a solution, and the solutions add up.
//!
//! ```
//! use dp_engine::*;
//!
//! // The ways to climb 100 stairs, one or two at a time.
//! let climbs = recurrence(100).count(|&left: &u32, moves| {
//!     if left == 0 { moves.end(()) }
//!     (1..=left.min(2)).for_each(|stride| moves.to(left - stride, ()));
//! });
//! assert_eq!(climbs.exactly()?.to_string(), "573147844013817084101");
//! assert_eq!(climbs.modulo(1000)?, 101);
//!
//! // The chance that the running total of a die is ever 2.
//! let hits = recurrence(2).sum(|&left: &u32, moves| {
//!     if left == 0 { moves.end(1.0) }
//!     (1..=left.min(6)).for_each(|face| moves.to(left - face, 1.0 / 6.0));
//! });
//! assert!((hits.total()? - 7.0_f64 / 36.0).abs() < 1e-12);
//! # Ok::<(), Error>(())
//! ```
//!
//! A count counts paths of moves, so **each solution must have exactly one path**. If order does not matter in
//! your problem, fix one. Decide about one kind of thing after another, or let the next group hold the first
//! thing that is left. To ask only whether there is a solution, call `solve` on a count: its value is `None`
//! if there is none.
//!
//! A weight of the wrong type does not compile:
//!
//! ```compile_fail,E0308
//! dp_engine::recurrence(3).count(|&n, moves| moves.to(n - 1, 26));
//! ```
//!
//! # Other algebras
//!
//! [`run`](closure::Model::run) gives a [`Run`], which answers every other question. It also takes limits and a
//! *backend*, which is where the values are stored: in an array, which is *dense* storage, or in a hash table. By
//! default the engine chooses.
//!
//! [`Run::value`] takes an *algebra*, which says how values combine:
//!
//! ```
//! use dp_engine::*;
//! # let money = [2, 7, 9, 3, 1];
//! # let thief = recurrence(0).over(0..7).maximize(|&house, moves| {
//! #     if house >= 5 { return moves.end(0) }
//! #     moves.to(house + 1, 0);
//! #     moves.to(house + 2, money[house]);
//! # });
//!
//! // The thief of the first chapter.
//! let run = thief.run().memory_limit(1 << 20);
//! assert_eq!(run.value(&Count)?.value().to_u128(), Some(13));
//! assert_eq!(run.value(&Min)?.value().get()?, Some(0));
//!
//! let (best, ways) = run.value(&Lexicographic::new(Max, Count))?.into_value();
//! assert_eq!((best.get()?, ways.to_u128()), (Some(12), Some(1)));
//! # Ok::<(), Error>(())
//! ```
//!
//! A value of `Max` or `Min` is an exact sum. Its `get` gives `None` if there is no solution, and an error if the
//! sum does not fit the type of the weights.
//!
//! | Algebra | Gives |
//! |---|---|
//! | [`Max`], [`Min`] | the greatest or the least sum of weights |
//! | [`Any`] | whether there is a solution |
//! | [`Count`], [`Modulo`] | the number of solutions, exactly or as a residue |
//! | [`LogSum`] | the logarithm of the sum of exp(value), which is a likelihood if the weights are logarithms |
//! | [`SumProduct`], [`Modulo::weighted`] | the sum of the products of a `sum`, as a float that cannot underflow or as a residue |
//! | `(A, B)` | both answers |
//! | [`Lexicographic`] | the second answer, over the solutions that are best for the first |
//!
//! # Solutions
//!
//! ```
//! use dp_engine::*;
//! # let money = [2, 7, 9, 3, 1];
//! # let thief = recurrence(0).over(0..7).maximize(|&house, moves| {
//! #     if house >= 5 { return moves.end(0) }
//! #     moves.to(house + 1, 0);
//! #     moves.to(house + 2, money[house]);
//! # });
//!
//! let run = thief.run();
//!
//! // Every solution, best first, made on demand.
//! let values = run.top()?.take(3).map(|solution| Ok(solution?.value()));
//! assert_eq!(values.collect::<Result<Vec<_>>>()?, [2 + 9 + 1, 2 + 9, 7 + 3]);
//!
//! // Random solutions, repeatable by their seed.
//! for solution in run.samples(Distribution::Uniform, 42)?.take(10) {
//!     assert!(solution?.value() <= 12);
//! }
//!
//! // The probability of visiting each state, which is its `label` here.
//! // Eight of the 13 solutions pass the first house by.
//! let marginals = run.marginals(Distribution::Uniform)?.into_value();
//! let second = marginals.iter().find(|marginal| *marginal.label() == 1).unwrap();
//! assert!((second.probability() - 8.0 / 13.0).abs() < 1e-9);
//!
//! // For each state, the best solution that visits it.
//! let through = run.through(&Max)?.into_value();
//! let (_, best) = through.iter().find(|(house, _)| *house == 1).unwrap();
//! assert_eq!(best.get()?, Some(7 + 3));
//! # Ok::<(), Error>(())
//! ```
//!
//! Ties go to the move that was stated first. With float weights, sums round in an order that depends on the
//! backend, and so may a tie. [`Distribution::Boltzmann`] favours good solutions: the lower its temperature, the
//! more.
//!
//! # The table
//!
//! [`Run::table`] keeps the value of every reachable state. A value means "from here to the end".
//!
//! ```
//! use dp_engine::*;
//! # let money = [2, 7, 9, 3, 1];
//! # let thief = recurrence(0).over(0..7).maximize(|&house, moves| {
//! #     if house >= 5 { return moves.end(0) }
//! #     moves.to(house + 1, 0);
//! #     moves.to(house + 2, money[house]);
//! # });
//!
//! let table = thief.run().table(&Max)?;
//! assert_eq!(table.value(&2)?.unwrap().get()?, Some(9 + 1));
//! assert_eq!(table.best_move(&2)?, Some(4)); // the state that it leads to
//! assert_eq!(table.states().count(), 7);
//! # Ok::<(), Error>(())
//! ```
//!
//! Each question is a run of its own. A value alone keeps as little of the table as it can. The other
//! questions need all of it. If the table of [layers](super::_04_layers) or of [two sequences](super::_05_sequences) does
//! not fit [`Run::memory_limit`], the engine keeps some parts as checkpoints, and recomputes the rest. So read such a
//! table from its early states to its late ones.
//!
//! Next: [which form fits](super::_03_forms).

use crate::*;
