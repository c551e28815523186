//! An instance for each FASTA record, or for each line of bare letters; dot-brackets out.

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin};
use dp_engine::{Random, Solution, Span};

use super::{Pair, Part, RnaFold};
use crate::fasta;

impl Plugin for RnaFold {
    const NAME: &'static str = "rna-fold";
    const ABOUT: &'static str = "The most nested base pairs in an RNA sequence (Nussinov)";
    const AXES: &'static [&'static str] = &["base"];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let mut bases = Vec::new();
        if fasta::peek(input).is_some_and(|line| !line.starts_with('>') && !is_structure(line)) {
            fasta::read_line(input, fasta::ANY, &mut bases, &mut None)?;
            if bases.iter().filter(|base| b"ACGUTN".contains(base)).count() * 2 <= bases.len() {
                let error =
                    input.expected("a sequence, most of whose letters are bases", input.last());
                return Err(error.because("a name or a title needs a `>` before it"));
            }
        } else {
            bases = fasta::read(input, "a FASTA record", fasta::ANY, is_structure)?.letters;
        }
        while fasta::peek(input).is_some_and(is_structure) {
            input.text();
        }
        Ok(Self::new(&bases))
    }

    fn state_name(&self, &Span { start, end, kind }: &Self::State) -> String {
        let closed = if kind == Part::Closed { ", closed by a pair" } else { "" };
        if start < end {
            format!("bases {} to {end}{closed}", start + 1)
        } else {
            format!("no bases after {start}{closed}")
        }
    }

    fn element(&self, _: usize, position: usize) -> Option<String> {
        Some(char::from(*self.bases.get(position)?).into())
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        Some(fasta::generate("random", ['A', 'C', 'G', 'U'], size, random))
    }

    fn label(&self, &Pair(first, last): &Pair) -> String {
        let base = |at: usize| format!("{}{}", char::from(self.bases[at]), at + 1);
        format!("pair {} with {}", base(first), base(last))
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        self.dot_brackets(solution.moves())
    }
}

/// Whether a line is in dot-bracket form, perhaps with an energy after it. Dots alone are gaps.
fn is_structure(line: &str) -> bool {
    let marks = line.split_whitespace().next().unwrap_or_default();
    let is_plain = line.bytes().all(|mark| mark == b'.');
    !is_plain && !marks.starts_with('>') && marks.chars().all(|mark| "().[]{}<>".contains(mark))
}

impl RnaFold {
    fn dot_brackets(&self, pairs: &[Pair]) -> String {
        let mut marks = vec!['.'; self.bases.len()];
        for &Pair(first, last) in pairs {
            (marks[first], marks[last]) = ('(', ')');
        }
        self.bases.iter().copied().map(char::from).chain(['\n']).chain(marks).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::read;

    #[test]
    fn shows_the_first_record_over_its_pairs() {
        let rna = read::<RnaFold>(">one\nggaa\natc\n>two\nAAAA").unwrap();
        assert_eq!(rna.dot_brackets(&[Pair(0, 6), Pair(1, 5)]), "GGAAAUC\n((...))");
        assert_eq!(rna.label(&Pair(1, 5)), "pair G2 with U6");
    }
}
