//! The direction of each axis of a space, learnt from the moves of reachable states.
//!
//! Nested loops meet a child before its parent exactly if the first axis on which the two differ
//! runs from the child to the parent. So each move fixes the direction of one axis, and a problem
//! can be tabulated unless two reachable moves disagree.

use super::graph::Numbered;
use crate::error::{Attempt, Error, Halt, Result};

/// A probe ends once it has met this many states.
const PROBED: usize = 64;

/// An order of nested loops over numbered states, the last axis innermost.
pub struct Nesting {
    lengths: Vec<usize>,
    descending: Vec<bool>,
    /// For each axis, the first move that fixed its direction.
    evidence: Vec<Option<Dependency>>,
    /// See [`Space::stage_length`](crate::Space::stage_length).
    stage: Option<usize>,
    /// The most by which the number of a child has differed from that of its parent.
    reach: usize,
}

#[derive(Clone, Copy)]
struct Dependency {
    parent: usize,
    child: usize,
}

impl Nesting {
    /// Every axis runs up, until a move says otherwise.
    pub fn new<W>(graph: &Numbered<W>) -> Self {
        let space = graph.graph.space(0).filter(|space| space.size().is_some());
        let stage = space.as_ref().and_then(|space| space.stage_length());
        let lengths = space.map(|space| space.axis_lengths()).unwrap_or_default();
        let axes = lengths.len();
        Self { lengths, descending: vec![false; axes], evidence: vec![None; axes], stage, reach: 0 }
    }

    /// Whether the moves of the states nearest the `roots` could all be met by nested loops.
    #[inline(never)]
    pub fn may_serve<W>(graph: &mut Numbered<W>, roots: &[usize]) -> Attempt<bool> {
        match Self::new(graph).probe(graph, roots, true) {
            Err(Halt::Failed(Error::BrokenLaw { .. })) => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Whether each axis runs down.
    pub fn descending(&self) -> &[bool] {
        &self.descending
    }

    /// The most states of one turn of the outermost loop, if there are several loops.
    pub fn stage(&self) -> Option<usize> {
        self.stage
    }

    /// The most numbers that a move has been seen to span.
    pub fn reach(&self) -> usize {
        self.reach
    }

    /// How many states come before this one.
    pub fn rank(&self, mut number: usize) -> usize {
        let mut rank = 0;
        let mut stride = 1;
        for (&length, &descending) in self.lengths.iter().zip(&self.descending).rev() {
            let coordinate = number % length;
            rank += stride * if descending { length - 1 - coordinate } else { coordinate };
            (number, stride) = (number / length, stride * length);
        }
        rank
    }

    /// Learns from the states nearest the roots, which nearly always show every direction. Unless it
    /// is `thorough`, it ends once they have.
    #[inline(never)]
    pub fn probe<W>(
        &mut self,
        graph: &mut Numbered<W>,
        roots: &[usize],
        thorough: bool,
    ) -> Attempt<()> {
        // In a small space, a pass in a wrong direction costs less than a long probe.
        let most = if thorough { PROBED } else { PROBED.min(4 + graph.numbering.len() / 256) };
        let mut queue = Vec::from_iter(roots.iter().copied().take(most / 2));
        let mut next = 0;
        let mut pace = graph.job.context.pace();
        while (next + 1..most).contains(&queue.len())
            && (thorough || self.evidence.iter().any(Option::is_none))
        {
            self.learn(graph, queue[next], &mut |child| {
                queue.extend((queue.len() < most).then_some(child));
                pace.work(1)
            })?;
            next += 1;
        }
        Ok(())
    }

    /// Follows states without a value down from `state` until an axis turns round, which each does
    /// at most once. If none does, it returns the state at which the trail ends.
    #[inline(never)]
    pub fn correct<W>(
        &mut self,
        graph: &mut Numbered<W>,
        mut state: usize,
        is_known: &dyn Fn(usize) -> bool,
    ) -> Attempt<Option<usize>> {
        let before = self.descending.clone();
        let mut pace = graph.job.context.pace();
        loop {
            let mut unknown = None;
            self.learn(graph, state, &mut |child| {
                unknown = unknown.or(Some(child).filter(|&child| !is_known(child)));
                pace.work(1)
            })?;
            if self.descending != before {
                return Ok(None);
            }
            let Some(child) = unknown else { return Ok(Some(state)) };
            state = child;
        }
    }

    /// Fixes the directions that the moves of a reachable state need, and visits its children.
    fn learn<W>(
        &mut self,
        graph: &mut Numbered<W>,
        parent: usize,
        visit: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Attempt<()> {
        let mut conflict = None;
        graph.moves(parent, |_, children| {
            Ok(children.iter().try_for_each(|&child| {
                conflict = conflict.or_else(|| self.require(Dependency { parent, child }).err());
                visit(child)
            })?)
        })?;
        conflict
            .map_or(Ok(()), |conflict| Err(conflict.explain(&|number| graph.name(number)).into()))
    }

    fn require(&mut self, edge: Dependency) -> Result<(), Conflict> {
        let axis = self.leading_axis(edge).ok_or(Conflict::Loop(edge.parent))?;
        self.reach = self.reach.max(edge.parent.abs_diff(edge.child));
        let first = *self.evidence[axis].get_or_insert(edge);
        self.descending[axis] = first.child > first.parent;
        if self.descending[axis] == (edge.child > edge.parent) {
            Ok(())
        } else {
            Err(Conflict::Opposite { axis, first, second: edge })
        }
    }

    /// The first axis on which the two states differ.
    fn leading_axis(&self, Dependency { mut parent, mut child }: Dependency) -> Option<usize> {
        (parent != child).then(|| {
            let inner = (1..self.lengths.len()).rfind(|&axis| {
                (parent, child) = (parent / self.lengths[axis], child / self.lengths[axis]);
                parent == child
            });
            inner.unwrap_or(0)
        })
    }
}

/// Why no nested loops can fill a problem.
#[derive(Clone, Copy)]
enum Conflict {
    /// A state is its own child.
    Loop(usize),
    /// Two moves need an axis to run in opposite directions.
    Opposite { axis: usize, first: Dependency, second: Dependency },
}

impl Conflict {
    fn explain(self, name: &dyn Fn(usize) -> String) -> Error {
        let (axis, first, second) = match self {
            Self::Loop(state) => return Error::Cycle { state: name(state) },
            Self::Opposite { axis, first, second } => (axis, first, second),
        };
        Error::law(format!(
            "the state {} needs {}, which `tabulate` fills after it: axis {axis} of the space must \
             run {}, since {} needs {}; reorder the space, or use `Run::memo`",
            name(second.parent),
            name(second.child),
            if first.child > first.parent { "down" } else { "up" },
            name(first.parent),
            name(first.child),
        ))
    }
}
