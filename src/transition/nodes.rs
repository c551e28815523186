//! The one implementation of [`Rules`], and a lattice seen as a hypergraph.

use std::ops::Range;

use fearless_simd::Level;

use super::lattice::KINDS;
use super::{Lattice, Moves, Node, Problem, Region, Rules, Sealed, Step, Transition, objective_of};
use crate::error::{Error, Result};
use crate::space::Space;
use crate::vectorize::vectorized;
use crate::weight::{Goal, Lanes, NumberType, Weight, Word, recast};

/// The kinds that skip elements before a start: of both sequences, and then of only one. So each
/// start is reached in one way, and within any band.
const BOTH: usize = KINDS;
const FIRST: usize = KINDS + 1;
const SECOND: usize = KINDS + 2;

/// The [`Transition`] view of a [`Lattice`]. Each move has one child or none. A solution that may
/// start away from the corner gets there by free steps, through nodes whose kinds are 32 or more.
#[derive(Debug)]
pub struct Nodes<'p, P>(pub(crate) &'p P);

impl<'p, P: Lattice> Nodes<'p, P> {
    /// The view of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self(problem)
    }
}

impl<P> Clone for Nodes<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Nodes<'_, P> {}

#[diagnostic::do_not_recommend]
impl<P: Lattice> Problem for Nodes<'_, P> {
    type State = Node;
    type Move = P::Move;
    type Weight = P::Weight;
    const GOAL: Goal = P::GOAL;
}

impl<P: Lattice> Transition for Nodes<'_, P> {
    fn roots(&self) -> Vec<Node> {
        Vec::from_iter(Outline::of(self.0).root())
    }

    fn moves(&self, &node: &Node, moves: &mut impl Moves<Self>) {
        node_moves(self.0, node, |label, weight, children| moves.add(label, weight, children));
    }

    fn space(&self) -> Option<impl Space<Node>> {
        Some(Outline::of(self.0))
    }
}

/// Gives `add` the label, the weight and the children of each move of `node`.
#[inline(always)]
pub(crate) fn node_moves<P: Lattice, W: Weight>(
    problem: &P,
    node: Node,
    mut add: impl FnMut(Option<P::Move>, W, &[Node]),
) {
    let outline = Outline::without_steps(problem);
    let free = W::default();
    for &Skip { offset, kind } in skips(outline.starts, node.kind) {
        if let Some(next) = outline.next(node, offset, kind) {
            add(None, free, &[next]);
        }
    }
    let first_is_used_up = node.i == outline.extents[0];
    let second_is_used_up = node.j == outline.extents[1];
    let ends = match problem.ends(if node.is_stated() { node.kind } else { 0 }) {
        Region::Nowhere => false,
        Region::Corner => first_is_used_up && second_is_used_up,
        Region::Edges => first_is_used_up || second_is_used_up,
        Region::Anywhere => true,
    };
    if ends {
        add(None, free, &[]);
    }
    steps_of_lattice(problem, None, &mut |StepForm { step, weights }, label| {
        for offset in step.offsets().filter(|_| step.leaves(node.kind)) {
            if let Some(next) = outline.next(node, offset, step.to)
                && let Some(weight) = weights.at(node.i, node.j)
                && !objective_of::<P>().forbids(weight)
            {
                add(label(node.i, node.j), weight, &[next]);
            }
        }
    });
}

/// A free step that passes over elements before a solution starts.
pub(crate) struct Skip {
    pub offset: [usize; 2],
    /// The kind of the node that it reaches.
    pub kind: usize,
}

/// The free steps out of a node of this `kind`. The plugin's own kinds have none.
pub(crate) fn skips(starts: Region, kind: usize) -> &'static [Skip] {
    const ALL: &[Skip] = &[
        Skip { offset: [1, 1], kind: BOTH },
        Skip { offset: [1, 0], kind: FIRST },
        Skip { offset: [0, 1], kind: SECOND },
    ];
    match kind {
        BOTH if starts == Region::Anywhere => ALL,
        BOTH => &ALL[1..],
        FIRST => &ALL[1..2],
        SECOND => &ALL[2..],
        _ => &[],
    }
}

