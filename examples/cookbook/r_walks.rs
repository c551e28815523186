//! Count the walks of exactly K edges in a directed graph, for K up to 10^18. All layers are alike,
//! so the engine squares them.

use dp_engine::cli::Input;
use dp_engine::{Matrix, layered};

use crate::common::{Answer, MODULUS, square};

pub fn solve(input: &mut Input) -> Answer {
    let nodes = input.number("the number of nodes", 1..=50)?;
    let length = input.number("the length of a walk", ..=1_000_000_000_000_000_000)?;
    let linked: Vec<Vec<u8>> = square(input, nodes, 0..=1)?;

    let edges = Matrix::from_fn(nodes, nodes, |from, to| (linked[from][to] == 1).then_some(()));
    let frame = layered(length, 0).or_from(1..nodes).over(0..nodes).repeating();
    Ok(frame.count(|_, steps| steps.matrix(&edges, &[])).modulo(MODULUS)?.to_string())
}
