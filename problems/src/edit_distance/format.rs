//! Two FASTA records in; an alignment out.

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin, QueryReader};
use dp_engine::{Node, Random, Solution};

use super::{Edit, Levenshtein};
use crate::fasta;

impl Plugin for Levenshtein {
    const NAME: &'static str = "edit-distance";
    const ABOUT: &'static str = "The Levenshtein distance between two sequences";
    const AXES: &'static [&'static str] = &["first sequence", "second sequence"];

    const READ_QUERY: Option<QueryReader<Self>> = Some(|input| {
        fasta::read_query(input, fasta::ANY, |[first, second]| Self::new(&first, &second))
    });

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let [first, second] = fasta::read_pair(input, fasta::ANY)?;
        Ok(Self::new(&first, &second))
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        Some(fasta::generate_pair(size, random))
    }

    fn state_name(&self, node: &Node) -> String {
        self.0.name(node)
    }

    fn element(&self, axis: usize, position: usize) -> Option<String> {
        self.0.letter(axis, position)
    }

    fn label(&self, &edit: &Edit) -> String {
        self.0.label(edit)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        self.0.show(solution.moves())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    #[test]
    fn takes_exactly_two_records() {
        let pair = read::<Levenshtein>(">a\n>b\r\nac\r\n\r\nG").unwrap();
        assert_eq!(pair.0.0, [&b""[..], b"ACG"]);
        assert_refused::<Levenshtein>(">a\nACGT\n", "second of two");
        assert_refused::<Levenshtein>(">a\n>b\n>c", "line 3");
    }
}
