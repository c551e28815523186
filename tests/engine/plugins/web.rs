//! A random layered problem with several starts, leaps, stops among its steps, and many ties.

use dp_engine::{Goal, Layered, Problem, Starts, Steps};

use crate::oracle::{Label, Naive, Visit, noise};

#[derive(Clone, Copy, Debug, Hash)]
pub struct Web {
    pub seed: usize,
    pub layers: usize,
    pub width: usize,
    /// The most steps of a state, and the most layers that one advances.
    pub degree: usize,
    pub reach: usize,
}

impl Web {
    fn below(&self, keys: [usize; 4], end: usize) -> usize {
        noise(&[self.seed, keys[0], keys[1], keys[2], keys[3]], (0, end as i64 - 1)) as usize
    }

    /// Visits the label, the weight and the leap and target of each step of a state.
    fn ways(
        &self,
        layer: usize,
        state: usize,
        mut visit: impl FnMut(Label, i64, Option<(usize, usize)>),
    ) {
        for way in 0..self.degree - self.below([layer, state, 0, 0], 2) {
            let draw = |what, end| self.below([layer, state, way, what], end);
            let leap = 1 + draw(1, self.reach.min(self.layers - layer));
            let weight = draw(2, 3) as i64;
            match draw(3, 12) {
                // A stop is worth about as much as the best way on, so that the two often tie.
                0 => visit(
                    [layer, state, way, 0],
                    weight + 2 * (self.layers - layer - 1) as i64,
                    None,
                ),
                _ => visit(
                    [layer, state, way, 0],
                    weight + 2 * (leap as i64 - 1),
                    Some((leap, draw(4, self.width))),
                ),
            }
        }
    }

    /// States the steps of a layer, for this problem or for one that wraps it.
    pub fn state_steps<P: Problem<State = usize, Move = Label, Weight = i64>>(
        &self,
        layer: usize,
        steps: &mut impl Steps<P>,
    ) {
        steps.each(|&state, next| {
            self.ways(layer, state, |label, weight, target| match target {
                Some((leap, to)) => next.leap(leap, label, weight, to),
                None => next.stop(label, weight),
            })
        });
    }

    /// Visits the label, the weight and the state of each start.
    pub fn each_start(&self, mut visit: impl FnMut(Label, i64, usize)) {
        for number in 0..3 {
            let draw = |what, end| self.below([number, 0, 0, what], end);
            visit([number, 0, 0, 1], draw(5, 2) as i64, draw(6, self.width));
        }
    }
}

impl Problem for Web {
    type State = usize;
    type Move = Label;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Web {
    fn layers(&self) -> usize {
        self.layers
    }

    fn reach(&self) -> usize {
        self.reach
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        self.each_start(|label, weight, state| starts.at(label, weight, state));
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        self.state_steps(layer, steps);
    }
}

/// The last node is the root.
impl Naive for Web {
    fn nodes(&self) -> usize {
        (self.layers + 1) * self.width + 1
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![self.nodes() - 1]
    }

    fn options(&self, node: usize, visit: Visit) {
        let (layer, state) = (node / self.width, node % self.width);
        if layer > self.layers {
            self.each_start(|label, weight, state| visit(Some(label), weight, &[state]));
        } else if layer == self.layers {
            visit(None, 0, &[]);
        } else {
            self.ways(layer, state, |label, weight, target| {
                let child = target.map(|(leap, to)| (layer + leap) * self.width + to);
                visit(Some(label), weight, child.as_slice());
            });
        }
    }
}
