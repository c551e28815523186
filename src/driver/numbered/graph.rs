//! A hypergraph whose states are known by number.

use crate::backend::{ByLevel, Indexed, Interned, List, Memory, Numbering};
use crate::driver::Job;
use crate::error::{Attempt, Error, Halt, Result, Retry};
use crate::rules::{Hypergraph, NumberedMove, NumberedMoves, Receiver};
use crate::state::{AnyState, Vertex};
use crate::weight::Parts;

/// How states get their numbers.
#[derive(Clone, Copy)]
pub enum NumberBy {
    /// From the problem's space.
    Space,
    /// As they are met, in the run's backend. It halts at more than so many.
    Arrival { limit: usize },
}

/// A problem, the settings of its run, and a numbering of its states.
pub struct Numbered<'a, 'c, W> {
    pub graph: &'c dyn Hypergraph<W>,
    pub job: &'a Job<'c>,
    pub numbering: Box<dyn Numbering + 'c>,
    limit: usize,
    /// The state in hand, and its moves in hand.
    state: Box<dyn List>,
    listed: NumberedMoves<W>,
}

impl<'a, 'c, W> Numbered<'a, 'c, W> {
    /// It has no numbers until it is [renumbered](Self::renumber).
    #[inline(never)]
    pub fn new(graph: &'c dyn Hypergraph<W>, job: &'a Job<'c>) -> Self {
        let list = || graph.state_list(job.context.memory.open());
        let numbering = Box::new(Interned(list()));
        let listed = NumberedMoves { moves: Vec::new(), children: Vec::new() };
        Self { graph, job, numbering, limit: 0, state: list(), listed }
    }

    /// The size of the space if there is one, and `usize::MAX` if that is too large to count.
    pub fn size(&self) -> Option<usize> {
        let space = self.graph.space(0).filter(|_| !self.graph.repeats_states())?;
        Some(space.size().unwrap_or(usize::MAX))
    }

    /// Starts a new numbering, and gives the roots in the plugin's order.
    #[inline(never)]
    pub fn renumber(&mut self, number_by: NumberBy) -> Attempt<Vec<usize>> {
        let graph = self.graph;
        let memory = self.job.context.memory.open();
        // The old numbering is freed before the new one takes memory.
        self.numbering = Box::new(Interned(graph.state_list(memory.open())));
        let store = self.job.store.clone();
        let own = memory.open();
        let table = move |level| {
            store.numbering(graph.state_list(own.open()), &|| graph.space(level), own.open())
        };
        (self.numbering, self.limit) = match number_by {
            NumberBy::Space => {
                (Box::new(Indexed(graph.space(0).ok_or(Error::NoSpace)?)) as _, usize::MAX)
            }
            NumberBy::Arrival { limit } if !graph.repeats_states() => (table(0)?, limit),
            NumberBy::Arrival { limit } => {
                (Box::new(ByLevel::new(Box::new(table), memory)) as _, limit)
            }
        };
        let mut roots = Vec::new();
        let mut failure = None;
        graph.roots(&mut |root| match failure.is_none().then(|| self.numbering.number(root)) {
            Some(Ok(number)) if number < self.limit => roots.push(number),
            Some(Ok(_)) => failure = Some(Halt::Retry(Retry::InArray)),
            Some(Err(error)) => failure = Some(error.into()),
            None => {}
        });
        failure.map_or(Ok(roots), Err)
    }

    /// Has `visit` take the weight and the children of each move of a state. After the first failure
    /// the other moves are skipped.
    #[inline]
    pub fn moves(
        &mut self,
        number: usize,
        mut visit: impl FnMut(Parts<W>, &[usize]) -> Attempt<()>,
    ) -> Attempt<()> {
        let Self { graph, numbering, limit, state, listed, .. } = self;
        listed.moves.clear();
        listed.children.clear();
        let take = &mut |NumberedMoves { moves, children }: &mut NumberedMoves<W>| {
            if children.iter().any(|child| child >= limit) {
                return Err(Halt::Retry(Retry::InArray));
            }
            let mut rest = &children[..];
            for NumberedMove { weight, arity } in moves.drain(..) {
                let (own, later) = rest.split_at(arity);
                visit(weight.into(), own)?;
                rest = later;
            }
            children.clear();
            Ok(())
        };
        let list = numbering.as_list();
        if let Some(done) = list.and_then(|list| graph.interned_moves(list, number, listed, take)) {
            return done;
        }
        let vertex = vertex(*graph, &**numbering, number, &mut **state)?;
        let mut numberer = Numberer {
            numbering: &mut **numbering,
            limit: *limit,
            children: &mut listed.children,
            visit,
            result: Ok(()),
        };
        graph.moves(vertex, &mut numberer);
        numberer.result
    }

