//! Any problem as a hypergraph of single moves.

use ref_cast::RefCast;
use smallvec::SmallVec;

use crate::backend::{AnySpace, List, ListOf, Memory, any_space};
use crate::error::{Attempt, Error};
use crate::state::{AnyState, Vertex};
use crate::transition::{Form, Problem, Transition, moves_of, sink};
use crate::weight::{Objective, Parts, Weight, recast};

/// The states and the single moves of a problem whose weights come as a `W`, which is their own type
/// or [`Word`](crate::weight::Word).
pub trait Hypergraph<W>: Sync {
    fn objective(&self) -> Objective;

    /// See [`Problem::REPORTS_STATES`].
    fn reports_states(&self) -> bool;

    /// Visits the states to solve, in order.
    fn roots(&self, visit: &mut dyn FnMut(Vertex));

    /// Gives `receiver` the moves of `vertex` in order, but for those that their weight forbids.
    fn moves(&self, vertex: Vertex, receiver: &mut dyn Receiver<W>);

    /// As `moves`, for the state at a place in `states`, where it [interns](List::intern) the children.
    /// It fills `moves`, and has `take` empty that when it is long, and at the end. It stops at the first
    /// failure, and is `None` if the shape has no such loop.
    fn interned_moves(
        &self,
        _states: &mut dyn List,
        _place: usize,
        _moves: &mut NumberedMoves<W>,
        _take: TakeMoves<W>,
    ) -> Option<Attempt<()>> {
        None
    }

    /// An empty list for the problem's states.
    fn state_list(&self, memory: Memory) -> Box<dyn List>;

    /// An empty list for the problem's labels.
    fn label_list(&self, memory: Memory) -> Box<dyn List>;

    /// The space of the states of a level. Only a layered problem has another for each.
    fn space(&self, level: usize) -> Option<Box<dyn AnySpace + '_>>;

    /// Whether a state may recur in several levels, as it does in layers.
    fn repeats_states(&self) -> bool {
        false
    }

    /// The level of `state`, unless the problem [repeats states](Self::repeats_states).
    fn level(&self, _state: &dyn AnyState) -> usize {
        0
    }

    /// A number that is greater for a child than for its parent, if the shape always has one.
    fn depth(&self, _vertex: Vertex) -> Option<usize> {
        None
    }

    /// Whether `vertex` is a state of the plugin's, and not one that the engine adds before a start.
    fn is_stated(&self, _vertex: Vertex) -> bool {
        true
    }

    /// The vertex in words, for a message.
    fn name(&self, vertex: Vertex) -> String {
        format!("{:?}", vertex.state)
    }
}

/// Some moves of a state. Looking up all their children in one short loop lets the misses of the cache
/// overlap.
pub struct NumberedMoves<W> {
    pub moves: Vec<NumberedMove<W>>,
    /// The numbers of the children of one move after another.
    pub children: Vec<usize>,
}

pub struct NumberedMove<W> {
    pub weight: W,
    /// How many children it has.
    pub arity: usize,
}

pub type TakeMoves<'a, W> = &'a mut dyn FnMut(&mut NumberedMoves<W>) -> Attempt<()>;

/// A list of numbered moves is handed on once it has this many.
const LISTED: usize = 256;

/// Takes the moves of a state. Any closure with the arguments of [`add`](Self::add) is one.
pub trait Receiver<W> {
    fn add(&mut self, label: Option<&dyn AnyState>, weight: Parts<W>, children: &[Vertex]);

    /// Is shown each call of a layered problem's, and says whether it has dealt with the call as a
    /// whole. If not, it gets the call's moves next.
    fn takes(&mut self, _form: &Form<W>) -> bool {
        false
    }

    /// Is told which call of a lattice or an interval problem has stated the next move in bulk, and `at`
    /// which coordinates its weight is.
    fn locate(&mut self, _call: usize, _at: &[usize]) {}

    /// Is told of a move that is left out, since its weight forbids it.
    fn forbidden(&mut self) {}

