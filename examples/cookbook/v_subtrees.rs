//! For each node of a tree, count the connected sets of nodes that hold it, modulo M. A set is
//! grown down from its top node, and `through` counts the sets that use each label, with no
//! division.

use dp_engine::cli::Input;
use dp_engine::{Goal, Modulo, Moves, Problem, Run, Space, Transition};

use crate::common::{Answer, tree};

struct Tree {
    children: Vec<Vec<usize>>,
}

impl Problem for Tree {
    type State = (usize, bool); // a node, and whether it may be left out
    type Move = usize; // the node taken
    type Weight = i64;
    const GOAL: Goal = Goal::Any;
}

impl Transition for Tree {
    fn roots(&self) -> Vec<(usize, bool)> {
        (0..self.children.len()).map(|top| (top, false)).collect()
    }

    fn space(&self) -> Option<impl Space<(usize, bool)>> {
        Some((0..self.children.len(), [false, true]))
    }

    fn moves(&self, &(node, optional): &(usize, bool), moves: &mut impl Moves<Self>) {
        if optional {
            moves.add(None, 0, &[]);
            moves.add(None, 0, &[(node, false)]);
        } else {
            moves.add(
                node,
                0,
                &Vec::from_iter(self.children[node].iter().map(|&child| (child, true))),
            );
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let nodes = input.number("the number of nodes", 1..=100_000)?;
    let modulo = Modulo::new(input.number("the modulus", 1..)?).ok_or("the modulus is 0")?;
    let (children, names) = tree(input, nodes)?;
    let mut counts = vec![0; nodes];
    for (node, count) in Run::tabulate(&Tree { children }).through(&modulo)?.into_value() {
        counts[names[node]] = count;
    }
    Ok(Vec::from_iter(counts.iter().map(u64::to_string)).join("\n"))
}
