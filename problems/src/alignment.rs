//! Two sequences, and how their alignments are shown.

use std::fmt::Display;

use dp_engine::Node;
use dp_engine::cli::joined;

/// The columns in one block of an alignment.
const WIDTH: usize = 60;

/// One column of an alignment. Positions are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    /// Sets this letter of the first sequence against this one of the second.
    Align(usize, usize),
    /// Deletes this letter of the first sequence.
    Delete(usize),
    /// Inserts this letter of the second sequence.
    Insert(usize),
}

/// Two sequences of ASCII letters.
#[derive(Clone, Debug)]
pub(crate) struct Sequences(pub [Vec<u8>; 2]);

impl Sequences {
    pub fn lengths(&self) -> [usize; 2] {
        self.0.each_ref().map(Vec::len)
    }

    pub fn letter(&self, axis: usize, position: usize) -> Option<String> {
        Some(char::from(*self.0.get(axis)?.get(position)?).into())
    }

    /// What is left of each sequence at a node, cut short if it is long.
    pub fn rests(&self, Node { i, j, .. }: &Node) -> [String; 2] {
        [&self.0[0][*i..], &self.0[1][*j..]].map(|letters| match letters.len() {
            0 => "nothing".into(),
            1..=12 => String::from_utf8_lossy(letters).into_owned(),
            length => format!("{}... ({length})", String::from_utf8_lossy(&letters[..8])),
        })
    }

    /// The name of a node from which both sequences are aligned to their ends.
    pub fn name(&self, node: &Node) -> String {
        let [first, second] = self.rests(node);
        format!("align {first} with {second}")
    }

    pub fn label(&self, edit: Edit) -> String {
        let [above, _, below] = self.column(edit);
        match edit {
            Edit::Align(i, j) if above == below => {
                format!("match {above}{} with {below}{}", i + 1, j + 1)
            }
            Edit::Align(i, j) => format!("replace {above}{} with {below}{}", i + 1, j + 1),
            Edit::Delete(i) => format!("delete {above}{}", i + 1),
            Edit::Insert(j) => format!("insert {below}{}", j + 1),
        }
    }

    /// The letter or gap of each sequence, with `|` between them for a match.
    fn column(&self, edit: Edit) -> [char; 3] {
        let [first, second] = self.0.each_ref().map(|letters| |at: usize| char::from(letters[at]));
        let (above, below) = match edit {
            Edit::Align(i, j) => (first(i), second(j)),
            Edit::Delete(i) => (first(i), '-'),
            Edit::Insert(j) => ('-', second(j)),
        };
        [above, if above == below { '|' } else { ' ' }, below]
    }

    /// One of the three rows of an alignment: the first sequence, the marks, or the second sequence.
    pub fn row(&self, edits: &[Edit], row: usize) -> String {
        edits.iter().map(|&edit| self.column(edit)[row]).collect()
    }

    /// The three rows of each block of an alignment.
    pub fn blocks(&self, edits: &[Edit]) -> impl Iterator<Item = [String; 3]> {
        edits.chunks(WIDTH).map(|edits| [0, 1, 2].map(|row| self.row(edits, row)))
    }

    /// The alignment's rows, without positions.
    pub fn show(&self, edits: &[Edit]) -> impl Display {
        joined(|| self.blocks(edits).map(|rows| rows.join("\n")), "\n\n")
    }

    /// The runs of the CIGAR string, with the first sequence as the reference.
    pub fn cigar(&self, edits: &[Edit]) -> impl Iterator<Item = String> {
        let operation = |&edit: &Edit| match edit {
            Edit::Align(i, j) if self.0[0][i] == self.0[1][j] => '=',
            Edit::Align(..) => 'X',
            Edit::Delete(_) => 'D',
            Edit::Insert(_) => 'I',
        };
        let runs = edits.chunk_by(move |a, b| operation(a) == operation(b));
        runs.map(move |run| format!("{}{}", run.len(), operation(&run[0])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alignment_marks_matches_and_wraps() {
        let pair = Sequences([b"ACG".into(), b"CTA".into()]);
        let edits = [Edit::Delete(0), Edit::Align(1, 0), Edit::Align(2, 1), Edit::Insert(2)];
        assert_eq!(pair.show(&edits).to_string(), "ACG-\n |  \n-CTA");
        assert_eq!(pair.cigar(&edits).collect::<String>(), "1D1=1X1I");
        assert_eq!(pair.show(&[Edit::Delete(0); WIDTH + 1]).to_string().lines().count(), 7);
    }
}
