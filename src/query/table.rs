//! The value of every state, and what to do there.

use std::cell::RefCell;
use std::collections::VecDeque;

use super::agenda::Tier;
use super::charted::Charted;
use super::lazy::{Cursor, Lazy};
use super::outside::{Outside, Scope};
use super::walk::Walker;
use super::{Evaluate, Outcome, Run};
use crate::backend::List;
use crate::driver::{Course, Driver, Focus, ForwardValues, Job, Keep, Stats, route};
use crate::error::Result;
use crate::merge::{Merge, Selective};
use crate::rules::{Hypergraph, as_layered};
use crate::space::Space;
use crate::state::{AnyState, OwnedVertex, Vertex, hash_of};
use crate::transition::{Layered, Layers, Problem};
use crate::weight::Weight;

impl<'p, V: Driver + 'p> Run<'p, V> {
    /// The value of every reachable state under `algebra`. It never prunes.
    ///
    /// **Cost:** one pass of the driver that keeps its table, or checkpoints if that does not fit.
    pub fn table<M: Merge<V::Weight>>(&self, algebra: &'p M) -> Result<ValueTable<'p, V, &'p M>> {
        algebra.validate()?;
        let (view, job) = (self.view, Job::new(&self.options, Keep::All));
        let evaluate = Box::new(move |job: &Job<'p>| route::evaluate(view, job, algebra));
        AnyValueTable::new(view.rules().graph(), algebra, job, evaluate)
            .map(|table| ValueTable { table, view })
    }
}

impl<'p, P: Layered> Run<'p, Layers<'p, P>> {
    /// Each state that the steps reach after the last layer, with the merge of the paths that lead
    /// to it under `algebra`. It need not be one in which a solution may end. A state whose value is the
    /// algebra's zero is left out. The states are in the order of their space, if there is one.
    ///
    /// **Cost:** that of [`table`](Self::table), and a pass forward, as for [`ValueTable::forward`].
    #[expect(clippy::type_complexity, reason = "an alias would hide the pairs")]
    pub fn last_layer<M: Merge<P::Weight>>(
        &self,
        algebra: &M,
    ) -> Result<Outcome<Vec<(P::State, M::Value)>>> {
        algebra.validate()?;
        let Layers(problem) = self.view;
        let table = self.table(algebra)?;
        let mut values = Vec::new();
        let last = problem.layers();
        table.table.0.borrow_mut().read(|reader| {
            values.clear();
            let span = reader.walker.charted.chart.span(last).unwrap_or_default();
            if let Some((rows, space)) = reader.rows(problem)?.zip(problem.space(last)) {
                for index in span {
                    values.extend(rows(last, index)?.map(|value| (space.state(index), value)));
                }
                return Ok(());
            }
            reader.last_layer(last, &mut |state, value| {
                values.push((state.typed::<P::State>().clone(), value.clone()));
            })
        })?;
        if let Some(space) = problem.space(problem.layers()).filter(|space| space.size().is_some())
        {
            values.sort_by_cached_key(|(state, _)| space.index(state));
        }
        Ok(Outcome { value: values, stats: table.stats() })
    }
}

/// The values of a problem's states under an algebra `M`, from [`Run::table`]. A state of a layered
/// problem is a pair of a layer and the plugin's state.
///
/// A state that no root reaches gives `None`, or its right answer if the backend happens to hold that.
/// An array does not count a move of such a state that leaves the space.
///
/// **Cost:** the table holds the run's memory, and the run's limits go on applying. A layered table
/// that did not fit recomputes layers from checkpoints, which is quickest from early layers to late.
///
/// # Errors
/// Each method fails at a limit, as a query does.
pub struct ValueTable<'p, V: Problem, M: Merge<V::Weight>> {
    table: AnyValueTable<'p, V::Weight, M>,
    view: V,
}

impl<'p, V: Driver, M: Merge<V::Weight> + Copy + 'p> ValueTable<'p, V, M> {
    /// The merge of the solutions of `state`, or `None` if that is the algebra's zero.
    pub fn value(&self, state: &V::State) -> Result<Option<M::Value>> {
        self.table.value(V::vertex(state))
    }

    /// The label of the first best move of `state`. It is `None` if the state has no solution, or
    /// if that move has no label.
    pub fn best_move(&self, state: &V::State) -> Result<Option<V::Move>>
    where
        M: Selective<V::Weight>,
    {
        Ok(self.table.best_move(V::vertex(state))?.map(|label| label.typed::<V::Move>().clone()))
    }

    /// The labels of the first best solution of `state`, as [`Solution::moves`](crate::Solution::moves)
    /// orders them, or `None` if it has no solution.
    pub fn solution_from(&self, state: &V::State) -> Result<Option<Vec<V::Move>>>
    where
        M: Selective<V::Weight>,
    {
        Ok(self.table.solution_from(V::vertex(state))?.map(|mut labels| labels.take()))
    }

    /// Every reachable state once, with its value, zero included. Parents come before their
    /// children, so layers come in order. The iterator ends after an error.
    ///
    /// **Cost:** a pass over the moves, which hashes the states that wait for their turn.
    pub fn states(&self) -> impl Iterator<Item = Result<(V::State, M::Value)>> {
        self.table
            .states()
            .map(|entry| entry.map(|(state, value)| (V::state(state.vertex()), value)))
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.table.stats()
    }
}

