//! Count the ways to paint some nodes of a tree black so that no two neighbours are black.

use dp_engine::cli::Input;
use dp_engine::recurrence;

use crate::common::{Answer, MODULUS, tree};

pub fn solve(input: &mut Input) -> Answer {
    let nodes = input.number("the number of nodes", 1..=100_000)?;
    let (children, _) = tree(input, nodes)?;

    // A state is a node, and whether its parent is black.
    let frame = recurrence((0, false)).over((0..nodes, [false, true]));
    let paintings = frame.count(|&(node, is_under_black), moves| {
        for &is_black in if is_under_black { &[false][..] } else { &[false, true] } {
            moves.to_all(children[node].iter().map(|&child| (child, is_black)), ());
        }
    });
    Ok(paintings.modulo(MODULUS)?.to_string())
}
