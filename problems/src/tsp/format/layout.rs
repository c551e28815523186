//! The orders in which an explicit matrix is listed.

use std::ops::Range;

use dp_engine::cli::{Input, InputError};

use crate::scaled::Scaled;

/// Which part of each row is listed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Full,
    Upper,
    Lower,
    UpperWithDiagonal,
    LowerWithDiagonal,
}

/// A triangle by columns lists the same numbers as the opposite triangle by rows.
pub(super) const LAYOUTS: [(&str, Layout); 9] = [
    ("FULL_MATRIX", Layout::Full),
    ("UPPER_ROW", Layout::Upper),
    ("LOWER_ROW", Layout::Lower),
    ("UPPER_DIAG_ROW", Layout::UpperWithDiagonal),
    ("LOWER_DIAG_ROW", Layout::LowerWithDiagonal),
    ("UPPER_COL", Layout::Lower),
    ("LOWER_COL", Layout::Upper),
    ("UPPER_DIAG_COL", Layout::LowerWithDiagonal),
    ("LOWER_DIAG_COL", Layout::UpperWithDiagonal),
];

impl Layout {
    /// Reads the listed distances, and returns the whole matrix row after row, with the decimal
    /// places by which it is scaled.
    pub fn read(self, input: &mut Input, cities: usize) -> Result<(Vec<i64>, u32), InputError> {
        let mut numbers = Scaled::default();
        // Whether the diagonal is all zeros, and whether it would be in the other triangle.
        let (mut is_zero, mut other) = (true, self.opposite().map(|own| own.listed(cities)));
        for (from, to) in self.listed(cities) {
            let what = format_args!("the distance from city {} to city {}", from + 1, to + 1);
            if from == to {
                is_zero &= input.decimal(what)?.scaled(0) == Some(0);
            } else {
                numbers.read(input, what)?;
            }
            let is_nothing = || input.last().parse() == Ok(0.0);
            other.take_if(|other| {
                other.next().is_some_and(|(from, to)| from == to && !is_nothing())
            });
        }
        if !is_zero && other.is_some() {
            let error =
                input.expected("a diagonal of zeros in the matrix that ends here", input.last());
            return Err(error.because(
                "the zeros are where the other triangle has its diagonal; swap UPPER and LOWER in \
                 EDGE_WEIGHT_FORMAT",
            ));
        }
        Scaled::doubt_points(input, &[&numbers])?;
        let (numbers, decimals) = numbers.finish(input, cities, |all| all.least_sum(cities))?;
        let mut distances = vec![0; cities * cities];
        for ((from, to), distance) in
            self.listed(cities).filter(|(from, to)| from != to).zip(numbers)
        {
            distances[from * cities + to] = distance;
            if self != Self::Full {
                distances[to * cities + from] = distance;
            }
        }
        Ok((distances, decimals))
    }

    /// The row and the column of each number in turn.
    fn listed(self, cities: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..cities).flat_map(move |from| self.columns(from, cities).map(move |to| (from, to)))
    }

    /// The other triangle, if this is one with a diagonal.
    fn opposite(self) -> Option<Self> {
        match self {
            Self::UpperWithDiagonal => Some(Self::LowerWithDiagonal),
            Self::LowerWithDiagonal => Some(Self::UpperWithDiagonal),
            _ => None,
        }
    }

    fn columns(self, row: usize, cities: usize) -> Range<usize> {
        match self {
            Self::Full => 0..cities,
            Self::Upper => row + 1..cities,
            Self::Lower => 0..row,
            Self::UpperWithDiagonal => row..cities,
            Self::LowerWithDiagonal => 0..row + 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_layout_lists_the_same_matrix() {
        let listings = [
            ("FULL_MATRIX", "9 12 13 14 12 9 23 24 13 23 -1 34 14 24 34 9"),
            ("UPPER_ROW", "12 13 14 23 24 34"),
            ("LOWER_ROW", "12 13 23 14 24 34"),
            ("UPPER_DIAG_ROW", "9 12 13 14 9 23 24 9 34 9"),
            ("LOWER_DIAG_ROW", "9 12 9 13 23 9 14 24 34 9"),
            ("UPPER_COL", "12 13 23 14 24 34"),
            ("LOWER_COL", "12 13 14 23 24 34"),
            ("UPPER_DIAG_COL", "9 12 9 13 23 9 14 24 34 9"),
            ("LOWER_DIAG_COL", "9 12 13 14 9 23 24 9 34 9"),
        ];
        let matrix = [0, 12, 13, 14, 12, 0, 23, 24, 13, 23, 0, 34, 14, 24, 34, 0];
        for ((name, layout), (listed, text)) in LAYOUTS.into_iter().zip(listings) {
            let mut input = Input::new(text);
            assert_eq!((name, layout.read(&mut input, 4).unwrap().0), (listed, matrix.into()));
            assert!(input.is_empty());
        }
    }

    #[test]
    fn a_full_matrix_keeps_its_directions() {
        assert_eq!(Layout::Full.read(&mut Input::new("0 1 2 0"), 2).unwrap().0, [0, 1, 2, 0]);
    }
}
