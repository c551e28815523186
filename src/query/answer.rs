//! What the queries return.

use std::fmt;

use crate::backend::List;
use crate::driver::Stats;
use crate::error::{Error, Result};
use crate::rules::Hypergraph;
use crate::state::{OwnedVertex, Vertex};
use crate::transition::Problem;
use crate::weight::{Cost, Objective, Scalar};

/// A [`Solution`] with the type of its labels hidden.
pub(crate) struct AnySolution {
    pub value: Scalar,
    pub moves: Box<dyn List>,
}

impl AnySolution {
    /// Fails unless the weight type holds the value that this `cost` has under `goal`.
    pub fn new(objective: Objective, cost: Cost, moves: Box<dyn List>) -> Result<Self> {
        Ok(Self { value: objective.value(cost)?.ok_or(Error::Overflow)?, moves })
    }
}

/// An [`Answer`] with the types of its states and labels hidden.
pub(crate) struct AnyAnswer {
    pub value: Option<Scalar>,
    pub bound: Option<Scalar>,
    pub optimal: bool,
    pub roots: Vec<OwnedVertex>,
    pub solutions: Vec<AnySolution>,
    pub stats: Stats,
    /// The limit that ended the search, if one did.
    pub stopped: Option<Error>,
}

impl AnyAnswer {
    /// The proved best `value` of a `graph` with one root, without a solution.
    pub fn proved<W>(graph: &dyn Hypergraph<W>, value: Option<Scalar>, stats: Stats) -> Self {
        let mut roots = Vec::new();
        graph.roots(&mut |root| roots.extend(value.map(|_| root.owned())));
        let solutions = Vec::new();
        Self { value, bound: value, optimal: true, roots, solutions, stats, stopped: None }
    }

    /// The answer, unless a limit ended the search for it.
    pub fn finished(self) -> Result<Self> {
        self.stopped.clone().map_or(Ok(self), Err)
    }
}

/// The result of a query, and what the run used.
#[derive(Clone, Debug)]
pub struct Outcome<T> {
    pub(crate) value: T,
    pub(crate) stats: Stats,
}

impl<T> Outcome<T> {
    /// The result.
    pub fn value(&self) -> &T {
        &self.value
    }

    /// The result, owned.
    pub fn into_value(self) -> T {
        self.value
    }

    /// What the run used.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

/// One solution of a problem.
pub struct Solution<P: Problem> {
    pub(super) value: P::Weight,
    pub(super) moves: Vec<P::Move>,
}

impl<P: Problem> Solution<P> {
    pub(crate) fn typed(AnySolution { value, mut moves }: AnySolution) -> Self {
        Self { value: value.typed(), moves: moves.take() }
    }

    /// The sum of its weights; 0 under [`Goal::Any`](crate::Goal::Any).
    pub fn value(&self) -> P::Weight {
        self.value
    }

    /// The labels of its moves: each move before those of its children, and the children from
    /// left to right. For a layered problem, that is the order of play.
    pub fn moves(&self) -> &[P::Move] {
        &self.moves
    }

    pub(crate) fn into_moves(self) -> Vec<P::Move> {
        self.moves
    }
}

impl<P: Problem> Clone for Solution<P> {
    fn clone(&self) -> Self {
        Self { value: self.value, moves: self.moves.clone() }
    }
}

impl<P: Problem<Weight: PartialEq>> PartialEq for Solution<P> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value && self.moves == other.moves
    }
}

impl<P: Problem> fmt::Debug for Solution<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Solution");
        fields.field("value", &self.value).field("moves", &self.moves).finish()
    }
}

/// The best that a problem's goal can do.
pub struct Answer<P: Problem> {
    pub(super) value: Option<P::Weight>,
    pub(super) bound: Option<P::Weight>,
    pub(super) optimal: bool,
    pub(super) roots: Vec<P::State>,
    pub(super) solutions: Vec<Solution<P>>,
    pub(super) stats: Stats,
}

impl<P: Problem> Answer<P> {
    /// `key` gives the plugin's name for a root.
    pub(crate) fn typed(answer: AnyAnswer, key: fn(Vertex) -> P::State) -> Self {
        let AnyAnswer { value, bound, optimal, stats, .. } = answer;
        let (value, bound) = (value.map(Scalar::typed), bound.map(Scalar::typed));
        let (mut roots, mut solutions) = (Vec::new(), Vec::new());
        for root in answer.roots {
            roots.push(key(root.vertex()));
        }
        for solution in answer.solutions {
            solutions.push(Solution::typed(solution));
        }
        Self { value, bound, optimal, roots, solutions, stats }
    }

    pub(crate) fn into_solutions(self) -> Vec<Solution<P>> {
        self.solutions
    }

    /// The value of the best solution found, or `None` if none was.
    pub fn value(&self) -> Option<P::Weight> {
        self.value
    }

    /// Whether it is proved that nothing is better, or that there is no solution. Only a
    /// [beam](crate::Run::beam) or a [stopped](Stopped) search leaves that open.
    pub fn is_optimal(&self) -> bool {
        self.optimal
    }

    /// A value that no solution beats, if one is known. It equals an optimal value.
    pub fn bound(&self) -> Option<P::Weight> {
        self.bound
    }

    /// The roots that reach the value. Under [`Goal::Any`](crate::Goal::Any), that is every root
    /// with a solution.
    pub fn roots(&self) -> &[P::State] {
        &self.roots
    }

    /// After [`Run::witness`](crate::Run::witness), the best solution, or under
    /// [`Goal::Any`](crate::Goal::Any) one for each of the [roots](Self::roots). Otherwise empty.
    pub fn solutions(&self) -> &[Solution<P>] {
        &self.solutions
    }

    /// What the run used.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

impl<P: Problem> fmt::Debug for Answer<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Answer");
        fields.field("value", &self.value).field("optimal", &self.optimal);
        fields.field("solutions", &self.solutions).finish_non_exhaustive()
    }
}

/// An [`Error`] that stopped the search for the best solution, with what it had found by then.
/// The `?` operator turns it into the plain error.
pub struct Stopped<P: Problem> {
    pub(super) error: Error,
    pub(super) best: Option<Box<Answer<P>>>,
}

impl<P: Problem> Stopped<P> {
    /// Why the search stopped.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The best solution and bound so far, if a pruned search had found a solution.
    pub fn best(&self) -> Option<&Answer<P>> {
        self.best.as_deref()
    }
}

impl<P: Problem> From<Error> for Stopped<P> {
    fn from(error: Error) -> Self {
        Self { error, best: None }
    }
}

impl<P: Problem> From<Stopped<P>> for Error {
    fn from(stopped: Stopped<P>) -> Self {
        stopped.error
    }
}

impl<P: Problem> fmt::Debug for Stopped<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Stopped");
        fields.field("error", &self.error).field("best", &self.best).finish()
    }
}

impl<P: Problem> fmt::Display for Stopped<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(formatter)
    }
}

impl<P: Problem> std::error::Error for Stopped<P> {}
