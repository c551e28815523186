//! Two FASTA records in; aligned rows, their positions and a CIGAR string out.

use std::fmt::Display;
use std::ops::Range;

use dp_engine::cli::{Flag, Input, InputError, Plugin, QueryReader, joined};
use dp_engine::{Node, Random, Solution};

use super::{Align, DELETED, INSERTED, Mode, PAIRED, Scores};
use crate::alignment::{Edit, Sequences};
use crate::fasta;

impl Plugin for Align {
    const NAME: &'static str = "align";
    const ABOUT: &'static str = "The best alignment of two sequences, with affine gaps";
    const AXES: &'static [&'static str] = &["first sequence", "second sequence"];
    const FLAGS: &'static [Flag] = &[
        Flag::new("mode", "MODE", "global, local or semiglobal [default: global]"),
        Flag::new("match", "SCORE", "What a pair of equal letters scores [default: 2]"),
        Flag::new("mismatch", "LOSS", "What any other pair loses [default: 3]"),
        Flag::new(
            "matrix",
            "NAME",
            "Score pairs by a table such as blosum62, pam250 or ednafull, or by a file",
        ),
        Flag::new("open", "LOSS", "What the first gap of a run loses [default: 5]"),
        Flag::new("extend", "LOSS", "What each further gap loses [default: 2]"),
    ];

    const READ_QUERY: Option<QueryReader<Self>> = Some(|input| {
        let (mode, scores) = (read_mode(input)?, Scores::from_flags(input)?);
        fasta::read_query(input, scores.letters, move |pair| Self {
            sequences: Sequences(pair),
            scores: scores.clone(),
            mode,
        })
    });

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let (mode, scores) = (read_mode(input)?, Scores::from_flags(input)?);
        Ok(Self { sequences: Sequences(fasta::read_pair(input, scores.letters)?), scores, mode })
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        Some(fasta::generate_pair(size, random))
    }

    fn decimals(&self) -> u32 {
        self.scores.decimals
    }

    fn state_name(&self, node: &Node) -> String {
        let [first, second] = self.sequences.rests(node);
        let task = match self.mode {
            Mode::Local => format!("align prefixes of {first} and {second}"),
            Mode::Global | Mode::Semiglobal => self.sequences.name(node),
        };
        task + match node.kind {
            DELETED => ", after a deletion",
            INSERTED => ", after an insertion",
            PAIRED => ", after a pair",
            _ if self.mode == Mode::Local => ", before the first pair",
            _ => "",
        }
    }

    fn element(&self, axis: usize, position: usize) -> Option<String> {
        self.sequences.letter(axis, position)
    }

    fn trace_note(&self) -> &str {
        match self.mode {
            Mode::Global => "",
            Mode::Local => {
                "An alignment begins and ends with a pair, and the rest of each sequence is free."
            }
            Mode::Semiglobal => {
                "Gaps before the first letter and after the last letter of a sequence are free."
            }
        }
    }

    fn label(&self, &edit: &Edit) -> String {
        self.sequences.label(edit)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        self.rows(solution.moves())
    }

    fn fields(&self, solution: &Solution<Self>) -> Vec<(&'static str, String)> {
        let (edits, [first, second]) = (solution.moves(), covered(solution.moves()));
        vec![
            ("first_row", self.sequences.row(edits, 0)),
            ("first_start", first.end.min(first.start + 1).to_string()),
            ("first_end", first.end.to_string()),
            ("second_row", self.sequences.row(edits, 2)),
            ("second_start", second.end.min(second.start + 1).to_string()),
            ("second_end", second.end.to_string()),
            ("cigar", self.cigar(edits).collect()),
        ]
    }
}

fn read_mode(input: &Input) -> Result<Mode, InputError> {
    const WHAT: &str = "global, local or semiglobal";
    let mode =
        input.flag("mode", |value| match value.word(WHAT)?.to_ascii_lowercase().as_str() {
            "global" => Ok(Mode::Global),
            "local" => Ok(Mode::Local),
            "semiglobal" => Ok(Mode::Semiglobal),
            _ => Err(value.expected(WHAT, value.last())),
        })?;
    Ok(mode.unwrap_or(Mode::Global))
}

/// The positions of each sequence that an alignment holds, from 0. Only a local one starts later, and it
/// begins with a pair.
fn covered(edits: &[Edit]) -> [Range<usize>; 2] {
    let [i, j] = match edits.first() {
        Some(&Edit::Align(i, j)) => [i, j],
        _ => [0, 0],
    };
    let first = edits.iter().filter(|edit| !matches!(edit, Edit::Insert(_))).count();
    let second = edits.iter().filter(|edit| !matches!(edit, Edit::Delete(_))).count();
    [i..i + first, j..j + second]
}

impl Align {
    /// The parts of SAM's CIGAR string. It covers the second sequence, with `S` for the ends that are
    /// left out, and is `*` if it would be empty.
    fn cigar(&self, edits: &[Edit]) -> impl Iterator<Item = String> {
        let ([_, second], [_, length]) = (covered(edits), self.sequences.lengths());
        let clip = |letters: usize| (letters > 0).then(|| format!("{letters}S"));
        let nothing = (edits.is_empty() && length == 0).then(|| "*".into());
        let runs = clip(second.start).into_iter().chain(self.sequences.cigar(edits));
        runs.chain(clip(length - second.end)).chain(nothing)
    }

    /// Each row has the positions of its first and last letter, counted from 1.
    fn rows(&self, edits: &[Edit]) -> impl Display {
        let skipped = covered(edits).map(|positions| positions.start);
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
            let blocks = self.sequences.blocks(edits).scan(skipped, block);
            blocks.chain(["CIGAR ".into()]).chain(self.cigar(edits))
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
        assert_eq!(pair.rows(&edits).to_string(), "3 ACG 5\n  | |\n1 A-G 2\n\nCIGAR 1=1D1=1S");
        assert_eq!(pair.rows(&[]).to_string(), "CIGAR 3S");
    }

    #[test]
    fn a_letter_that_the_matrix_lacks_is_refused() {
        let error = read(">a\nMK\n>b\nMK\nVJ", &[("matrix", "blosum62")]).unwrap_err();
        assert_eq!(error.to_string(), "line 5: expected a letter that the matrix has, found `J`");
    }
}
