//! Find the most edges on any path of a directed graph without cycles.

use dp_engine::cli::Input;
use dp_engine::recurrence;

use crate::common::{Answer, best, rows};

pub fn solve(input: &mut Input) -> Answer {
    let nodes = input.number("the number of nodes", 1..=100_000)?;
    let edges = input.number("the number of edges", ..)?;
    let mut successors = vec![Vec::new(); nodes];
    for [from, to] in rows(input, edges, [("a node", 1..=nodes), ("a node", 1..=nodes)])? {
        successors[from - 1].push(to - 1);
    }

    let path = recurrence(0).or_from(1..nodes).over(0..nodes).maximize(|&node, moves| {
        moves.end(0);
        successors[node].iter().for_each(|&next| moves.to(next, 1));
    });
    best(path.solve()?)
}
