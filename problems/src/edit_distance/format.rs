//! Two FASTA records in; an alignment out.

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin, QueryReader};
use dp_engine::{Node, Random, Solution};

use super::{Edit, EditDistance, Levenshtein};
use crate::fasta;

/// The format, for a type that has its sequences in a `field`, and the names of its states.
macro_rules! format_of {
    ($problem:ty, $field:tt, { $($names:item)* }) => {
        impl Plugin for $problem {
            const NAME: &'static str = "edit-distance";
            const ABOUT: &'static str = "The Levenshtein distance between two sequences";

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

            fn label(&self, &edit: &Edit) -> String {
                self.$field.label(edit)
            }

            fn show(&self, solution: &Solution<Self>) -> impl Display {
                self.$field.show(solution.moves())
            }

            $($names)*
        }
    };
}

format_of!(EditDistance, sequences, {});
format_of!(Levenshtein, 0, {
    const AXES: &'static [&'static str] = &["first sequence", "second sequence"];

    fn state_name(&self, node: &Node) -> String {
        self.0.name(node)
    }

    fn element(&self, axis: usize, position: usize) -> Option<String> {
        self.0.letter(axis, position)
    }
});

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    #[test]
    fn takes_exactly_two_records() {
        let pair = read::<Levenshtein>(">a\n>b\r\nac\r\n\r\nG").unwrap();
        assert_eq!(pair.0.0, [&b""[..], b"ACG"]);
        assert_refused::<EditDistance>(">a\nACGT\n", "second of two");
        assert_refused::<EditDistance>(">a\n>b\n>c", "line 3");
    }
}
