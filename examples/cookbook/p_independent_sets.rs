//! Count the ways to paint some nodes of a tree black so that no two neighbours are black.

use dp_engine::cli::Input;
use dp_engine::{Goal, Moves, Problem, Run, Space, Transition};

use crate::common::{Answer, modulo, tree};

struct Tree {
    children: Vec<Vec<usize>>,
}

impl Problem for Tree {
    type State = (usize, bool); // a node, and whether its parent is black
    type Move = usize; // the node painted black
    type Weight = i64;
    const GOAL: Goal = Goal::Any;
}

impl Transition for Tree {
    fn roots(&self) -> Vec<(usize, bool)> {
        vec![(0, false)]
    }

    fn space(&self) -> Option<impl Space<(usize, bool)>> {
        Some((0..self.children.len(), [false, true]))
    }

    fn moves(&self, &(node, under_black): &(usize, bool), moves: &mut impl Moves<Self>) {
        let below = |black| Vec::from_iter(self.children[node].iter().map(|&child| (child, black)));
        moves.add(None, 0, &below(false));
        if !under_black {
            moves.add(node, 0, &below(true));
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let nodes = input.number("the number of nodes", 1..=100_000)?;
    let (children, _) = tree(input, nodes)?;
    Ok(Run::tabulate(&Tree { children }).value(&modulo())?.value().to_string())
}
