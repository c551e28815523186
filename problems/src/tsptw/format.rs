//! The number of nodes, the matrix of travel times, and a line `earliest latest` for each node.

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin, decimal, joined};
use dp_engine::{Random, Solution};

use super::{Tsptw, Visit, Window};
use crate::matrix;
use crate::scaled::Scaled;
use crate::tsp::Leg;

/// The most by which a generated window opens before, or closes after, the hidden tour's visit.
const SLACK: i64 = 60;

impl Plugin for Tsptw {
    const NAME: &'static str = "tsptw";
    const ABOUT: &'static str = "The least travel time of a tour with time windows";
    const AXES: &'static [&'static str] = &["leg"];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let nodes = matrix::read_side(skip_comments(input.allow_comments()), "nodes")?;
        // The outlook has a shortest path and two departures for each pair of nodes.
        input.charge::<[i64; 3]>(nodes * nodes)?;
        let mut times = Scaled::default();
        for (from, to) in (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to))) {
            let what = format_args!("the travel time from node {from} to node {to}");
            if from == to {
                skip_comments(input).decimal(what)?;
                times.skip();
            } else {
                times.read(skip_comments(input), what)?;
            }
        }
        let shortest = times.least_sum(nodes);
        for node in 0..nodes {
            skip_comments(input).line(|line| {
                times.read(line, format_args!("the earliest time of node {node}"))?;
                times.read(line, format_args!("the latest time of node {node}"))?;
                skip_comments(line).end()
            })?;
        }
        skip_comments(input).end()?;
        Scaled::doubt_points(input, &[&times])?;

        cap_endless_times(&mut times, nodes);
        let (mut travel, decimals) = times.finish(input, 2, |_| shortest)?;
        let ends = travel.split_off(nodes * nodes);
        let windows = ends.chunks(2).map(|ends| Window { earliest: ends[0], latest: ends[1] });
        let problem = Self::new(travel, windows.collect());
        Ok(Self { decimals, ..problem.expect("the sizes agree and no time is negative") })
    }

    fn state_name(&self, visit: &Visit) -> String {
        let mut todo = Vec::from_iter(visit.todo.iter().map(|rank| self.outlook().nodes[rank]));
        todo.sort_unstable();
        format!("at {} at time {}, to visit {todo:?}", visit.at, decimal(visit.time, self.decimals))
    }

    fn at_end(input: &mut Input) -> Result<bool, InputError> {
        Ok(skip_comments(&mut input.clone()).is_empty())
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        if size > matrix::MAX_NODES {
            return None;
        }
        let places: Vec<_> = (0..size).map(|_| [(); 2].map(|()| random.number(0..=50))).collect();
        let travel = |from: usize, to: usize| {
            let [x, y] = [0, 1].map(|axis| places[from][axis] - places[to][axis]);
            (x * x + y * y).isqrt()
        };
        let mut hidden_tour: Vec<usize> = (1..size).collect();
        hidden_tour.sort_by_cached_key(|_| random.number(0..=i64::MAX));

        let (mut windows, mut at, mut time) = (vec![String::new(); size], 0, 0);
        for node in hidden_tour.into_iter().chain([0]) {
            (at, time) = (node, time + travel(at, node));
            let earliest = if node == 0 { 0 } else { (time - random.number(0..=SLACK)).max(0) };
            windows[node] = format!("{earliest} {}\n", time + random.number(0..=SLACK));
        }
        let row = |from| {
            let times: Vec<_> = (0..size).map(|to| travel(from, to).to_string()).collect();
            times.join(" ") + "\n"
        };
        Some(
            std::iter::once(format!("{size}\n")).chain((0..size).map(row)).chain(windows).collect(),
        )
    }

    fn decimals(&self) -> u32 {
        self.decimals
    }

    fn label(&self, leg: &Leg) -> String {
        format!("{} -> {}", leg.from, leg.to)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        joined(|| std::iter::once(0).chain(solution.moves().iter().map(|leg| leg.to)), " -> ")
    }
}

/// Lowers the times that stand for "never", such as `1e18`, so that they leave the others their decimal
/// places. The same tours keep their windows, at the same costs.
fn cap_endless_times(times: &mut Scaled, nodes: usize) {
    let (floats, legs) = (Vec::from_iter(times.floats()), nodes * nodes);
    let greatest = |times: &[f64], step| times.iter().step_by(step).fold(0.0, |a, b| b.max(a));
    let (last_opening, last_closing) =
        (greatest(&floats[legs..], 2), greatest(&floats[legs + 1..], 2));
    let longest_tour: f64 = floats[..legs].chunks(nodes).map(|row| greatest(row, 1)).sum();
    (0..legs).for_each(|leg| times.cap(leg, last_closing));
    (0..nodes).for_each(|node| times.cap(legs + 2 * node + 1, last_opening + longest_tour));
}

/// Skips from each `#` to the end of its line, and returns the input for what follows.
fn skip_comments<'i, 'a>(input: &'i mut Input<'a>) -> &'i mut Input<'a> {
    while input.peek().is_some_and(|word| word.starts_with('#')) {
        input.text();
    }
    input
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    #[test]
    fn times_share_one_scale_that_ignores_the_diagonal() {
        let text = "# two nodes\n2\n0.001 1.5\n# back\n2 1e30\n0 10 # depot\n0.25 3\n#end";
        let problem = read::<Tsptw>(text).unwrap();
        assert_eq!([&problem.travel[0], &problem.travel[1]], [[0, 150], [200, 0]]);
        assert_eq!(
            (problem.windows[1], problem.decimals),
            (Window { earliest: 25, latest: 300 }, 2)
        );
    }

    #[test]
    fn refuses_bad_instances() {
        assert_refused::<Tsptw>("2\n0 1\n1 0\n0 9", "the earliest time of node 1");
        assert_refused::<Tsptw>("2\n0 1,5\n1 0\n0 9\n0 9", "comma");
        assert_refused::<Tsptw>("2\n0 1 500\n1 0\n0 9\n0 9", "line 3");
        assert_refused::<Tsptw>("1\n0\n0 9\n0 9", "the end of the input");
        assert!(read::<Tsptw>("1000000000000").unwrap_err().is_limit());
    }
}
