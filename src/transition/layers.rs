//! A layered problem seen as a hypergraph.

use super::{Goal, Layered, Moves, Problem, Start, Transition, finish_of, starts_of, steps_from};
use crate::space::Space;
use crate::state::State;

/// The layer of the root whose moves are the [starts](Layered::starts), if they have weights.
pub(crate) const ENTRY: usize = usize::MAX;

/// The [`Transition`] view of a [`Layered`] problem. Its states are pairs of a layer and a state,
/// and each move has one child or none. Several [starts](Layered::starts) are the moves of one
/// root, whose layer is `usize::MAX`.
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

    fn moves(&self, (layer, state): &Self::State, moves: &mut impl Moves<Self>) {
        if *layer < self.0.layers() {
            steps_from(self.0, *layer, state, &mut |label, weight, next| {
                let child = next.map(|(layers, state)| (layer.saturating_add(layers), state));
                moves.add(label, weight, child.as_slice());
            });
        } else if *layer == self.0.layers()
            && let Some(weight) = finish_of(self.0, state)
        {
            moves.add(None, weight, &[]);
        } else if *layer == ENTRY {
            for Start { label, weight, state } in starts_of(self.0).iter() {
                moves.add(label.clone(), weight.unwrap_or_default(), &[(0, state.clone())]);
            }
        }
    }

    fn space(&self) -> Option<impl Space<Self::State>> {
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
