//! Tests a plugin's bounds against the solutions that a pass finds anyway.
//!
//! Each new best solution is compared with two bounds on its way: that of the start, and that of the
//! state in which it ends. A false bound elsewhere leaves no evidence.

use super::layer::{Node, Shape, States};
use crate::error::{Error, Result};
use crate::weight::Cost;

pub(super) struct Evidence<C> {
    /// The start with the most hopeful bound, as `Debug` prints it, and its node.
    start: Option<(String, Node<C>)>,
    /// The largest float cost or bound so far, to which rounding is relative.
    size: f64,
    /// The relative error that a bound may have if it is summed in the least favourable order.
    tolerance: f64,
}

impl<C: Cost> Evidence<C> {
    pub fn new(shape: Shape) -> Self {
        Self { start: None, size: 0.0, tolerance: (shape.rounding * shape.layers as f64).max(1e-9) }
    }

    /// Takes note of the `nodes` of a layer, which have their own bounds.
    pub fn note(&mut self, states: &dyn States<C>, layer: usize, nodes: &[Node<C>]) {
        if layer == 0 {
            let start = nodes.iter().min_by(|a, b| a.floor().order(&b.floor()));
            self.start = start.map(|&node| (states.name(node.state), node));
        }
        if !C::WHOLE {
            let sizes =
                nodes.iter().flat_map(|node| [node.cost, node.rest].map(|own| own.real().abs()));
            self.size = sizes.filter(|size| size.is_finite()).fold(self.size, f64::max);
        }
    }

    /// Tests a solution of this `cost`, which ends with a step from `last` in the current `layer`.
    pub fn test(&self, states: &dyn States<C>, layer: usize, last: Node<C>, cost: C) -> Result<()> {
        let breach = |name: &str, layer: usize, node: Node<C>| {
            Err(Error::law(format!(
                "the bound {} of {name} in layer {layer} is too tight: it allows no solution better \
                 than {}, and one is worth {}",
                states.show(node.rest),
                states.show(node.floor()),
                states.show(cost),
            )))
        };
        match &self.start {
            Some((name, start)) if self.beats(cost, start.floor()) => breach(name, 0, *start),
            _ if self.beats(cost, last.floor()) => breach(&states.name(last.state), layer, last),
            _ => Ok(()),
        }
    }

    /// Whether `cost` is less than `floor` by more than rounding explains.
    fn beats(&self, cost: C, floor: C) -> bool {
        let rounding = self.tolerance * self.size.max(cost.real().abs());
        cost != C::OVERFLOWED && cost < floor && (C::WHOLE || floor.real() - cost.real() > rounding)
    }
}
