//! The number of cards, an instance a line.

use dp_engine::cli::{Input, InputError, Plugin};
use dp_engine::{Position, Random};

use super::{CardDraw, STOP, card};
use crate::card_game::{describe, name};

/// The engine visits no more stages than this, and a stage is a card.
const MOST_CARDS: usize = 1_000_000_000;

impl Plugin for CardDraw {
    const NAME: &'static str = "card-draw";
    const ABOUT: &'static str = "The card game with unseen cards: the best expected money";

    fn read(input: &mut Input) -> Result<Self, InputError> {
        input.allow_comments().line(|line| match line.number("the number of cards", ..)? {
            cards @ ..=MOST_CARDS => Ok(Self::new(cards)),
            cards => {
                Err(line.limit(format_args!("{cards} cards are past the limit of {MOST_CARDS}")))
            }
        })
    }

    fn at_end(input: &mut Input) -> Result<bool, InputError> {
        Ok(input.allow_comments().is_empty())
    }

    fn generate(size: usize, _: &mut Random) -> Option<String> {
        Some(format!("{size}\n"))
    }

    fn state_name(&self, position: &Position<[usize; 3]>) -> String {
        let holding = position.outcome.map(|seen| format!(", holding {}", name(card(seen))));
        let left = self.cards - position.stage;
        format!("slots {}, {left} left{}", describe(&position.cell), holding.unwrap_or_default())
    }

    fn label(&self, &action: &usize) -> String {
        if action == STOP { String::new() } else { format!("slot {}", action + 1) }
    }
}

#[cfg(test)]
mod tests {
    use dp_engine::Run;

    use super::*;
    use crate::card_game::{Card, OVER};
    use crate::testing::{assert_refused, read};

    /// The total of a slot after `card`, and the pay. `None` if the slot is over 21, and takes no card.
    fn place(card: Card, slot: usize, total: usize) -> Option<(usize, u32)> {
        let sum = match card {
            Card::Points(points) => total + usize::from(points),
            Card::Joker => 21,
        };
        let pay = 50 + if sum == 21 { 100 * (slot as u32 + 1) } else { 0 };
        (total < OVER).then_some((if sum == 21 { 0 } else { sum.min(OVER) }, pay))
    }

    /// The expectation over every card in turn, with no table.
    fn expected(left: usize, totals: [usize; 3]) -> f64 {
        let deck = (1..=13).map(|rank| Card::Points(rank.min(10))).chain([Card::Joker]);
        let best = |card| {
            let plays = (0..3).filter_map(|slot| {
                let (mut totals, (total, pay)) = (totals, place(card, slot, totals[slot])?);
                totals[slot] = total;
                Some(f64::from(pay) + expected(left - 1, totals))
            });
            plays.fold(0.0, f64::max)
        };
        if left == 0 { 0.0 } else { deck.map(best).sum::<f64>() / 14.0 }
    }

    #[test]
    fn agrees_with_enumeration_and_the_known_values() {
        let value = |cards| Run::game(&CardDraw::new(cards)).solve().unwrap().into_value();
        for cards in 0..=4 {
            assert!((value(cards) - expected(cards, [0; 3])).abs() < 1e-9, "{cards}");
        }
        assert!((value(1) - 1000.0 / 14.0).abs() < 1e-9);
        assert!((value(11) - 1043.748363).abs() < 1e-6);
        Run::game(&read::<CardDraw>("2").unwrap()).check().unwrap();
    }

    #[test]
    fn refuses_what_is_no_count() {
        assert_refused::<CardDraw>("-1", "the number of cards");
        assert_refused::<CardDraw>("3 A 2 K", "line 1");
    }
}
