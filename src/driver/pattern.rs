//! Looks at the moves of a few states, to advise a bulk form that would state them.
//!
//! The dense layered driver and tabulation ask this after a long run of single moves, since both may
//! ask the rules about any state of the space. It compares states with their neighbours: in a block,
//! the next state has the same moves, to the next targets or to the same ones. Advice that a sample
//! does not bear out is not given.

use std::any::Any;

use super::plan::{Advice, BulkForm};
use crate::backend::{AnySpace, coordinates};
use crate::error::Error;
use crate::rules::{Hypergraph, Receiver};
use crate::state::{AnyState, Vertex};
use crate::transition::Form;
use crate::weight::{Parts, Weight};

/// A run of fewer moves is too brief for advice.
const BRIEF: u64 = 1 << 14;
/// So is one of fewer states, however many moves they have.
const FEW: u64 = 1 << 10;
/// So many moves of one state are worth a row operation.
const MANY: usize = 8;
/// The most moves of one state that are looked at.
const MOST: usize = 256;

/// A state by its coordinates, and its moves that have children.
struct SampledState<W> {
    point: Vec<usize>,
    moves: Vec<SampledMove<W>>,
}

struct SampledMove<W> {
    weight: W,
    children: Vec<Vec<usize>>,
}

/// The states of one level of a graph.
struct SampledLevel<'a, W> {
    graph: &'a dyn Hypergraph<W>,
    level: usize,
    space: Box<dyn AnySpace + 'a>,
    lengths: Vec<usize>,
}

/// The advice for a run over so many `states`, one of whose layers uses `each`.
#[inline(never)]
pub(super) fn advise_layer<W: Weight>(
    graph: &dyn Hypergraph<W>,
    layer: usize,
    states: u64,
) -> Option<Advice> {
    let level =
        SampledLevel::new(graph, layer, states).filter(|own| !own.space.sides().is_empty())?;
    let samples = level.samples(states)?;
    let is_line = level.lengths.len() == 1;
    let is_wide = is_line && samples.iter().all(SampledState::reaches_a_range);
    let is_level =
        |own: &SampledState<W>| own.moves.iter().all(|other| alike(other, &own.moves[0]));
    let same_targets = |own: &SampledState<W>| own.targets().eq(samples[0].targets());
    let pattern = match level.blocks(&samples) {
        _ if is_wide && samples.iter().all(is_level) => BulkForm::Window,
        Some(BulkForm::Blocks) => BulkForm::Blocks,
        _ if is_line && samples[0].moves.len() >= MANY && samples.iter().all(same_targets) => {
            BulkForm::Matrix
        }
        _ if is_wide && samples.iter().all(|own| own.goes(true)) => BulkForm::Jumps,
        blocks => blocks?,
    };
    Some(Advice::Each { layer, pattern })
}

/// The advice for a tabulation of so many `states`.
#[inline(never)]
pub(super) fn advise_table<W: Weight>(graph: &dyn Hypergraph<W>, states: u64) -> Option<Advice> {
    let level = SampledLevel::new(graph, 0, states)?;
    let samples = level.samples(states)?;
    let all = |test: &dyn Fn(&SampledState<W>) -> bool| samples.iter().all(test);
    // A short span has few cuts, so half of the samples are enough.
    let pattern = if 2 * samples.iter().filter(|own| own.is_cut()).count() >= samples.len() {
        BulkForm::Splits
    } else if samples[0].point.len() == 1 {
        let is_one_way = all(&|own| own.goes(true)) || all(&|own| own.goes(false));
        (is_one_way && all(&SampledState::reaches_a_range)).then_some(BulkForm::Jumps)?
    } else if level.lengths.len() == 1 || !all(&SampledState::takes_one_stage) {
        return None;
    } else if all(&SampledState::steps_to_neighbours) {
        BulkForm::Lattice
    } else {
        level.blocks(&samples)?
    };
    Some(Advice::Tabulated(pattern))
}

impl<'a, W: Weight> SampledLevel<'a, W> {
    /// It is `None` without a space, or if the run had so few `states` that a look would slow it.
    fn new(graph: &'a dyn Hypergraph<W>, level: usize, states: u64) -> Option<Self> {
        (states >= FEW).then_some(())?;
        let space = graph.space(level).filter(|space| space.size() > Some(0))?;
        Some(Self { graph, level, lengths: space.axis_lengths(), space })
    }

    /// A few states that have moves, unless there are none, or the run over so many `states` was brief.
    fn samples(&self, states: u64) -> Option<Vec<SampledState<W>>> {
        let at = |step: usize| {
            // The axes take their fractions in different orders, so as to keep off the diagonal.
            let coordinate = |axis: usize| self.lengths[axis] / 8 * (1 + (step + 3 * axis) % 7);
            let axes = 0..self.lengths.len();
            self.sample(axes.fold(0, |index, axis| {
                index * self.lengths[axis] + (coordinate(axis) + step) % self.lengths[axis]
            }))
        };
        let is_long = |moves: usize| states.saturating_mul(moves as u64) >= BRIEF;
        if !is_long(1) && ![3, 5].into_iter().filter_map(at).any(|own| is_long(own.moves.len())) {
            return None;
        }
        let samples = Vec::from_iter((0..7).filter_map(at).filter(|own| !own.moves.is_empty()));
        (!samples.is_empty()).then_some(samples)
    }

