//! Two FASTA records in; aligned rows, their positions and a CIGAR string out.

use std::fmt::Display;

use dp_engine::cli::{Flag, Input, InputError, Plugin, joined};
use dp_engine::{Node, Random, Solution};

use super::{Align, DELETED, INSERTED, Mode, PAIRED, Scores};
use crate::alignment::{Edit, Sequences};
use crate::fasta::{self, Letters};

impl Plugin for Align {
    const NAME: &'static str = "align";
    const ABOUT: &'static str = "The best alignment of two sequences, with affine gaps";
    const AXES: &'static [&'static str] = &["first sequence", "second sequence"];
    const FLAGS: &'static [Flag] = &[
        Flag::new("mode", "MODE", "global, local or semiglobal [default: global]"),
        Flag::new("match", "SCORE", "What a pair of equal letters scores [default: 2]"),
        Flag::new("mismatch", "LOSS", "What any other pair loses [default: 3]"),
        Flag::new("matrix", "NAME", "Score pairs by blosum62, or by a file in NCBI's layout"),
        Flag::new("open", "LOSS", "What the first gap of a run loses [default: 5]"),
        Flag::new("extend", "LOSS", "What each further gap loses [default: 2]"),
    ];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let mode = input.flag("mode", |value| {
            const WHAT: &str = "global, local or semiglobal";
            match value.word(WHAT)?.to_ascii_lowercase().as_str() {
                "global" => Ok(Mode::Global),
                "local" => Ok(Mode::Local),
                "semiglobal" => Ok(Mode::Semiglobal),
                _ => Err(value.expected(WHAT, value.last())),
            }
        })?;
        let scores = Scores::from_flags(input)?;
        let sequences = Sequences(match &scores.letters {
            None => fasta::read_pair(input, fasta::ANY)?,
            Some(letters) => {
                let allowed = &|letter| letters.contains(&letter);
                fasta::read_pair(input, Letters { allowed, what: "a letter that the matrix has" })?
            }
        });
        Ok(Self { sequences, scores, mode: mode.unwrap_or(Mode::Global) })
    }

    fn is_partial(text: &str) -> bool {
        fasta::is_single(text)
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        Some(fasta::generate_pair(size, random))
    }

    fn decimals(&self) -> u32 {
        self.scores.decimals
    }

    fn state_name(&self, node: &Node) -> String {
        self.sequences.name(node)
            + match node.kind {
                DELETED => ", after a deletion",
                INSERTED => ", after an insertion",
                PAIRED => ", after a pair",
                _ => "",
            }
    }

    fn element(&self, axis: usize, position: usize) -> Option<String> {
        self.sequences.letter(axis, position)
    }

    fn label(&self, &edit: &Edit) -> String {
        self.sequences.label(edit)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        self.rows(solution.moves())
    }
}

impl Align {
    /// Each row has the positions of its first and last letter, counted from 1.
    fn rows(&self, edits: &[Edit]) -> impl Display {
        let skipped = match edits.first() {
            Some(&Edit::Align(i, j)) => [i, j],
            _ => [0, 0],
        };
        let width = (self.sequences.lengths().iter().sum::<usize>() + 1).to_string().len();
        let block = move |used: &mut [usize; 2], [above, marks, below]: [String; 3]| {
            let [above, below] = [(0, above), (1, below)].map(|(axis, row)| {
                let before = used[axis];
                used[axis] += row.bytes().filter(|&mark| mark != b'-').count();
                format!("{:width$} {row} {}", used[axis].min(before + 1), used[axis])
            });
            let marks = format!("{:width$} {marks}", "");
            Some(format!("{above}\n{}\n{below}\n\n", marks.trim_end()))
        };
        let parts = move || {
            let title = if edits.is_empty() { "CIGAR *" } else { "CIGAR " };
            let blocks = self.sequences.blocks(edits).scan(skipped, block);
            blocks.chain([title.into()]).chain(self.sequences.cigar(edits))
        };
        joined(parts, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, flags: &[(&str, &str)]) -> Result<Align, InputError> {
        Align::read(&mut Input::new(text).with_flags(flags))
    }

    #[test]
    fn a_local_alignment_shows_where_it_is() {
        let pair = read(">a\nTTACG\n>b\nAGT", &[("mode", "Local")]).unwrap();
        let edits = [Edit::Align(2, 0), Edit::Delete(3), Edit::Align(4, 1)];
        assert_eq!(pair.rows(&edits).to_string(), "3 ACG 5\n  | |\n1 A-G 2\n\nCIGAR 1=1D1=");
    }

    #[test]
    fn a_letter_that_the_matrix_lacks_is_refused() {
        let error = read(">a\nMK\n>b\nMK\nVJ", &[("matrix", "blosum62")]).unwrap_err();
        assert_eq!(error.to_string(), "line 5: expected a letter that the matrix has, found `J`");
    }
}
