//! The gradient of a lattice, by one pass from the root to the last anti-diagonal.
//!
//! A node's *share* is the probability that a solution visits it. A step takes the part of that share which
//! its weight and its rest have of the node's value. So the pass holds plain probabilities, whatever the
//! range of the values, and takes one exponential for each step.

use std::collections::VecDeque;
use std::ops::Range;

use super::weights::NodeRun;
use crate::driver::adjoints::Site;
use crate::driver::{Adjoints, Context, Focus, Masses};
use crate::error::{Attempt, Halt};
use crate::kernel::{self, Logs, Soft, Sums, total};
use crate::rules::LatticeRules;
use crate::state::Vertex;
use crate::transition::{Outline, Skip, StepForm, StepWeights, skips};
use crate::vectorize::vectorized;
use crate::weight::{Objective, Word};

/// The nodes of one anti-diagonal, one kind after another.
#[derive(Default)]
struct Diagonal {
    span: Range<usize>,
    /// The logarithms of their values, and their shares.
    logs: Vec<f64>,
    shares: Vec<f64>,
}

/// The derivatives of all weights. It halts unless the chart holds logarithms.
pub(crate) fn gradient(
    rules: &dyn LatticeRules<Word>,
    masses: &mut Masses,
    context: &Context,
) -> Attempt<Adjoints> {
    let outline = rules.outline();
    let kinds = outline.kinds();
    let root = outline.root().ok_or(Halt::NARROW)?;
    let mut memory = context.memory.open();
    let longest =
        outline.extents[0].min(outline.extents[1]).min(outline.band[0] + outline.band[1]) + 1;
    memory.grow(
        longest * size_of::<f64>() * (2 * kinds * (outline.reach + 1) + 4)
            + 24 * outline.extents[0],
    )?;
    let mut pass = SharePass {
        outline,
        algebra: Logs { rate: masses.rate },
        context,
        number: 0,
        diagonals: VecDeque::new(),
        adjoints: Adjoints::new(rules, &context.memory),
        places: Vec::new(),

        logs: Vec::new(),
        flows: Vec::new(),
    };
    let mut spare = None;
    for number in 0..=outline.last() {
        pass.number = number;
        for level in number + pass.diagonals.len()..=outline.last().min(number + outline.reach) {
            masses.chart.focus(Vertex { level, state: &root }, Focus::Own)?;
            let mut own: Diagonal = spare.take().unwrap_or_default();
            own.span = outline.span(level);
            own.logs.resize(kinds * own.span.len(), 0.0);
            own.shares.clear();
            own.shares.resize(own.logs.len(), 0.0);
            for (place, logs) in own.logs.chunks_mut(own.span.len().max(1)).enumerate() {
                Halt::unless(
                    masses.chart.sums(level, outline.kind(place), own.span.start, logs)
                        == Some(Sums::Logs),
                )?;
            }
            pass.diagonals.push_back(own);
        }
        if number == 0 {
            let place = pass.place(root.kind);
            pass.diagonals[0].shares[place] = 1.0;
        }
        pass.take_skips();
        let (mut call, mut result) = (0, Ok(()));
        rules.steps(None, &mut |form| {
            result = result.clone().and_then(|()| pass.take(call, form, rules.objective()));
            call += 1;
        });
        result?;
        context.reached(number, outline.last());
        context.tick()?;
        spare = pass.diagonals.pop_front();
    }
    Ok(pass.adjoints)
}

/// The number of positions on each axis at which a call has weights.
fn weighted_positions(form: &StepForm<Word>, extents: [usize; 2]) -> [usize; 2] {
    let ends = [0, 1].map(|axis| form.step.positions(axis, extents));
    match form.weights {
        StepWeights::Pairs(pairs) => [0, 1].map(|axis| ends[axis].min(pairs.lengths()[axis])),
        _ => ends,
    }
}

struct SharePass<'a> {
    outline: Outline,
    algebra: Logs,
    context: &'a Context<'a>,
    /// The number of the anti-diagonal at hand, which is the first of `diagonals`.
    number: usize,
    diagonals: VecDeque<Diagonal>,
    adjoints: Adjoints,
    /// For each call and each `i`, where its derivatives are: the place of the one for `j = 0`, modulo the word
    /// size. A call that is not by pairs has one such place.
    places: Vec<Vec<usize>>,
    /// For each node of the anti-diagonal: the weight of a call as a logarithm, and the share of its steps.
    logs: Vec<f64>,
    flows: Vec<f64>,
}

