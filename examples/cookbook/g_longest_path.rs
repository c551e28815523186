//! Find the most edges on any path of a directed graph without cycles.

use dp_engine::cli::Input;
use dp_engine::{Goal, Moves, Problem, Run, Space, Transition};

use crate::common::{Answer, best, rows};

struct Graph {
    successors: Vec<Vec<usize>>,
}

impl Problem for Graph {
    type State = usize; // the node
    type Move = usize; // the node reached
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Transition for Graph {
    fn roots(&self) -> Vec<usize> {
        (0..self.successors.len()).collect()
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..self.successors.len())
    }

    fn moves(&self, &node: &usize, moves: &mut impl Moves<Self>) {
        moves.add(None, 0, &[]);
        for &next in &self.successors[node] {
            moves.add(next, 1, &[next]);
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let nodes = input.number("the number of nodes", 1..=100_000)?;
    let edges = input.number("the number of edges", ..)?;
    let mut successors = vec![Vec::new(); nodes];
    for [from, to] in rows(input, edges, [("a node", 1..=nodes), ("a node", 1..=nodes)])? {
        successors[from - 1].push(to - 1);
    }
    best(Run::memo(&Graph { successors }).solve())
}