    /// The state with this `index`, unless one of its moves breaks a law or leaves the space.
    fn sample(&self, index: usize) -> Option<SampledState<W>> {
        let state = self.space.state(index);
        let vertex = Vertex { level: self.level, state: &*state };
        let mut listener = Listener { level: self, moves: Some(Vec::new()) };
        self.graph.moves(vertex, &mut listener);
        Some(SampledState { point: self.point(vertex)?, moves: listener.moves? })
    }

    /// The coordinates of a state. A pair of positions has its own, in whatever space.
    fn point(&self, Vertex { level, state }: Vertex) -> Option<Vec<usize>> {
        if let Some(pair) = (state as &dyn Any).downcast_ref::<[usize; 2]>() {
            return Some(pair.to_vec());
        }
        let space = self.graph.space(level).filter(|space| space.size().is_some())?;
        Some(coordinates(space.index(state)?, &space.axis_lengths()).into_vec())
    }

    /// Blocks, with constant or varying weights, if nearly all moves of the `samples` go on in the next
    /// state on the last axis. The others may be at the edge of a block.
    fn blocks(&self, samples: &[SampledState<W>]) -> Option<BulkForm> {
        let mut moves = 0;
        let mut continued = 0;
        let mut constant = 0;
        for own in samples {
            let index =
                own.point.iter().zip(&self.lengths).fold(0, |at, (own, all)| at * all + own);
            if own.point.last()? + 1 == *self.lengths.last()? {
                continue;
            }
            let neighbour = self.sample(index + 1)?;
            for (step, next) in own.moves.iter().zip(&neighbour.moves) {
                let ([target], [further]) = (&step.children[..], &next.children[..]) else {
                    return None;
                };
                let ((last, outer), (next_last, next_outer)) =
                    target.split_last().zip(further.split_last())?;
                let goes_on = outer == next_outer && next_last.wrapping_sub(*last) <= 1;
                continued += usize::from(goes_on);
                constant += usize::from(goes_on && alike(step, next));
            }
            moves += own.moves.len().max(neighbour.moves.len());
        }
        let is_most = |count: usize| count > 0 && 5 * count >= 4 * moves;
        is_most(continued)
            .then(|| if is_most(constant) { BulkForm::Blocks } else { BulkForm::Varying })
    }
}

/// Lists the single moves of a state. They are `None` once one is at fault.
struct Listener<'l, 'a, W> {
    level: &'l SampledLevel<'a, W>,
    moves: Option<Vec<SampledMove<W>>>,
}

impl<W: Weight> Receiver<W> for Listener<'_, '_, W> {
    fn add(&mut self, _: Option<&dyn AnyState>, weight: Parts<W>, children: &[Vertex]) {
        let is_wanted = |moves: &&mut Vec<_>| !children.is_empty() && moves.len() < MOST;
        let Some(moves) = self.moves.as_mut().filter(is_wanted) else { return };
        match children.iter().map(|&child| self.level.point(child)).collect() {
            Some(children) => moves.push(SampledMove { weight: weight.first, children }),
            None => self.moves = None,
        }
    }

    fn takes(&mut self, form: &Form<W>) -> bool {
        !matches!(form, Form::Each)
    }

    fn warn(&mut self, _: Error) {
        self.moves = None;
    }
}

/// Whether two moves weigh the same. A weight can be printed, but need not be comparable.
fn alike<W: Weight>(one: &SampledMove<W>, other: &SampledMove<W>) -> bool {
    format!("{:?}", one.weight) == format!("{:?}", other.weight)
}

impl<W> SampledState<W> {
    /// The first coordinate of each child.
    fn targets(&self) -> impl Iterator<Item = usize> {
        self.moves.iter().flat_map(|own| &own.children).map(|child| child[0])
    }

    /// Whether all children are later on the first axis, or else all earlier.
    fn goes(&self, up: bool) -> bool {
        self.targets().all(|target| target != self.point[0] && (target > self.point[0]) == up)
    }

    /// Whether many moves lead to one each of a range of states.
    fn reaches_a_range(&self) -> bool {
        let mut targets = Vec::from_iter(self.targets());
        targets.sort_unstable();
        let is_range = targets.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        is_range && targets.len() == self.moves.len() && targets.len() >= MANY
    }

    /// Whether many moves cut the state, as a span, in two.
    fn is_cut(&self) -> bool {
        let cuts = self.moves.iter().filter(|own| match (&self.point[..], &own.children[..]) {
            (&[start, end], [left, right]) => {
                left[0] == start && right[1] == end && right[0].wrapping_sub(left[1]) <= 2
            }
            _ => false,
        });
        cuts.count() >= MANY
    }

    /// Whether each move has one child, which is at most one away on the first axis.
    fn takes_one_stage(&self) -> bool {
        self.targets().count() == self.moves.len()
            && self.targets().all(|target| target.abs_diff(self.point[0]) <= 1)
    }

    /// Whether the state has two axes, and each move advances one or both by 1, all in one direction.
    fn steps_to_neighbours(&self) -> bool {
        let advance = |by: usize| {
            let is_near =
                |(&to, &from): (&usize, &usize)| to == from || to == from.wrapping_add(by);
            self.moves.iter().all(|own| own.children[0].iter().zip(&self.point).all(is_near))
        };
        self.point.len() == 2 && (advance(1) || advance(usize::MAX))
    }
}
