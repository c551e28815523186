//! "Deck of Cards" (ZOJ 2852): place cards on three slots for the most money.

mod format;

pub(crate) use format::name;

use dp_engine::{Block, Goal, Grid, Layered, Problem, Space, Steps};

/// A slot is emptied at exactly 21, so that total is free to stand for "over 21".
pub(crate) const OVER: usize = 21;

/// A playing card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Card {
    /// A card worth from 1 to 10 points.
    Points(u8),
    /// Makes its slot exactly 21.
    Joker,
}

/// One card put on one slot, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Play {
    /// The card's place in the deck.
    pub card: usize,
    /// The slot.
    pub slot: usize,
}

/// A deck, in the order of play. A layer is a card, and a state the totals of the slots.
#[derive(Clone, Debug)]
pub struct CardGame {
    cards: Vec<Card>,
}

impl CardGame {
    /// The game with this deck; `None` if a card is not worth from 1 to 10 points.
    pub fn new(cards: Vec<Card>) -> Option<Self> {
        let valid = |card: &Card| matches!(card, Card::Points(1..=10) | Card::Joker);
        cards.iter().all(valid).then_some(Self { cards })
    }
}

impl Problem for CardGame {
    type State = [usize; 3];
    type Move = Play;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for CardGame {
    fn layers(&self) -> usize {
        self.cards.len()
    }

    fn start(&self) -> [usize; 3] {
        [0; 3]
    }

    fn space(&self, _: usize) -> Option<impl Space<[usize; 3]>> {
        Some(Grid::new([OVER + 1; 3]))
    }

    fn steps(&self, card: usize, steps: &mut impl Steps<Self>) {
        for slot in 0..3 {
            let play = |_| Play { card, slot };
            placings(self.cards[card], slot, |block, pay| steps.block(block, pay.into(), play));
        }
        steps.block(all_over().stop(), 0, |_| None);
    }
}

/// Gives `add` the ways to put `card` on `slot`, each with its pay. A slot that is over takes no card.
#[inline]
pub(crate) fn placings(card: Card, slot: usize, mut add: impl FnMut(Block<[usize; 3]>, u32)) {
    let (placed, emptied) = (pay(slot, false), pay(slot, true));
    let totals = |range| Block::all().on(slot, range);
    match card {
        Card::Joker => add(totals(0..OVER).set(slot, 0), emptied),
        Card::Points(points) => {
            let (points, exact) = (points.into(), 21 - usize::from(points));
            add(totals(0..exact).up(slot, points), placed);
            add(totals(exact..exact + 1).set(slot, 0), emptied);
            add(totals(exact + 1..OVER).set(slot, OVER), placed);
        }
    }
}

/// What a card on `slot` pays, and more if it `empties` the slot.
#[inline]
fn pay(slot: usize, empties: bool) -> u32 {
    50 + if empties { 100 * (slot as u32 + 1) } else { 0 }
}

/// The totals at which no slot takes a card.
#[inline]
pub(crate) fn all_over() -> Block<[usize; 3]> {
    Block::all().on(0, OVER..).on(1, OVER..).on(2, OVER..)
}

/// The totals of the slots, in words.
pub(crate) fn describe(totals: &[usize; 3]) -> String {
    totals.map(|total| if total == OVER { "over".into() } else { total.to_string() }).join(" ")
}
