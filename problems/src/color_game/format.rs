//! The judge's format: four counts, the pairs that give each colour, and the row.

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin};
use dp_engine::{Answer, Random, Solution, Span};

use super::{Color, ColorGame, Rule};

const COLORS: [Color; 4] = [Color::Blue, Color::Red, Color::Yellow, Color::White];

impl Plugin for ColorGame {
    const NAME: &'static str = "color-game";
    const ABOUT: &'static str = "The colours that a row of stones can merge into (SGU 273)";
    const AXES: &'static [&'static str] = &["stone"];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        input.allow_comments();
        let counts: Vec<usize> = input.numbers(COLORS.len(), "a number of rules", ..)?;
        let mut rules = Vec::new();
        for (result, count) in COLORS.into_iter().zip(counts) {
            for nth in 1..=count {
                let color = letter(result);
                let what = format_args!("a pair of stones (rule {nth} of {count} for {color})");
                let word = input.word(what)?;
                let [left, right] = stones(input, word)?[..] else {
                    return Err(input.expected(what, word));
                };
                rules.push(Rule { result, left, right });
            }
        }
        let word = input.word("the row of stones")?;
        let row = stones(input, word)?;
        input.end()?;
        Ok(Self::new(rules, row))
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        let mut line = |length| -> String {
            (0..length).map(|_| letter(random.pick(&COLORS))).chain(['\n']).collect()
        };
        let rules: String = (0..16).map(|_| line(2)).collect();
        Some(format!("4 4 4 4\n{rules}{}", line(size)))
    }

    fn answer(&self, answer: &Answer<Self>) -> String {
        let wins = |color: &Color| answer.roots().iter().any(|root| root.kind == *color);
        let winners: String = COLORS.into_iter().filter(wins).map(letter).collect();
        if winners.is_empty() { "Nobody".into() } else { winners }
    }

    fn state_name(&self, &Span { kind, start, end }: &Span<Color>) -> String {
        format!("stones {} to {end} as {}", start + 1, letter(kind))
    }

    fn element(&self, _: usize, position: usize) -> Option<String> {
        Some(letter(*self.row.get(position)?).into())
    }

    fn label(&self, &Span { kind, start, end }: &Span<Color>) -> String {
        match end - start {
            1 => format!("stone {end} is {}", letter(kind)),
            _ => format!("stones {} to {end} become {}", start + 1, letter(kind)),
        }
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        tree(solution.moves())
    }
}

fn letter(color: Color) -> char {
    match color {
        Color::Blue => 'b',
        Color::Red => 'r',
        Color::Yellow => 'y',
        Color::White => 'w',
    }
}

fn stones(input: &Input, word: &str) -> Result<Vec<Color>, InputError> {
    let stone = |(at, c): (usize, char)| {
        let color = COLORS.into_iter().find(|&color| letter(color) == c.to_ascii_lowercase());
        color.ok_or_else(|| input.expected("a stone (b, r, y or w)", &word[at..][..c.len_utf8()]))
    };
    word.char_indices().map(stone).collect()
}

/// Writes spans in pre-order as a term: in `b(r y(w b))`, `w` and `b` became `y`, and so on.
fn tree(spans: &[Span<Color>]) -> String {
    let (mut text, mut open) = (String::new(), Vec::new());
    for span in spans {
        text.push(letter(span.kind));
        if span.end - span.start > 1 {
            text.push('(');
            open.push(span.end);
            continue;
        }
        while open.pop_if(|end| *end == span.end).is_some() {
            text.push(')');
        }
        if !open.is_empty() {
            text.push(' ');
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::Color::{Blue, Red, White, Yellow};
    use super::*;
    use crate::testing::{assert_refused, read};

    #[test]
    fn reads_rules_in_the_order_of_the_colours() {
        let game = read::<ColorGame>("0 2 0 1\nby BY\nwr\nWyb").unwrap();
        let rule = |result, left, right| Rule { result, left, right };
        assert_eq!(game.rules, [rule(Red, Blue, Yellow), rule(White, White, Red)]);
        assert_eq!(game.row, [White, Yellow, Blue]);
    }

    #[test]
    fn refuses_bad_games() {
        assert_refused::<ColorGame>("1 0 0 0\nbg\nb", "line 2: expected a stone");
        assert_refused::<ColorGame>("1 0 0 0\nbbb\nb", "a pair");
        assert_refused::<ColorGame>("1 0 0 0\nbb", "the row");
        assert_refused::<ColorGame>("0 0 0 0\nbb\nbr", "the end of the input");
    }

    #[test]
    fn a_tree_is_a_term() {
        let spans = [(Blue, 0..3), (Red, 0..1), (Yellow, 1..3), (White, 1..2), (Blue, 2..3)];
        assert_eq!(tree(&spans.map(|(color, stones)| Span::new(color, stones))), "b(r y(w b))");
        assert_eq!(tree(&[Span::new(Red, 0..1)]), "r");
    }
}