/// One call of [`Rules`] as data.
pub struct StepForm<'a, W> {
    pub step: Step,
    pub weights: StepWeights<'a, W>,
}

/// The weights of a step. `None` is no step.
#[derive(Clone, Copy)]
pub enum StepWeights<'a, W> {
    Constant(W),
    Along { axis: usize, weight: &'a dyn Fn(usize) -> Option<W> },
    Pairs(&'a dyn PairWeights<W>),
}

impl<W: Copy> StepWeights<'_, W> {
    /// The weight of the step that leaves the positions `i` and `j`.
    #[inline]
    pub fn at(&self, i: usize, j: usize) -> Option<W> {
        match *self {
            Self::Constant(weight) => Some(weight),
            Self::Along { axis, weight } => weight([i, j][axis]),
            Self::Pairs(pairs) => pairs.at(i, j),
        }
    }
}

/// The two sequences of a call of `pairs`, and the weight of a pair of their elements.
pub trait PairWeights<W> {
    fn lengths(&self) -> [usize; 2];

    /// It is `None` where either sequence has no element.
    fn at(&self, i: usize, j: usize) -> Option<W>;

    /// Writes the weights at `(i, j)`, `(i + 1, j - 1)` and so on, where both sequences have
    /// elements. Says whether all of them are steps, and otherwise marks in `is_step` those that are.
    fn anti_diagonal(&self, i: usize, j: usize, weights: &mut [W], is_step: &mut [bool]) -> bool;

    /// As `anti_diagonal`, for float weights that are wanted as costs. Says whether they are accepted.
    fn costs(&self, i: usize, j: usize, lanes: Lanes<f64>, costs: &mut [f64]) -> bool;

    /// Among some `letters` of one sequence, given by their positions, the place of the one that
    /// equals the element at `position`. If none does, it is their number.
    fn find_letter(&self, axis: usize, letters: &[usize], position: usize) -> usize;
}

struct Pairs<'a, A, B, F> {
    first: &'a [A],
    second: &'a [B],
    weight: F,
}

impl<A, B, F> Pairs<'_, A, B, F> {
    /// The weight at each place among `count` nodes of an anti-diagonal, from `(i, j)` on.
    #[inline(always)]
    fn along<R>(&self, i: usize, j: usize, count: usize) -> impl Fn(usize) -> R
    where
        F: Fn(&A, &B) -> R,
    {
        let first = &self.first[i..][..count];
        let second = &self.second[j + 1 - count..][..count];
        #[inline(always)]
        move |place| (self.weight)(&first[place], &second[count - 1 - place])
    }
}

#[expect(clippy::needless_range_loop, reason = "with one counter the loops vectorise")]
impl<A, B, Own, W, F> PairWeights<W> for Pairs<'_, A, B, F>
where
    A: PartialEq,
    B: PartialEq,
    Own: Weight,
    W: Weight,
    F: Fn(&A, &B) -> Option<Own>,
{
    fn lengths(&self) -> [usize; 2] {
        [self.first.len(), self.second.len()]
    }

    fn at(&self, i: usize, j: usize) -> Option<W> {
        (self.weight)(self.first.get(i)?, self.second.get(j)?).map(recast)
    }

    fn anti_diagonal(&self, i: usize, j: usize, weights: &mut [W], is_step: &mut [bool]) -> bool {
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                let count = weights.len();
                let weight = self.along(i, j, count);
                let is_step = &mut is_step[..count];
                let mut all = true;
                for place in 0..count {
                    let weight = weight(place);
                    all &= weight.is_some();
                    weights[place] = recast(weight.unwrap_or_default());
                }
                for place in 0..if all { 0 } else { count } {
                    is_step[place] = weight(place).is_some();
                }
                all
            },
        )
    }

    fn costs(&self, i: usize, j: usize, lanes: Lanes<f64>, costs: &mut [f64]) -> bool {
        NumberType::of::<Own>().is_float()
            && vectorized(
                Level::new(),
                #[inline(always)]
                move || {
                    let weight = self.along(i, j, costs.len());
                    let mut faults = 0;
                    for place in 0..costs.len() {
                        costs[place] = match weight(place) {
                            Some(weight) => lanes.cost(weight, &mut faults),
                            None => f64::INFINITY,
                        };
                    }
                    faults >= 0
                },
            )
    }

    fn find_letter(&self, axis: usize, letters: &[usize], position: usize) -> usize {
        match axis {
            0 => find_letter(self.first, letters, position),
            _ => find_letter(self.second, letters, position),
        }
    }
}

