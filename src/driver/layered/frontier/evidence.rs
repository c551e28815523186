//! Tests a plugin's bounds against the solutions that a pass finds anyway.
//!
//! Each new best solution is compared with two bounds on its way: that of the start, and that of the
//! state in which it ends. A false bound elsewhere leaves no evidence.

use super::filter::Lead;
use crate::backend::List;
use crate::error::{Error, Result};
use crate::state::AnyState;
use crate::weight::{Cost, Objective};

pub(super) struct Evidence {
    objective: Objective,
    /// The start with the most hopeful bound, and its lead.
    start: Option<(Box<dyn AnyState>, Lead)>,
    /// The largest float cost or bound so far, to which rounding is relative.
    size: f64,
    /// The relative error that a bound may have if it is summed in the least favourable order.
    tolerance: f64,
}

impl Evidence {
    pub fn new(objective: Objective, tolerance: f64) -> Self {
        Self { objective, start: None, size: 0.0, tolerance }
    }

    /// Takes note of the `leads` of a layer, which have their own bounds.
    pub fn note(&mut self, layer: usize, states: &dyn List, leads: &[Lead]) {
        if layer == 0 {
            let start = leads.iter().min_by(|a, b| a.floor().cmp(&b.floor()));
            self.start = start.map(|&lead| (states.get(lead.place).boxed(), lead));
        }
        if self.objective.is_float() {
            let sizes =
                leads.iter().flat_map(|lead| [lead.cost, lead.rest].map(|own| own.real().abs()));
            self.size = sizes.filter(|size| size.is_finite()).fold(self.size, f64::max);
        }
    }

    /// Tests a solution of this `cost`, which ends with a step from a `state` of `layer` with the lead `last`.
    pub fn test(&self, layer: usize, state: &dyn AnyState, last: &Lead, cost: Cost) -> Result<()> {
        let (layer, state, lead) = match &self.start {
            Some((start, lead)) if self.beats(cost, lead.floor()) => (0, &**start, lead),
            _ if self.beats(cost, last.floor()) => (layer, state, last),
            _ => return Ok(()),
        };
        let [bound, floor, cost] =
            [lead.rest, lead.floor(), cost].map(|own| self.objective.show(own));
        Err(Error::law(format!(
            "the bound {bound} of {state:?} in layer {layer} is too tight: it allows no solution better \
             than {floor}, and one is worth {cost}"
        )))
    }

    /// Whether `cost` is less than `floor` by more than rounding explains.
    fn beats(&self, cost: Cost, floor: Cost) -> bool {
        let rounding = self.tolerance * self.size.max(cost.real().abs());
        cost != Cost::OVERFLOWED
            && cost < floor
            && (!self.objective.is_float() || floor.real() - cost.real() > rounding)
    }
}
