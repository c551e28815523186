//! A layered problem seen as a hypergraph.

use super::{Goal, Layered, MatrixStep, Moves, Problem, Receiver, Sink, Start, Transition};
use super::{WITHIN, starts_of, steps_of};
use crate::space::Space;
use crate::state::State;
use crate::weight::Parts;

/// The layer of the root whose moves are the [starts](Layered::starts), if they have weights.
pub(crate) const ENTRY: usize = usize::MAX;
/// The most layers whose spaces are listed.
const LISTED: usize = 1 << 28;

/// The [`Transition`] view of a [`Layered`] problem. Its states are pairs of a layer and a state,
/// and each move has one child or none. Several [starts](Layered::starts) are the moves of one
/// root, whose layer is `usize::MAX`.
///
/// A step of a [matrix](crate::Steps::matrix) or a [window](crate::Steps::window) whose targets have
/// weights is two moves here, by way of a state whose layer is past the last. Such a view has no space.
#[derive(Debug)]
pub struct Layers<'p, P>(pub(crate) &'p P);

impl<'p, P: Layered> Layers<'p, P> {
    /// The view of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self(problem)
    }

    /// Gives `receiver` the moves of a state, each step as one move.
    pub(crate) fn steps(self, (layer, state): &(usize, P::State), receiver: Receiving<P>) {
        if *layer <= self.0.layers() {
            steps_of(
                self.0,
                *layer,
                std::slice::from_ref(state),
                Relay { layer: *layer, receiver },
            );
        } else if *layer == ENTRY {
            for Start { label, weight, state } in starts_of(self.0).iter() {
                receiver.add(
                    label.clone(),
                    weight.unwrap_or_default().into(),
                    &[(0, state.clone())],
                );
            }
        }
    }

    /// Shows `visit` the weights of the targets, for each call in a layer that has them.
    fn targets(self, layer: usize, visit: &mut dyn FnMut(Second<P>)) {
        steps_of(self.0, layer, &[], Relay { layer, receiver: &mut Targets::<P>(visit) });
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

    fn moves(&self, pair @ (layer, state): &Self::State, moves: &mut impl Moves<Self>) {
        let layers = self.0.layers();
        if *layer <= layers || *layer == ENTRY {
            let add = &mut |label, weight, children: &[_]| moves.add(label, weight, children);
            return self.steps(pair, &mut Halves::<P> { add, layers, layer: *layer, calls: 0 });
        }
        // The second half of a step; see `Halves`.
        let Some(mut earlier) = (ENTRY - 1 - layer).checked_div(layers) else { return };
        let layer = (ENTRY - 1 - layer) % layers;
        self.targets(layer, &mut |weight| {
            let child = (layer + 1, state.clone());
            if let (0, Some(weight)) = (earlier, weight(&child)) {
                moves.add(None, weight, &[child]);
            }
            earlier = earlier.wrapping_sub(1);
        });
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
            let (space, mut halved) = (self.0.space(layer)?, false);
            self.targets(layer, &mut |_| halved = true);
            if halved {
                return None;
            }
            stack.size = space.size().and_then(|size| start.checked_add(size));
            stack.starts.push(start);
            stack.spaces.push(space);
        }
        Some(stack)
    }
}

type Pair<P> = (usize, <P as Problem>::State);
type Second<'a, P> = &'a dyn Fn(&Pair<P>) -> Option<<P as Problem>::Weight>;
type Receiving<'a, P> = &'a mut dyn Receiver<Pair<P>, <P as Problem>::Move, <P as Problem>::Weight>;

/// Passes on the steps out of a layer as moves.
struct Relay<'a, P: Problem> {
    layer: usize,
    receiver: Receiving<'a, P>,
}

impl<P: Problem> Sink<P> for Relay<'_, P> {
    const LABELS: bool = true;

    fn matrix(&mut self, step: &MatrixStep<P::State, P::Move, P::Weight>) -> bool {
        let (&MatrixStep { weights, row, child, label }, next) = (step, self.layer + 1);
        let (row, child) = (&|pair: &Pair<P>| row(&pair.1), &|to| (next, child(to)));
        self.receiver.matrix(&MatrixStep { weights, row, child, label })
    }

    fn targets(&mut self, weight: &dyn Fn(&P::State) -> Option<P::Weight>) {
        self.receiver.targets(&|pair| weight(&pair.1));
    }

    fn best_jump(&mut self) -> Option<usize> {
        self.receiver.best_jump()
    }

    #[inline(always)]
    fn step(&mut self, label: Option<P::Move>, weight: Parts<P::Weight>, to: Option<Pair<P>>) {
        let layer = |leap| self.layer.saturating_add(if leap == WITHIN { 0 } else { leap });
        let child = to.map(|(leap, state)| (layer(leap), state));
        self.receiver.add(label, weight, child.as_slice());
    }
}

/// Looks only at the weights of targets.
struct Targets<'a, P: Problem>(&'a mut dyn FnMut(Second<P>));

impl<P: Problem> Receiver<Pair<P>, P::Move, P::Weight> for Targets<'_, P> {
    fn add(&mut self, _: Option<P::Move>, _: Parts<P::Weight>, _: &[Pair<P>]) {}

    fn targets(&mut self, weight: Second<P>) {
        (self.0)(weight);
    }
}

/// Ends a step whose weight has two parts after the first, in a layer that counts down from
/// [`ENTRY`] by the place of its call in its layer, and by that layer.
struct Halves<'a, P: Problem> {
    add: super::Visit<'a, Pair<P>, P::Move, P::Weight>,
    layers: usize,
    layer: usize,
    /// The calls with such weights so far.
    calls: usize,
}

impl<P: Problem> Receiver<Pair<P>, P::Move, P::Weight> for Halves<'_, P> {
    fn add(&mut self, label: Option<P::Move>, weight: Parts<P::Weight>, children: &[Pair<P>]) {
        let (Some(_), [(_, state)]) = (weight.second, children) else {
            return (self.add)(label, weight.first, children);
        };
        let room = self.layers.checked_mul(self.calls + 1).filter(|&room| room < ENTRY);
        let earlier = room.expect("a layer's calls have numbers") - 2 * self.layers;
        (self.add)(label, weight.first, &[(ENTRY - 1 - earlier - self.layer, state.clone())]);
    }

    fn targets(&mut self, _: Second<P>) {
        self.calls += 1;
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