    /// The state with this number, as `Debug` prints it.
    #[inline(never)]
    pub fn name(&self, number: usize) -> String {
        let mut list = self.graph.state_list(Memory::with_limit(usize::MAX));
        match vertex(self.graph, &*self.numbering, number, &mut *list) {
            Ok(Vertex { level, state }) if self.graph.repeats_states() => {
                format!("{:?}", (level, state))
            }
            Ok(Vertex { state, .. }) => format!("{state:?}"),
            Err(_) => format!("number {number}"),
        }
    }

    /// Whether first children lead down from a state for over `depth` moves. It stores nothing, and so
    /// takes far less time than a search does.
    #[inline(never)]
    pub fn is_deeper(&mut self, number: usize, depth: usize) -> Result<bool> {
        let mut state = vertex(self.graph, &*self.numbering, number, &mut *self.state)?.owned();
        // Brent's method: a path that cycles comes back to the state that it had at some power of two.
        let mut landmark = state.clone();
        let mut pace = self.job.context.pace();
        // A space that is too large to count has no indices.
        let space_of = |level| self.graph.space(level).filter(|space| space.size().is_some());
        let mut level = state.level;
        let mut space = space_of(state.level);
        for moves in 0..=depth {
            let mut first = None;
            self.graph.moves(
                state.vertex(),
                &mut |_: Option<&dyn AnyState>, _, children: &[Vertex]| {
                    first = first.take().or_else(|| Some(children.first()?.owned()));
                },
            );
            let Some(child) = first.filter(|child| *child != landmark) else { return Ok(false) };
            if child.level != level {
                (level, space) = (child.level, space_of(child.level));
            }
            // The search reports a state outside the space, about which the rules must not be asked.
            if space.as_ref().is_some_and(|space| space.index(&*child.state).is_none()) {
                return Ok(false);
            }
            state = child;
            if moves.is_power_of_two() {
                landmark = state.clone();
            }
            pace.work(1)?;
        }
        Ok(true)
    }
}

/// The vertex with this `number`, whose state it puts in `list`.
#[inline]
fn vertex<'l, W>(
    graph: &dyn Hypergraph<W>,
    numbering: &dyn Numbering,
    number: usize,
    list: &'l mut dyn List,
) -> Result<Vertex<'l>> {
    list.truncate(0);
    numbering.copy(number..number + 1, list)?;
    let state = list.get(0);
    let level = if graph.repeats_states() { numbering.level(number) } else { graph.level(state) };
    Ok(Vertex { level, state })
}

/// Numbers the children of each move, and passes the move on.
struct Numberer<'a, F> {
    numbering: &'a mut dyn Numbering,
    limit: usize,
    children: &'a mut Vec<usize>,
    visit: F,
    result: Attempt<()>,
}

impl<W, F: FnMut(Parts<W>, &[usize]) -> Attempt<()>> Receiver<W> for Numberer<'_, F> {
    #[inline]
    fn add(&mut self, _: Option<&dyn AnyState>, weight: Parts<W>, children: &[Vertex]) {
        if self.result.is_err() {
            return;
        }
        self.children.clear();
        for &child in children {
            match self.numbering.number(child) {
                Ok(number) if number < self.limit => self.children.push(number),
                Ok(_) => return self.result = Err(Halt::Retry(Retry::InArray)),
                Err(error) => return self.result = Err(error.into()),
            }
        }
        if let Err(halt) = (self.visit)(weight, self.children) {
            self.result = Err(halt);
        }
    }

    fn warn(&mut self, error: Error) {
        if self.result.is_ok() {
            self.result = Err(error.into());
        }
    }
}
