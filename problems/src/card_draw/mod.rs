//! The card game when each card is seen only as it is drawn: the expected money under the best policy.

mod format;

use dp_engine::{Game, Goal, Grid, Problem, Space, Turn};

use crate::card_game::{Card, OVER, place};

/// No card is in the hand. Otherwise the hand holds the card's points, or [`JOKER`].
const EMPTY: usize = 0;
const JOKER: usize = 11;

/// A game of so many cards, each of `A 2 3 4 5 6 7 8 9 T J Q K F` with equal chance.
///
/// A state is the number of cards left to place, the card in the hand, and the totals of the three
/// slots. The hand is 0 before the draw, then the card's points, or 11 for the joker. A move is a slot.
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
    type State = [usize; 5];
    type Move = usize;
    type Weight = f64;
    const GOAL: Goal = Goal::Max;
}

impl Game for CardDraw {
    fn start(&self) -> [usize; 5] {
        [self.cards, EMPTY, 0, 0, 0]
    }

    fn space(&self) -> Option<impl Space<[usize; 5]>> {
        Some(Grid::new([self.cards.saturating_add(1), JOKER + 1, OVER + 1, OVER + 1, OVER + 1]))
    }

    #[inline]
    fn turn(&self, &[left, hand, a, b, c]: &[usize; 5], turn: &mut impl Turn<Self>) {
        if left > 0 && hand == EMPTY {
            for drawn in 1..JOKER + 1 {
                let names = if drawn == 10 { 4.0 } else { 1.0 };
                turn.chance(names / 14.0, 0.0, [left, drawn, a, b, c]);
            }
        } else if left > 0 {
            for slot in 0..3 {
                let mut totals = [a, b, c];
                if let Some((total, pay)) = place(card(hand), slot, totals[slot]) {
                    totals[slot] = total;
                    let [a, b, c] = totals;
                    turn.choose(slot, pay.into(), [left - 1, EMPTY, a, b, c]);
                }
            }
        }
    }
}

#[inline]
fn card(hand: usize) -> Card {
    if hand == JOKER { Card::Joker } else { Card::Points(hand as u8) }
}