impl<'p, P: Layered, M: Merge<P::Weight> + Copy + 'p> ValueTable<'p, Layers<'p, P>, M> {
    /// The merge of the paths from the start to `state`, or `None` if that is the algebra's zero. It
    /// may be asked about any state.
    ///
    /// **Cost:** a pass over the layers before it: on dense storage by the row operations, and elsewhere
    /// a move at a time. It is quickest from early layers to late. To go back, the table keeps layers while
    /// they take at most half of the free memory, and otherwise starts over.
    pub fn forward(&self, state: &(usize, P::State)) -> Result<Option<M::Value>> {
        let (Layers(problem), &(layer, ref own)) = (self.view, state);
        self.table.0.borrow_mut().read(|reader| match reader.rows(problem)? {
            None => reader.forward(Layers::<P>::vertex(state)),
            Some(_) if layer > problem.layers() => Ok(None),
            Some(rows) => problem
                .space(layer)
                .and_then(|space| space.index(own))
                .map_or(Ok(None), |index| rows(layer, index)),
        })
    }
}

/// A [`ValueTable`] with the types of its states and labels hidden.
pub(crate) struct AnyValueTable<'p, W, M: Merge<W>>(RefCell<Lazy<'p, Reader<'p, W, M>>>);

impl<'p, W: Weight, M: Merge<W> + Copy + 'p> AnyValueTable<'p, W, M> {
    #[inline(never)]
    pub fn new(
        graph: &'p dyn Hypergraph<W>,
        algebra: M,
        job: Job<'p>,
        evaluate: Evaluate<'p, M::Value>,
    ) -> Result<Self> {
        let reader = Lazy::new(job, move |job| {
            let charted = Charted::new(graph, algebra, evaluate(job)?, job.context.clone());
            Ok(Reader { walker: Walker::new(charted), forward: None, rows: None })
        });
        reader.map(|reader| Self(reader.into()))
    }

    fn read<R>(&self, mut read: impl FnMut(&mut Walker<'p, W, M>) -> Result<R>) -> Result<R> {
        self.0.borrow_mut().read(|reader| read(&mut reader.walker))
    }

    fn value(&self, vertex: Vertex) -> Result<Option<M::Value>> {
        self.read(|Walker { charted, .. }| {
            charted.chart.focus(vertex, Focus::Own)?;
            let value = charted.chart.value(vertex).map(|value| value.into_owned());
            Ok(value.filter(|value| *value != charted.zero))
        })
    }

    pub fn best_move(&self, vertex: Vertex) -> Result<Option<Box<dyn AnyState>>>
    where
        M: Selective<W>,
    {
        self.read(|walker| Ok(walker.best_move(vertex)?.flatten().map(|label| label.boxed())))
    }

    fn solution_from(&self, vertex: Vertex) -> Result<Option<Box<dyn List>>>
    where
        M: Selective<W>,
    {
        self.read(|walker| {
            let is_solvable = walker.best_move(vertex)?.is_some();
            let last = &mut |values: &[M::Value]| values.len() - 1;
            is_solvable.then(|| walker.walk_from(Some(vertex), last, &mut |_| true)).transpose()
        })
    }

    pub fn states(&self) -> impl Iterator<Item = Result<(OwnedVertex, M::Value)>> {
        let mut cursor = Cursor::new(&mut self.0.borrow_mut());
        std::iter::from_fn(move || {
            cursor.next(
                &mut self.0.borrow_mut(),
                |reader| TierOrder::new(&mut reader.walker.charted),
                |order, reader| order.next(&mut reader.walker.charted),
                |(state, _)| hash_of(state),
            )
        })
    }

    pub fn stats(&self) -> Stats {
        self.0.borrow().context.stats()
    }
}

