//! What the rules of some lattices say about the lanes that can hold them.

use super::program::RowProgram;
use super::weights::common_tables;
use crate::driver::lattice::record::{Recorded, RecordedRules};
use crate::kernel::{Bounds, Cells, CostRange, Family, LaneLimits};
use crate::transition::Region;
use crate::weight::Word;

/// LaneLayout are tried if a solution of the dearest steps costs at most this many times what they hold.
const OPTIMISM: f64 = 2.0;

/// Whether all weights of pairs come from tables, for one sequence on this `axis`.
pub(super) fn are_tabled(records: &[&RecordedRules<Word>], axis: usize) -> bool {
    let mut weights = records[0].weights.iter().enumerate();
    weights.all(|(number, own)| {
        !matches!(own, Recorded::Called(_)) || common_tables(records, number, axis).is_some()
    })
}

/// What is known of some lattices with the same steps, before their cells are chosen.
pub(super) struct RowPlan {
    family: Family,
    pub program: RowProgram,
    pub axes: [usize; 2],
    pub is_tabled: bool,
    /// The least cost of each of the weights in any of the lattices, if it is known or declared.
    least: Vec<Option<f64>>,
    /// The range of all costs that are known, and the most steps of a solution.
    pub step: CostRange,
    steps: f64,
    /// The most that a path can gain on its way to a node without a solution. A gain that leads to a kind
    /// which may end anywhere does not count, since that kind prefers to end.
    pub wear: f64,
    /// About the most that a best solution costs.
    dearest: f64,
    /// Whether each solution crosses all rows, and never gains.
    pub only_rises: bool,
}

impl RowPlan {
    pub fn new(records: &[&RecordedRules<Word>], axes: [usize; 2]) -> Option<Self> {
        let first = records[0];
        let (family, starts) = (Family::Optimum(first.rules.objective()), first.outline.starts);
        let scheme = first.stated_scheme();
        let program =
            RowProgram::new(&scheme, starts, axes).filter(|_| starts != Region::Nowhere)?;
        let mut least = vec![Some(f64::INFINITY); first.weights.len()];
        let (mut step, mut extents) = (CostRange::FREE, [0; 2]);
        for record in records {
            let costs = record.costs(family);
            for (least, own) in least.iter_mut().zip(costs.least(record.declared_bound())) {
                *least = least.zip(own).map(|(least, own)| least.min(own));
            }
            step = step.with(costs.step().least).with(costs.step().most);
            extents = [0, 1].map(|axis| extents[axis].max(record.outline.extents[axis]));
        }
        let (shorter, longer) =
            (extents[0].min(extents[1]) as f64, extents[0].max(extents[1]) as f64);
        let gain = |weights: usize| least[weights].map_or(f64::INFINITY, |least| (-least).max(0.0));
        let most_gain = |pairs: bool| {
            let terms = scheme.terms().filter(|term| term.offset.contains(&0) != pairs);
            terms.map(|term| gain(term.weights)).fold(0.0, f64::max)
        };
        let wears = scheme
            .terms()
            .any(|term| gain(term.weights) > 0.0 && scheme.kinds[term.to].ends != Region::Anywhere);
        let wear = most_gain(true) * shorter + most_gain(false) * (shorter + longer);
        let ends_anywhere = scheme.ends_in(Region::Anywhere);
        Some(Self {
            family,
            program,
            axes,
            is_tabled: are_tabled(records, axes[0]),
            step,
            steps: shorter + longer + 1.0,
            wear: if wears { wear } else { 0.0 },
            dearest: if ends_anywhere { 0.0 } else { step.most * longer },
            only_rises: wear == 0.0
                && starts == Region::Corner
                && !ends_anywhere
                && !scheme.ends_in(Region::Edges),
            least,
        })
    }

    /// The saturating cells that are worth trying, narrowest first.
    pub fn saturating_cells(&self) -> impl Iterator<Item = Cells> {
        let is_whole = matches!(self.family, Family::Optimum(objective) if !objective.is_float());
        [1, 2].into_iter().filter_map(move |bytes| {
            let limits = LaneLimits::saturating(bytes);
            let may_fit = self.wear < limits.gap && self.dearest <= OPTIMISM * limits.gap;
            (is_whole && self.is_tabled && may_fit && self.step.magnitude() <= limits.step.most)
                .then_some(Cells::Integers { bytes, limits })
        })
    }

    /// The cells that are proved to hold every sum of the weights that they accept.
    pub fn proved_cells(&self) -> Cells {
        self.family.cells(Bounds::Sums { step: self.step, steps: self.steps }, false, None)
    }

    /// Whether the lanes of one `record` can be chained. That needs one onward weight for a whole row, whose cost
    /// is not negative.
    pub fn can_chain(&self, record: &RecordedRules<Word>) -> bool {
        let suits = |number: usize| match record.weights[number] {
            Recorded::Called(_) => false,
            Recorded::Along { axis, .. } if axis == self.axes[1] => false,
            _ => self.least[number].is_some_and(|least| least >= 0.0),
        };
        self.program.scans.iter().filter_map(|scan| scan.onward).all(suits)
    }
}
