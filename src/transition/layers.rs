//! A layered problem seen as a hypergraph.

use super::{Layered, Moves, Problem, Sink, Start, Transition};
use super::{landing_layer, starts_of, steps_of};
use crate::space::Space;
use crate::state::State;
use crate::weight::{Goal, Parts};

/// The layer of the root whose moves are the [starts](Layered::starts), if they have weights.
pub(crate) const ENTRY: usize = usize::MAX;
/// The most layers whose spaces are listed.
const LISTED: usize = 1 << 28;

/// The [`Transition`] view of a [`Layered`] problem. Its states are pairs of a layer and a state,
/// and each move has one child or none. Several [starts](Layered::starts) are the moves of one
/// root, whose layer is `usize::MAX`.
///
/// # Panics
/// A move has one weight, so [`moves`](Transition::moves) panics at a step of a
/// [matrix](crate::Steps::matrix) or a [window](crate::Steps::window) whose targets have weights.
/// [`Run::layered`](crate::Run::layered) takes such steps, on any backend.
#[derive(Debug)]
pub struct Layers<'p, P>(pub(crate) &'p P);

impl<'p, P: Layered> Layers<'p, P> {
    /// The view of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self(problem)
    }
}

impl<P> Clone for Layers<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Layers<'_, P> {}

#[diagnostic::do_not_recommend]
impl<P: Layered> Problem for Layers<'_, P> {
    type State = (usize, P::State);
    type Move = P::Move;
    type Weight = P::Weight;
    const GOAL: Goal = P::GOAL;
}

impl<P: Layered> Transition for Layers<'_, P> {
    fn roots(&self) -> Vec<Self::State> {
        let root = |start: Start<P>| (start.weight.map_or(0, |_| ENTRY), start.state);
        Vec::from_iter(starts_of(self.0).first.map(root))
    }

    fn moves(&self, &(layer, ref state): &Self::State, moves: &mut impl Moves<Self>) {
        if layer <= self.0.layers() {
            steps_of(self.0, layer, std::slice::from_ref(state), StepsAsMoves { layer, moves });
        } else if layer == ENTRY {
            for Start { label, weight, state } in starts_of(self.0).iter() {
                moves.add(label.clone(), weight.unwrap_or_default(), &[(0, state.clone())]);
            }
        }
    }

    fn space(&self) -> Option<impl Space<Self::State>> {
        if self.0.layers() > LISTED {
            return None;
        }
        let entry = self.roots().pop().filter(|&(layer, _)| layer == ENTRY);
        let size = Some(entry.iter().len());
        let mut stack = Stack { entry, spaces: Vec::new(), starts: Vec::new(), size };
        for layer in 0..=self.0.layers() {
            let Some(start) = stack.size else { break };
            let space = self.0.space(layer)?;
            stack.size = space.size().and_then(|size| start.checked_add(size));
            stack.starts.push(start);
            stack.spaces.push(space);
        }
        Some(stack)
    }
}

/// Passes on the steps out of a layer as moves.
struct StepsAsMoves<'a, M> {
    layer: usize,
    moves: &'a mut M,
}

impl<'p, P: Layered + 'p, M: Moves<Layers<'p, P>>> Sink<P> for StepsAsMoves<'_, M> {
    type Weight = P::Weight;

    fn reads_labels(&self) -> bool {
        true
    }

    #[inline(always)]
    fn step(
        &mut self,
        label: Option<P::Move>,
        weight: Parts<P::Weight>,
        target: Option<(usize, P::State)>,
    ) {
        assert!(weight.second.is_none(), "a step whose target has a weight needs `Run::layered`");
        let child = target.map(|(leap, state)| (landing_layer(self.layer, leap), state));
        self.moves.add(label, weight.first, child.as_slice());
    }
}

/// The spaces of all layers, one after another, behind the root of several starts.
struct Stack<S, X> {
    entry: Option<(usize, S)>,
    spaces: Vec<X>,
    starts: Vec<usize>,
    size: Option<usize>,
}

impl<S: State, X: Space<S>> Space<(usize, S)> for Stack<S, X> {
    fn size(&self) -> Option<usize> {
        self.size
    }

    fn index(&self, pair @ (layer, state): &(usize, S)) -> Option<usize> {
        if self.entry.as_ref() == Some(pair) {
            return Some(0);
        }
        Some(self.spaces.get(*layer)?.index(state)? + self.starts[*layer])
    }

    fn state(&self, index: usize) -> (usize, S) {
        if let Some(entry) = self.entry.as_ref().filter(|_| index == 0) {
            return entry.clone();
        }
        let layer = self.starts.partition_point(|&start| start <= index) - 1;
        (layer, self.spaces[layer].state(index - self.starts[layer]))
    }
}
