//! Breaks a paragraph into lines with the least raggedness: the sum, over all lines but the last, of
//! the square of the room that is left. That is convex in a line's length, so the jumps are Monge.

use dp_engine::{Block, Error, Goal, Jumps, Layered, Problem, Run, Space, Steps};

/// What each column past the width costs. It is finite, so a word that fits no line still gets one.
const OVERFLOW: i64 = 1 << 20;

/// A state is the number of words that are set.
struct Paragraph {
    /// The column at which each word would start on one long line, and then the end of that line.
    columns: Vec<i64>,
    width: i64,
}

impl Problem for Paragraph {
    type State = usize;
    type Move = (usize, usize); // the first word of a line, and one past its last
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Paragraph {
    fn layers(&self) -> usize {
        1
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.columns.len())
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        let words = self.columns.len() - 1;
        let room = |start: &i64, end: &i64| self.width - (end - start - 1);
        let raggedness = |start: &i64, end: &i64| match room(start, end) {
            room @ 0.. => room * room,
            room => -room * OVERFLOW,
        };
        // The last line is free if it fits.
        let last = (0..=words).find(|&word| room(&self.columns[word], &self.columns[words]) >= 0);
        steps.block(Block::all().on(0, last.unwrap_or(words)..).stop(), 0, |first| (first, words));
        steps.jumps(Jumps::forward().within().monge(), &self.columns, raggedness, |a, b| (a, b));
    }
}

fn wrap(text: &str, width: i64) -> Result<Vec<String>, Error> {
    let (words, mut columns) = (Vec::from_iter(text.split_whitespace()), vec![0]);
    for word in &words {
        columns.push(columns[columns.len() - 1] + word.chars().count() as i64 + 1);
    }
    let answer = Run::layered(&Paragraph { columns, width }).witness()?;
    let lines = answer.solutions()[0].moves().iter().filter(|(first, end)| first < end);
    Ok(lines.map(|&(first, end)| words[first..end].join(" ")).collect())
}

fn main() -> Result<(), Error> {
    let text = "Filling each line in turn can leave a later one nearly empty. Weighing every way to \
                break the whole paragraph spreads the room evenly, and takes hardly longer.";
    println!("{}", wrap(text, 36)?.join("\n"));
    Ok(())
}

#[test]
fn spreads_the_room_where_filling_each_line_would_not() -> Result<(), Error> {
    assert_eq!(wrap("aaa bb cc ddddd", 6)?, ["aaa", "bb cc", "ddddd"]);
    assert_eq!(wrap("a unbreakable b", 4)?, ["a", "unbreakable", "b"]);
    Run::layered(&Paragraph { columns: vec![0, 4, 7, 10, 16, 18, 27, 29], width: 6 }).check()?;
    main()
}