    /// Is told that the next move breaks the law of its shape. That is an error only if its state can be
    /// reached.
    fn warn(&mut self, _error: Error) {}
}

impl<W, F: FnMut(Option<&dyn AnyState>, Parts<W>, &[Vertex])> Receiver<W> for F {
    #[inline]
    fn add(&mut self, label: Option<&dyn AnyState>, weight: Parts<W>, children: &[Vertex]) {
        self(label, weight, children);
    }
}

/// Hands `receiver` a move whose children are states of these levels. A problem that reports states
/// labels it with its `parent`.
#[inline(always)]
pub(super) fn pass_on<P: Problem, W>(
    receiver: &mut dyn Receiver<W>,
    parent: &P::State,
    label: Option<P::Move>,
    weight: W,
    children: &[P::State],
    level: impl Fn(&P::State) -> usize,
) {
    let label =
        if P::REPORTS_STATES { Some(parent as _) } else { label.as_ref().map(|own| own as _) };
    if let [state] = children {
        return receiver.add(label, weight.into(), &[Vertex { level: level(state), state }]);
    }
    let mut vertices = SmallVec::<[Vertex; 4]>::new();
    children.iter().for_each(|state| vertices.push(Vertex { level: level(state), state }));
    receiver.add(label, weight.into(), &vertices);
}

/// The methods of [`Hypergraph`] that follow from the types of a problem `P`.
macro_rules! types_of_problem {
    () => {
        fn objective(&self) -> crate::weight::Objective {
            crate::transition::objective_of::<P>()
        }

        fn reports_states(&self) -> bool {
            P::REPORTS_STATES
        }

        fn state_list(&self, memory: Memory) -> Box<dyn List> {
            ListOf::<P::State>::boxed(memory)
        }

        fn label_list(&self, memory: Memory) -> Box<dyn List> {
            ListOf::<P::Move>::boxed(memory)
        }
    };
}
pub(super) use types_of_problem;

/// Hides the types of a [`Transition`].
pub fn as_graph<P: Transition, W: Weight>(problem: &P) -> &dyn Hypergraph<W> {
    ErasedGraph::ref_cast(problem)
}

#[derive(RefCast)]
#[repr(transparent)]
struct ErasedGraph<P>(P);

impl<P: Transition, W: Weight> Hypergraph<W> for ErasedGraph<P> {
    types_of_problem!();

    fn roots(&self, visit: &mut dyn FnMut(Vertex)) {
        self.0.roots().iter().for_each(|root| visit(Vertex::of(root)));
    }

    fn moves(&self, vertex: Vertex, receiver: &mut dyn Receiver<W>) {
        let state = vertex.state.typed();
        let mut add = sink::<P, _>(|label, weight, children| match P::GOAL.forbids(weight) {
            true => receiver.forbidden(),
            false => pass_on::<P, _>(receiver, state, label, recast(weight), children, |_| 0),
        });
        self.0.moves(state, &mut add);
    }

    fn interned_moves(
        &self,
        states: &mut dyn List,
        place: usize,
        list: &mut NumberedMoves<W>,
        take: TakeMoves<W>,
    ) -> Option<Attempt<()>> {
        let states = states.typed_mut::<P::State>();
        let mut result = Ok(());
        let state = states.items()[place].clone();
        moves_of(
            &self.0,
            &state,
            #[inline(always)]
            |_, weight, children| {
                if result.is_err() {
                    return;
                }
                for child in children {
                    match states.place(child) {
                        Ok(number) => list.children.push(number),
                        Err(error) => return result = Err(error.into()),
                    }
                }
                list.moves.push(NumberedMove { weight: recast(weight), arity: children.len() });
                if list.moves.len() == LISTED {
                    result = take(list);
                }
            },
        );
        Some(result.and_then(|()| take(list)))
    }

    fn space(&self, _: usize) -> Option<Box<dyn AnySpace + '_>> {
        self.0.space().map(any_space)
    }
}
