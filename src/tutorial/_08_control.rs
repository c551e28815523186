//! Control: decisions and chance in turns, on a grid, with a discount.
//!
//! A [game](super::_07_games) states its moves one at a time. Where the states are a range or a [`Grid`], a
//! [`control`] problem states each turn for all of them at once, as a [layer](super::_04_layers) does. It is
//! quicker, it can discount its rewards and go on for ever, and its policy comes as arrays.
//!
//! A *stage*, such as a day, is a few turns in the order of play:
//!
//! | Turn | Who moves | How |
//! |---|---|---|
//! | [`choose`](Turns::choose) | the player | numbered [`Actions`]: blocks, varying rewards, lists of shifts and windows |
//! | [`oppose`](Turns::oppose) | an opponent | the same |
//! | [`chance`](Turns::chance) | chance | a matrix of probabilities along one axis |
//! | [`draw`](Turns::draw) | chance, and then the player, who has seen the outcome | actions for each outcome |
//!
//! A shop holds up to four units. Each morning it may order, for 3 and then 1 a unit. Each day one customer
//! comes with a chance of 0.6, and pays 5 if there is a unit. A unit costs 0.1 to keep overnight.
//!
//! `control` takes the space and the start. A state of that space is a *cell*, which is here the stock. The
//! [`window`](Actions::window) raises the stock to any level in a range. Its reward has one part for the level that is
//! left, and one for the level that is reached. `actions(stage, turn)` gives the best action of each cell.
//!
//! ```
//! use dp_engine::{Block, Position, Turns, control};
//!
//! let day = |_, turns: &mut Turns<usize>| {
//!     // Action 0 orders nothing. Any other is the level that the stock is raised to.
//!     turns.choose(|actions| {
//!         actions.block(0, Block::all(), 0.0);
//!         let paid = [0.0, -1.0, -2.0, -3.0, -4.0];
//!         actions.window(Block::all(), 0, |held| held + 1..5, |held| held as f64 - 3.0, &paid);
//!     });
//!     turns.draw(&[0.4, 0.6], |customers, actions| {
//!         let sold = 5.0 * customers as f64;
//!         let takings = |held: usize| (held - customers..).map(move |left| sold - 0.1 * left as f64);
//!         actions.varying(0, Block::all().down(0, customers), takings);
//!         actions.block(0, Block::all().on(0, ..customers), 0.0);
//!     });
//! };
//!
//! let week = control(0..5, 0).horizon(7).maximize(day);
//! let policy = week.policy()?;
//! assert_eq!(policy.actions(0, 0)?, [4, 0, 0, 0, 0]); // on the first day, fill an empty shop
//! assert_eq!(policy.actions(6, 0)?, [0; 5]); // on the last, no order pays
//! assert_eq!(policy.values(0)?[0], *week.solve()?.value());
//! assert_eq!(policy.best_move(&Position::new(0, 0)), Some(4));
//! week.run().check()?;
//!
//! // For ever, a reward that comes a day later is worth 0.999 as much.
//! let shop = control(0..5, 0).discount(0.999).maximize(day);
//! assert_eq!(shop.policy()?.actions(0, 0)?, [4, 0, 0, 0, 0]);
//! # Ok::<(), dp_engine::Error>(())
//! ```
//!
//! A window numbers its actions by the coordinates that they reach, so the other actions need other numbers. No order
//! reaches level 0, so here 0 can mean ordering nothing. Numbers from the length of the axis up are always free.
//!
//! The discount applies once after the last turn of each stage. With a horizon,
//! [`ending_with`](closure::ControlFrame::ending_with) gives a reward for the last cell, which is discounted too.
//! An infinitely bad one forbids that end.
//!
//! # The policy
//!
//! Every control problem is a [`Game`], whose states are [`Position`]s. So it has the same [`Policy`], the same
//! `check`, and on a command line the same commands. [`Policy::values`] and [`Policy::actions`] add whole
//! arrays, in the order of the cells. A sparse backend searches only the positions that the start reaches, and
//! so has no arrays, unless there is no horizon.
//!
//! # For ever
//!
//! Without a horizon, stage 0 repeats, and the discount must be under 1. The run then iterates until it has
//! proved that no value is wrong by more than the [tolerance](Control::tolerance) times the largest value. It stops as
//! soon as all values change by nearly the same amount, and it extrapolates from their changes. That usually takes far
//! fewer sweeps than plain value iteration, unless the play never forgets its start, as in a long cycle.
//!
//! # Errors
//!
//! Probabilities that do not add up to 1, a cell without an action and a move that leaves the space are errors,
//! which name the cell, the turn and the stage. An array tests every cell, and a search only those that it reaches.
//! Give a cell where the play is over a block that [stops](Block::stop). Use [`Block::shift`] for a move that
//! applies only where it fits.
//!
//! `examples/battery.rs` trades at a price that follows a Markov chain.
//!
//! Next: [gradients](super::_09_gradients).

use crate::*;