/// A chart, and the forward values that have been read from it.
struct Reader<'p, W, M: Merge<W>> {
    walker: Walker<'p, W, M>,
    forward: Option<Forward<W, M>>,
    /// The pass in rows, once it has been asked for, if the chart is dense.
    rows: Option<Option<ForwardValues<'p, M::Value>>>,
}

/// A pass from the start, and the last tiers that it has passed.
struct Forward<W, M: Merge<W>> {
    pass: Outside<W, M>,
    passed: VecDeque<Box<Tier<M::Value>>>,
    /// The least depth that has not been dropped, and the memory of `passed`.
    kept: usize,
    bytes: usize,
}

impl<'p, W: Weight, M: Merge<W> + Copy + 'p> Reader<'p, W, M> {
    /// The forward values of `problem` by layer and index, if the chart is dense.
    #[inline]
    fn rows<P: Layered<Weight = W>>(
        &mut self,
        problem: &'p P,
    ) -> Result<Option<&mut ForwardValues<'p, M::Value>>> {
        if self.rows.is_none() {
            let Charted { chart, context, algebra, .. } = &self.walker.charted;
            let course = Course::of(&**chart, as_layered::<_, W>(problem), context)?;
            self.rows = Some(course.map(|course| route::forward(problem, course, *algebra)));
        }
        Ok(self.rows.as_mut().and_then(Option::as_mut))
    }

    /// Visits the states of the layer `last` whose forward values are not zero.
    fn last_layer(
        &mut self,
        last: usize,
        visit: &mut dyn FnMut(&dyn AnyState, &M::Value),
    ) -> Result<()> {
        let charted = &mut self.walker.charted;
        let mut pass = Outside::new(charted, Scope::Outside)?;
        while let Some(tier) = pass.advance(charted)? {
            for (vertex, values) in tier.iter().filter(|(vertex, _)| vertex.level == last) {
                if values.outside != charted.zero {
                    visit(vertex.state, &values.outside);
                }
            }
        }
        Ok(())
    }

    fn forward(&mut self, vertex: Vertex) -> Result<Option<M::Value>> {
        let charted = &mut self.walker.charted;
        let depth = charted.chart.depth(&vertex);
        let mut forward = match self.forward.take().filter(|forward| forward.kept <= depth) {
            Some(forward) => forward,
            None => {
                let pass = Outside::new(charted, Scope::Outside)?;
                Forward { pass, passed: VecDeque::new(), kept: 0, bytes: 0 }
            }
        };
        while forward.pass.depth().is_some_and(|next| next <= depth) {
            while forward.bytes > charted.context.memory.available()
                && let Some(dropped) = forward.passed.pop_front()
            {
                forward.kept = dropped.depth + 1;
                forward.bytes -= dropped.bytes();
            }
            let Some(tier) = forward.pass.advance(charted)? else { break };
            forward.bytes += tier.bytes();
            forward.passed.push_back(tier);
        }
        let passed = &self.forward.insert(forward).passed;
        let place = passed.binary_search_by_key(&depth, |tier| tier.depth).ok();
        let value =
            place.and_then(|place| passed[place].find(vertex)).map(|values| &values.outside);
        Ok(value.filter(|&value| *value != charted.zero).cloned())
    }
}

/// A pass over the reachable states, and its place in the last tier.
struct TierOrder<W, M: Merge<W>> {
    pass: Outside<W, M>,
    tier: Option<Box<Tier<M::Value>>>,
    place: usize,
}

impl<W: Weight, M: Merge<W> + Copy> TierOrder<W, M> {
    fn new(charted: &mut Charted<W, M>) -> Result<Self> {
        // No other storage could take up a list in this order, so where memory is short, a dry run
        // first makes sure that it fits.
        let memory = &charted.context.memory;
        let is_short = memory.peak() > memory.available() / 64;
        if is_short && charted.context.plan().orders_by_index() {
            Outside::new(charted, Scope::Reachable)?.finish(charted)?;
        }
        Ok(Self { pass: Outside::new(charted, Scope::Reachable)?, tier: None, place: 0 })
    }

    fn next(&mut self, charted: &mut Charted<W, M>) -> Result<Option<(OwnedVertex, M::Value)>> {
        loop {
            while let Some((vertex, values)) =
                self.tier.as_ref().and_then(|tier| tier.get(self.place))
            {
                self.place += 1;
                if charted.graph.is_stated(vertex) {
                    return Ok(Some((vertex.owned(), values.inside.clone())));
                }
            }
            // The last tier goes before the next one takes memory.
            (self.tier, self.place) = (None, 0);
            let Some(tier) = self.pass.advance(charted)? else { return Ok(None) };
            self.tier = Some(tier);
        }
    }
}
