//! Top-down over any hypergraph, with its own stack in place of the call stack.

use std::borrow::Cow;

use super::{Chart, Driver, Job, Solved};
use crate::backend::{Backend, Storage, Table};
use crate::error::{Error, Result};
use crate::merge::Merge;
use crate::space::Space;
use crate::state::heap_bytes;
use crate::transition::{Goal, Moves, Problem, Transition, moves_of, sink};

/// A [`Transition`] as it is, run by the memo driver: the shape of [`Run::memo`](crate::Run::memo).
#[derive(Debug)]
pub struct Memo<'p, P>(pub(crate) &'p P);

impl<P> Clone for Memo<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Memo<'_, P> {}

#[diagnostic::do_not_recommend]
impl<P: Transition> Problem for Memo<'_, P> {
    type State = P::State;
    type Move = P::Move;
    type Weight = P::Weight;
    const GOAL: Goal = P::GOAL;
}

impl<P: Transition> Transition for Memo<'_, P> {
    fn roots(&self) -> Vec<P::State> {
        self.0.roots()
    }

    #[inline]
    fn moves(&self, state: &P::State, moves: &mut impl Moves<Self>) {
        let mut add = sink::<P, _>(|label, weight, children| moves.add(label, weight, children));
        self.0.moves(state, &mut add);
    }

    fn space(&self) -> Option<impl Space<P::State>> {
        self.0.space()
    }
}

impl<P: Transition> Driver for Memo<'_, P> {
    type Rules = P;

    fn key(state: P::State) -> P::State {
        state
    }

    fn solve<'c, M, B>(self, job: &Job<'c, B>, algebra: M) -> Result<Solved<'c, P::State, M::Value>>
    where
        Self: 'c,
        M: Merge<P::Weight> + 'c,
        B: Backend<P::State> + 'c,
    {
        let (problem, context): (&'c P, _) = (self.0, &job.context);
        let mut table = job.backend.table(problem.space(), context.memory.open())?;
        let (mut heap, mut memory) = (context.memory.open(), context.memory.open());
        // The states that wait for a value, and the places of those that wait for their children.
        let (mut stack, mut path) = (problem.roots(), Vec::new());
        let (mut solved, mut pace) = (0, context.pace());
        while let Some(state) = stack.pop() {
            let place = stack.len();
            let resumed = path.pop_if(|waiting| *waiting == place).is_some();
            if !resumed && table.get(&state).is_some() {
                memory.shrink(heap_bytes(&state));
                continue;
            }
            let (mut sum, mut fault) = (algebra.zero(), Ok(()));
            moves_of(problem, &state, |_, weight, children| {
                let mut value = algebra.lift(weight);
                for child in children {
                    match table.get(child) {
                        Some((child, _)) if stack.len() == place => {
                            value = algebra.join(&value, child)
                        }
                        None if fault.is_ok() => {
                            let parent = (stack.len() == place).then_some(&state);
                            fault = parent.into_iter().chain([child]).try_for_each(|waiting| {
                                memory.grow(heap_bytes(waiting))?;
                                memory.push(&mut stack, waiting.clone())
                            });
                        }
                        _ => {}
                    }
                }
                if fault.is_ok() {
                    fault = pace.work(1 + children.len());
                }
                algebra.merge(&mut sum, value);
            });
            fault.and(pace.work(1))?;
            memory.shrink(heap_bytes(&state));
            if stack.len() == place {
                heap.grow(heap_bytes(&state) + algebra.heap_bytes(&sum))?;
                table.cell(&state, || (sum, solved))?;
                solved += 1;
                context.count(1);
            } else if resumed {
                return Err(Error::law(format!(
                    "the moves of {state:?} changed between two calls"
                )));
            } else {
                // On a cycle the path repeats for ever, so one comparison a step finds it (Brent).
                let mark = path.len().checked_ilog2().map(|power| path[(1 << power) - 1]);
                if mark.is_some_and(|mark| stack[mark] == state) {
                    return Err(Error::Cycle { state: format!("{state:?}") });
                }
                memory.push(&mut path, place)?;
            }
        }
        context.plan().choose(
            table.storage(crate::space::Private(())).unwrap_or(Storage::Hash),
            super::plan::Reason::Memo,
        );
        context.plan().path = super::plan::Path::Memo;
        let value =
            |root| table.get(root).map_or_else(|| algebra.zero(), |(value, _)| value.clone());
        let roots = problem.roots().iter().map(value).collect();
        Ok(Solved { roots, chart: Some(Box::new(Memos(table, heap))) })
    }
}

/// Each value with the order in which it was found, and the account of what they own.
struct Memos<T, H>(T, H);

impl<S, V: Clone + 'static, T: Table<S, (V, usize)>, H> Chart<S, V> for Memos<T, H> {
    fn value(&self, state: &S) -> Option<Cow<'_, V>> {
        self.0.get(state).map(|(value, _)| Cow::Borrowed(value))
    }

    fn depth(&self, state: &S) -> usize {
        self.0.get(state).map_or(0, |(_, order)| usize::MAX - order)
    }
}
