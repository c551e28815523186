//! The judge's format: games one after another, each a count and its cards, until a count of 0.

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin, joined};
use dp_engine::{Random, Solution};

use super::{Card, CardGame, Play};

const COUNT: &str = "the number of cards";

impl Plugin for CardGame {
    const NAME: &'static str = "card-game";
    const ABOUT: &'static str = "Place cards on three slots for the most money (ZOJ 2852)";
    const AXES: &'static [&'static str] = &["card", "slot 1", "slot 2", "slot 3"];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        input.allow_comments();
        let count: usize = input.number(COUNT, 1..)?;
        let (mut cards, has_own_line) = (Vec::new(), !line_goes_on(input));
        while cards.len() < count {
            let nth = cards.len() + 1;
            let what = format_args!("card {nth} of {count} (A, 2 to 10, T, J, Q, K or F)");
            // The tokeniser leaves `2,3` whole if it may be a fraction, which no card is.
            for name in input.word(what)?.split(',').filter(|name| !name.is_empty()) {
                if cards.len() == count {
                    return Err(input.expected(format_args!("no more than {count} cards"), name));
                }
                cards.push(card(name).ok_or_else(|| input.expected(what, name))?);
            }
        }
        // Another game may follow on the line, if its count cannot be taken for a card.
        if let Some(word) = input.peek().filter(|&word| word != "0" && line_goes_on(input))
            && (has_own_line || word.split(',').next().and_then(card).is_some())
        {
            let error = input.expected(format_args!("no more than {count} cards"), word);
            return Err(
                error.because("the count is too low, or another game needs a line of its own")
            );
        }
        Ok(Self { cards })
    }

    fn state_name(&self, totals: &[usize; 3]) -> String {
        format!("slots {}", super::describe(totals))
    }

    fn element(&self, axis: usize, card: usize) -> Option<String> {
        self.cards.get(card).filter(|_| axis == 0).map(|&card| name(card))
    }

    fn at_end(input: &mut Input) -> Result<bool, InputError> {
        if input.allow_comments().is_empty() {
            return Ok(true);
        }
        if input.clone().number::<usize>(COUNT, ..)? > 0 {
            return Ok(false);
        }
        input.word(COUNT)?;
        if !input.is_empty() {
            input.text();
            input.warn("the text after the count of 0 is ignored");
            while input.text().is_some() {}
        }
        Ok(true)
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        let names = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "T", "J", "Q", "K", "F"];
        let cards: Vec<_> = (0..size).map(|_| random.pick(&names)).collect();
        Some(format!("{size}\n{}\n", cards.join(" ")))
    }

    fn label(&self, play: &Play) -> String {
        format!(
            "card {} ({}) on slot {}",
            play.card + 1,
            name(self.cards[play.card]),
            play.slot + 1
        )
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        self.table(solution.moves())
    }
}

impl CardGame {
    /// A row for each play, with the totals of the slots after it.
    fn table(&self, plays: &[Play]) -> impl Display {
        let row = |(totals, money): &mut ([u8; 3], i64), &Play { card, slot }: &Play| {
            let total = match self.cards[card] {
                Card::Points(points) => totals[slot] + points,
                Card::Joker => 21,
            };
            let (total, pay) = (if total == 21 { 0 } else { total }, super::pay(slot, total == 21));
            totals[slot] = total;
            *money += i64::from(pay);
            let (nth, name, slot) = (card + 1, name(self.cards[card]), slot + 1);
            let totals = totals.map(|total| format!("{total:2}")).join(" ");
            Some(format!("{nth:4}  {name:>4}  {slot:4}  {totals}  {pay:4}  {money:7}"))
        };
        let head = || std::iter::once("play  card  slot    totals   pay    money".into());
        joined(move || head().chain(plays.iter().scan(([0; 3], 0), row)), "\n")
    }
}

fn line_goes_on(input: &Input) -> bool {
    input.rest().trim_start_matches([' ', '\t', ',']).starts_with(char::is_alphanumeric)
}

fn card(name: &str) -> Option<Card> {
    let letter = match name.as_bytes() {
        b"10" => b'T',
        [letter] => letter.to_ascii_uppercase(),
        _ => return None,
    };
    match letter {
        b'A' => Some(Card::Points(1)),
        b'2'..=b'9' => Some(Card::Points(letter - b'0')),
        b'T' | b'J' | b'Q' | b'K' => Some(Card::Points(10)),
        b'F' => Some(Card::Joker),
        _ => None,
    }
}

pub(crate) fn name(card: Card) -> String {
    match card {
        Card::Points(1) => "A".into(),
        Card::Points(points) => points.to_string(),
        Card::Joker => "F".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    #[test]
    fn reads_cards_as_people_write_them() {
        let cards = [Card::Points(10), Card::Points(2), Card::Points(1), Card::Joker];
        for text in ["4\nK 2 A F", "4\n10, 2, a, f", "4 10,2,a,f", "4,t,2,A,F"] {
            assert_eq!(read::<CardGame>(text).unwrap().cards, cards, "{text}");
        }
    }

    #[test]
    fn a_count_of_zero_ends_the_input() {
        let mut input = Input::new("1 A\n0\n1 A");
        assert!(!CardGame::at_end(&mut input).unwrap());
        CardGame::read(&mut input).unwrap();
        assert!(CardGame::at_end(&mut input).unwrap() && input.is_empty());
    }

    #[test]
    fn refuses_bad_games() {
        assert_refused::<CardGame>("3\nA X 2", "line 2: expected card 2 of 3");
        assert_refused::<CardGame>("5\nA 2\n", "card 3 of 5");
        assert_refused::<CardGame>("3\nK 5 A 2 Q F", "line 2: expected no more than 3 cards");
        assert_refused::<CardGame>("3 K 5 A 2 Q F", "the count is too low");
        assert_refused::<CardGame>("1 2,3", "no more than 1");
        assert_refused::<CardGame>("99999999999999999999\nA", "99999999999999999999");
    }

    #[test]
    fn the_table_shows_totals_and_pay() {
        let plays = [0, 1].map(|card| Play { card, slot: 2 });
        let table = read::<CardGame>("2 K F").unwrap().table(&plays).to_string();
        let rows = [
            "   1    10     3   0  0 10    50       50",
            "   2     F     3   0  0  0   350      400",
        ];
        assert!(table.lines().skip(1).eq(rows), "{table}");
    }
}
