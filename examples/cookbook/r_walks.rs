//! Count the walks of exactly K edges in a directed graph, for K up to 10^18. All layers are alike,
//! so the engine squares them.

use std::ops::Range;

use dp_engine::cli::Input;
use dp_engine::{Goal, Layered, Matrix, Problem, Run, Space, Starts, Steps};

use crate::common::{Answer, modulo, square};

struct Walks {
    nodes: usize,
    edges: Matrix<i64>,
    length: usize,
}

impl Problem for Walks {
    type State = usize; // the node
    type Move = usize; // the node reached
    type Weight = i64;
    const GOAL: Goal = Goal::Any;
}

impl Layered for Walks {
    fn layers(&self) -> usize {
        self.length
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        (0..self.nodes).for_each(|node| starts.at(node, 0, node));
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.nodes)
    }

    fn repeats(&self) -> impl IntoIterator<Item = Range<usize>> {
        Some(0..self.length)
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        steps.matrix(&self.edges, &[], |node| node);
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let nodes = input.number("the number of nodes", 1..=50)?;
    let length = input.number("the length of a walk", ..=1_000_000_000_000_000_000)?;
    let linked: Vec<Vec<u8>> = square(input, nodes, 0..=1)?;
    let edges = Matrix::from_fn(nodes, nodes, |from, to| (linked[from][to] == 1).then_some(0));
    Ok(Run::layered(&Walks { nodes, edges, length }).value(&modulo())?.value().to_string())
}
