//! For each node of a tree, count the connected sets of nodes that hold it, modulo M. A set is
//! grown down from its top node, and `through` counts the sets that visit each state, with no
//! division.

use dp_engine::cli::Input;
use dp_engine::{Modulo, recurrence};

use crate::common::{Answer, tree};

pub fn solve(input: &mut Input) -> Answer {
    let nodes = input.number("the number of nodes", 1..=100_000)?;
    let modulo = Modulo::new(input.number("the modulus", 1..)?).ok_or("the modulus is 0")?;
    let (children, names) = tree(input, nodes)?;

    // A state is a node, and whether it may be left out.
    let frame = recurrence((0, false)).or_from((1..nodes).map(|top| (top, false)));
    let sets = frame.over((0..nodes, [false, true])).count(|&(node, is_optional), moves| {
        if !is_optional {
            return moves.to_all(children[node].iter().map(|&child| (child, true)), ());
        }
        moves.end(());
        moves.to((node, false), ());
    });
    let mut counts = vec![0; nodes];
    let visits = sets.run().through(&modulo)?.into_value();
    for ((node, _), count) in visits.into_iter().filter(|((_, is_optional), _)| !is_optional) {
        counts[names[node]] = count;
    }
    Ok(Vec::from_iter(counts.iter().map(u64::to_string)).join("\n"))
}