impl SharePass<'_> {
    fn place(&self, kind: usize) -> usize {
        self.outline.place(kind).expect("a step reaches a kind of its lattice")
    }

    /// Takes the free steps that lead to a start.
    fn take_skips(&mut self) {
        let length = self.diagonals[0].span.len();
        for place in 0..self.outline.kinds() {
            for &Skip { offset, kind } in skips(self.outline.starts, self.outline.kind(place)) {
                self.logs.clear();
                self.logs.resize(length, 0.0);
                self.flows.resize(length, 0.0);
                self.flow(place, offset, self.place(kind));
            }
        }
    }

    /// Takes the steps of one `call` out of the anti-diagonal.
    fn take(&mut self, call: usize, form: StepForm<Word>, objective: Objective) -> Attempt<()> {
        let span = self.diagonals[0].span.clone();
        if self.number == 0 {
            self.reserve(call, &form)?;
        }
        let nodes = self.weigh(&form, objective)?;
        self.flows.clear();
        self.flows.resize(span.len(), 0.0);
        for place in 0..self.outline.kinds() {
            let leaves = form.step.leaves(self.outline.kind(place));
            for offset in form.step.offsets().filter(|_| leaves) {
                self.flow(place, offset, self.place(form.step.to));
            }
        }
        let (places, values) = (&self.places[call], &mut self.adjoints.values);
        let flows = nodes.clone().zip(&self.flows[nodes.start - span.start..]);
        match form.weights {
            StepWeights::Constant(_) => values[places[0]] += total(&self.flows),
            StepWeights::Along { axis, .. } => {
                flows.for_each(|(i, flow)| values[places[0] + [i, self.number - i][axis]] += flow)
            }
            StepWeights::Pairs(_) => {
                flows.for_each(|(i, flow)| values[places[i].wrapping_add(self.number - i)] = *flow)
            }
        }
        Ok(())
    }

    /// Makes room for the derivatives of a call.
    fn reserve(&mut self, call: usize, form: &StepForm<Word>) -> Attempt<()> {
        let Outline { extents, band: [below, above], .. } = self.outline;
        let ends = weighted_positions(form, extents);
        let site = Site::weights(call, 0);
        let mut places = Vec::new();
        match form.weights {
            StepWeights::Constant(_) => places.push(self.adjoints.begin_run(site, &[], 1)?.start),
            StepWeights::Along { axis, .. } => {
                places.push(self.adjoints.begin_run(site, &[0], ends[axis])?.start);
            }
            StepWeights::Pairs(_) => {
                let [rows, columns] = ends;
                let row = |i: usize| i.saturating_sub(below)..columns.min(i + above + 1);
                self.adjoints.make_room((0..rows).map(|i| row(i).len()).sum())?;
                for (i, row) in (0..rows).map(|i| (i, row(i))) {
                    places.push(
                        self.adjoints
                            .begin_run(site, &[i, row.start], row.len())?
                            .start
                            .wrapping_sub(row.start),
                    );
                }
            }
        }
        self.places.push(places);
        Ok(())
    }

    /// Writes the `logs` of a call's weights, and returns the values of `i` at which it has any.
    fn weigh(&mut self, form: &StepForm<Word>, objective: Objective) -> Attempt<Range<usize>> {
        let Self { outline, algebra, number, .. } = *self;
        let span = self.diagonals[0].span.clone();
        let ends = weighted_positions(form, outline.extents);
        let first = span.start.max((number + 1).saturating_sub(ends[1])).min(span.end);
        let nodes = first..span.end.min(ends[0]).max(first);
        self.logs.clear();
        self.logs.resize(span.len(), f64::NEG_INFINITY);
        let run =
            NodeRun { algebra, level: kernel::level(true), objective, diagonal: number, first };
        let logs = &mut self.logs[first - span.start..][..nodes.len()];
        Halt::unless(run.weigh(form, outline.extents, logs)).map(|()| nodes)
    }

    /// Takes one step, whose weights are in `logs`, between the kinds at two places. It adds the step's shares
    /// to those of its targets, and to `flows`.
    fn flow(&mut self, from: usize, offset: [usize; 2], to: usize) {
        let mut diagonals = self.diagonals.iter_mut();
        let (Some(own), Some(next)) = (diagonals.next(), diagonals.nth(offset[0] + offset[1] - 1))
        else {
            return;
        };
        let nodes = own.span.start.max(next.span.start.saturating_sub(offset[0]))
            ..own.span.end.min(next.span.end.saturating_sub(offset[0]));
        if nodes.is_empty() {
            return;
        }
        let (length, skipped) = (nodes.len(), nodes.start - own.span.start);
        let source = from * own.span.len() + skipped;
        let target = to * next.span.len() + nodes.start + offset[0] - next.span.start;
        let (shares, values) = (&own.shares[source..][..length], &own.logs[source..][..length]);
        let (arrivals, rests) =
            (&mut next.shares[target..][..length], &next.logs[target..][..length]);
        let (flows, weights) =
            (&mut self.flows[skipped..][..length], &self.logs[skipped..][..length]);
        vectorized(
            kernel::level(self.context.options.kernels),
            #[inline(always)]
            || {
                for node in 0..length {
                    // A node without solutions has no share, and the difference there is NaN, which gives 0.
                    let flow =
                        shares[node] * Logs::share(weights[node] + rests[node] - values[node]);
                    arrivals[node] += flow;
                    flows[node] += flow;
                }
            },
        );
    }
}