fn find_letter<T: PartialEq>(sequence: &[T], letters: &[usize], position: usize) -> usize {
    // Which letter it is cannot be predicted, so the search has no early end.
    let element = &sequence[position];
    let mut found = letters.len();
    for (place, &letter) in letters.iter().enumerate() {
        found = std::hint::select_unpredictable(sequence[letter] == *element, place, found);
    }
    found
}

/// The label of a step that leaves two positions.
type StepLabel<'a, P> = &'a dyn Fn(usize, usize) -> Option<<P as Problem>::Move>;
type VisitStep<'a, P, W> = &'a mut dyn FnMut(StepForm<W>, StepLabel<P>);

/// Shows `visit` the call with the number `only`, or every call in order.
#[inline(never)]
pub(crate) fn steps_of_lattice<P: Lattice, W: Weight>(
    problem: &P,
    only: Option<usize>,
    visit: VisitStep<P, W>,
) {
    problem.rules(&mut StepForms { calls: 0, only, visit });
}

struct StepForms<'a, P: Problem, W> {
    calls: usize,
    only: Option<usize>,
    visit: VisitStep<'a, P, W>,
}

impl<P: Problem, W: Weight> StepForms<'_, P, W> {
    #[inline(always)]
    fn show<L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        weights: StepWeights<W>,
        label: impl Fn(usize, usize) -> L,
    ) {
        if self.only.is_none_or(|only| only == self.calls) {
            (self.visit)(StepForm { step: step.into(), weights }, &|i, j| label(i, j).into());
        }
        self.calls += 1;
    }
}

impl<P: Problem, W: Weight> Sealed for StepForms<'_, P, W> {}

impl<P: Problem, W: Weight> Rules<P> for StepForms<'_, P, W> {
    #[inline]
    fn step<L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        weight: P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) {
        self.show(step, StepWeights::Constant(recast(weight)), label);
    }

    #[inline]
    fn along<V: Into<Option<P::Weight>>, L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        axis: usize,
        weight: impl Fn(usize) -> V,
        label: impl Fn(usize, usize) -> L,
    ) {
        let weight = &|at| weight(at).into().map(recast);
        self.show(step, StepWeights::Along { axis, weight }, label);
    }

    #[inline]
    fn pairs<A: PartialEq, B: PartialEq, V: Into<Option<P::Weight>>, L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        first: &[A],
        second: &[B],
        weight: impl Fn(&A, &B) -> V,
        label: impl Fn(usize, usize) -> L,
    ) {
        let pairs = Pairs { first, second, weight: |a: &A, b: &B| weight(a, b).into() };
        self.show(step, StepWeights::Pairs(&pairs), label);
    }
}

/// The geometry of a lattice. As a space it holds the whole table, whatever the band.
#[derive(Clone, Copy)]
pub struct Outline {
    pub extents: [usize; 2],
    /// The most by which `i` may exceed `j`, and `j` exceed `i`.
    pub band: [usize; 2],
    pub starts: Region,
    /// One more than the greatest kind that a step reaches.
    stated: usize,
    /// The most and the fewest anti-diagonals that a step advances.
    pub reach: usize,
    shortest: usize,
}

impl Outline {
    #[inline]
    pub fn of<P: Lattice>(problem: &P) -> Self {
        let mut outline = Self::without_steps(problem);
        steps_of_lattice::<_, Word>(problem, None, &mut |form, _| outline.add(form.step));
        outline
    }

