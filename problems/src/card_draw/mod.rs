//! The card game when each card is seen only as it is drawn: the expected money under the best policy.

mod format;

use dp_engine::{Control, Goal, Grid, Position, Problem, Space, Turns};

use crate::card_game::{Card, OVER, all_over, placings};

/// The action of a player whose slots are all over 21. The others are the slots, from 0.
const STOP: usize = 3;

/// A game of so many cards, each of `A 2 3 4 5 6 7 8 9 T J Q K F` with equal chance.
///
/// A stage is a card, and a cell the totals of the three slots. An outcome is the card's points less
/// one, or 10 for the joker. An action is a slot, or 3 once no slot takes a card.
#[derive(Clone, Copy, Debug)]
pub struct CardDraw {
    cards: usize,
}

impl CardDraw {
    /// The game of so many `cards`.
    pub fn new(cards: usize) -> Self {
        Self { cards }
    }
}

impl Problem for CardDraw {
    type State = Position<[usize; 3]>;
    type Move = usize;
    type Weight = f64;
    const GOAL: Goal = Goal::Max;
}

impl Control for CardDraw {
    type Cell = [usize; 3];

    fn horizon(&self) -> Option<usize> {
        Some(self.cards)
    }

    fn cells(&self) -> impl Space<[usize; 3]> {
        Grid::new([OVER + 1; 3])
    }

    fn first_cell(&self) -> [usize; 3] {
        [0; 3]
    }

    fn stage(&self, _: usize, turns: &mut Turns<[usize; 3]>) {
        let chances = [1, 1, 1, 1, 1, 1, 1, 1, 1, 4, 1].map(|names| f64::from(names) / 14.0);
        turns.draw(&chances, |outcome, actions| {
            for slot in 0..3 {
                placings(card(outcome), slot, |block, pay| actions.block(slot, block, pay.into()));
            }
            actions.block(STOP, all_over().stop(), 0.0);
        });
    }
}

fn card(outcome: usize) -> Card {
    if outcome == 10 { Card::Joker } else { Card::Points(outcome as u8 + 1) }
}
