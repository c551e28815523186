//! What the recipes share: reading their input, and printing an answer.

use std::fmt::Display;
use std::ops::RangeInclusive;

use dp_engine::cli::{Input, InputError};
use dp_engine::{Number, Problem};

pub const MODULUS: u64 = 1_000_000_007;

/// What to print.
pub type Answer = Result<String, Box<dyn std::error::Error>>;

/// The best value of a run.
pub fn best<P: Problem<Weight: Number>>(answer: dp_engine::Answer<P>) -> Answer {
    Ok(answer.value().ok_or("there is no solution")?.to_string())
}

/// Reads `count` rows of whole numbers, each column with its name and range.
pub fn rows<T, const N: usize>(
    input: &mut Input,
    count: usize,
    columns: [(&str, RangeInclusive<T>); N],
) -> Result<Vec<[T; N]>, InputError>
where
    T: TryFrom<i128> + PartialOrd + Display + Copy + Default,
{
    let row = |_| {
        let mut row = [T::default(); N];
        for (number, (what, range)) in row.iter_mut().zip(&columns) {
            *number = input.number(what, range.clone())?;
        }
        Ok(row)
    };
    (0..count).map(row).collect()
}

/// Reads a square matrix.
pub fn square<T: TryFrom<i128> + PartialOrd + Display + Clone>(
    input: &mut Input,
    side: usize,
    range: RangeInclusive<T>,
) -> Result<Vec<Vec<T>>, InputError> {
    (0..side).map(|_| input.numbers(side, "an entry of the matrix", range.clone())).collect()
}

/// Reads the edges of a tree, and numbers its nodes from 0 with parents first, so that it can be
/// tabulated. It returns the children of each node, and its place in the input's numbering.
pub fn tree(input: &mut Input, nodes: usize) -> Result<(Vec<Vec<usize>>, Vec<usize>), InputError> {
    let mut neighbours = vec![Vec::new(); nodes];
    for [a, b] in rows(input, nodes - 1, [("a node", 1..=nodes), ("a node", 1..=nodes)])? {
        neighbours[a - 1].push(b - 1);
        neighbours[b - 1].push(a - 1);
    }
    let (mut children, mut names, mut met) = (Vec::new(), vec![0], vec![false; nodes]);
    met[0] = true;
    while let Some(&name) = names.get(children.len()) {
        let mut own = std::mem::take(&mut neighbours[name]);
        own.retain(|&other| !std::mem::replace(&mut met[other], true));
        for child in &mut own {
            names.push(*child);
            *child = names.len() - 1;
        }
        children.push(own);
    }
    if names.len() < nodes {
        return Err(input.expected("edges that join all nodes into a tree", input.last()));
    }
    Ok((children, names))
}