    #[inline]
    fn without_steps(problem: &impl Lattice) -> Self {
        let extents = problem.extents();
        let starts = problem.starts();
        let sides = problem.band_sides().unwrap_or(extents);
        let band = [sides[0].min(extents[0]), sides[1].min(extents[1])];
        let reach = if starts == Region::Anywhere { 2 } else { 1 };
        Self { extents, band, starts, stated: 1, reach, shortest: 1 }
    }

    /// Fails if a step stays where it is, or if positions could overflow.
    pub fn validate(&self) -> Result<()> {
        const LONGEST: usize = usize::MAX / 8;
        if self.shortest == 0 {
            Err(Error::law("a step by [0, 0] could cycle; each must advance a sequence"))
        } else if self.extents.iter().any(|&extent| extent > LONGEST) {
            Err(Error::TooLarge { what: "elements in a sequence", limit: LONGEST })
        } else {
            Ok(())
        }
    }

    pub fn root(&self) -> Option<Node> {
        let kind = if self.starts == Region::Corner { 0 } else { BOTH };
        (self.starts != Region::Nowhere).then_some(Node { i: 0, j: 0, kind })
    }

    /// The number of the last anti-diagonal. A node is on the one numbered `i + j`.
    pub fn last(&self) -> usize {
        self.extents[0] + self.extents[1]
    }

    /// The values of `i` on an anti-diagonal. Neither end falls from one to the next.
    #[inline]
    pub fn span(&self, diagonal: usize) -> Range<usize> {
        let [rows, columns] = self.extents;
        let [below, above] = self.band;
        let start =
            diagonal.saturating_sub(columns).max(diagonal.saturating_sub(above).div_ceil(2));
        let end = rows.min(diagonal).min((diagonal + below) / 2) + 1;
        start.min(end)..end
    }

    /// The node that a step from `node` reaches, unless that is outside the table or its band.
    #[inline(always)]
    fn next(&self, node: Node, offset: [usize; 2], kind: usize) -> Option<Node> {
        let i = node.i.checked_add(offset[0])?;
        let j = node.j.checked_add(offset[1])?;
        let inside = i <= self.extents[0] && j <= self.extents[1];
        (inside && i.abs_diff(j) <= self.band[usize::from(j > i)]).then_some(Node { i, j, kind })
    }

    /// The number of kinds, the engine's included.
    #[inline]
    pub fn kinds(&self) -> usize {
        self.stated + if self.starts == Region::Corner { 0 } else { SECOND + 1 - BOTH }
    }

    /// The place of `kind` among them all.
    #[inline]
    fn place(&self, kind: usize) -> Option<usize> {
        match kind.checked_sub(BOTH) {
            None => Some(kind).filter(|&kind| kind < self.stated),
            Some(own) => self.stated.checked_add(own).filter(|&place| place < self.kinds()),
        }
    }

    /// The inverse of `place`.
    #[inline]
    pub fn kind(&self, place: usize) -> usize {
        place.checked_sub(self.stated).map_or(place, |own| BOTH + own)
    }

    #[inline]
    fn add(&mut self, step: Step) {
        self.stated = self.stated.max(step.to + 1);
        for [i, j] in step.offsets() {
            self.reach = self.reach.max(i + j);
            self.shortest = self.shortest.min(i + j);
        }
    }
}

impl Space<Node> for Outline {
    fn size(&self) -> Option<usize> {
        let [rows, columns] = self.extents.map(|extent| extent.checked_add(1));
        rows?.checked_mul(columns?)?.checked_mul(self.kinds())
    }

    fn index(&self, &Node { i, j, kind }: &Node) -> Option<usize> {
        let place = self.place(kind).filter(|_| i <= self.extents[0] && j <= self.extents[1])?;
        Some((i * (self.extents[1] + 1) + j) * self.kinds() + place)
    }

    fn state(&self, index: usize) -> Node {
        let cell = index / self.kinds();
        let columns = self.extents[1] + 1;
        Node { i: cell / columns, j: cell % columns, kind: self.kind(index % self.kinds()) }
    }
}
