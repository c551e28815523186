//! The rules of a lattice without their weights: the stencils that make the row of each kind.
//!
//! `record` builds a scheme by following the steps from the root's kind, and `tile` carries out its
//! stencils on each anti-diagonal. Weights are named by their number in the record.

use crate::kernel::TERMS;
use crate::transition::{Outline, Region, Skip, Step, skips};

/// The number of the weights of a free move. Those of the plugin's calls follow it.
pub(super) const FREE: usize = 0;

#[derive(Clone)]
pub(super) struct Scheme {
    pub outline: Outline,
    /// The kinds that the root reaches. Each has a row of every anti-diagonal, in this order.
    pub kinds: Vec<KindTerms>,
    pub stencils: Vec<StencilTerms>,
}

/// A kind of node: where its solutions may end, and the steps that leave it.
#[derive(Clone)]
pub(super) struct KindTerms {
    pub number: usize,
    pub ends: Region,
    pub terms: Vec<StepTerm>,
}

/// The terms of one [`Stencil`](crate::kernel::Stencil).
#[derive(Clone, Default)]
pub(super) struct StencilTerms {
    /// The place of the first kind whose row it makes.
    pub kind: usize,
    /// Whether it is the first stencil to write those rows.
    pub fresh: bool,
    /// The terms that all have the same varying weights.
    pub shared: Vec<StepTerm>,
    /// The terms whose weights are constants.
    pub constant: Vec<StepTerm>,
    /// One entry for each kind that it makes, from `kind` on. The entry has the number of the
    /// weights of each constant term, or `None` if that kind lacks the term.
    pub weights: Vec<[Option<usize>; TERMS]>,
}

impl StencilTerms {
    /// Tries to make the row of the next kind in this stencil too, and says whether it does. That
    /// is possible if `next` reads only rows that this stencil reads, which are then loaded only
    /// once.
    fn absorb(&mut self, next: &Self) -> bool {
        let mut weights = [None; TERMS];
        let follows = next.kind == self.kind + self.weights.len();
        let mut place = |term: &StepTerm| {
            let is_same = |own: &StepTerm| (own.offset, own.to) == (term.offset, term.to);
            let place = self.constant.iter().position(is_same);
            place.is_some_and(|place| weights[place].replace(term.weights).is_none())
        };
        let absorbs = follows
            && self.weights.len() < TERMS
            && self.fresh == next.fresh
            && self.shared == next.shared
            && self.shared.len() == 1
            && next.constant.len() >= 2
            && next.constant.iter().all(&mut place);
        self.weights.extend(absorbs.then_some(weights));
        absorbs
    }
}

/// A step of one kind. Ending anywhere is one too, with the offset `[0, 0]`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct StepTerm {
    pub offset: [usize; 2],
    /// The place of its target's kind in the scheme.
    pub to: usize,
    /// The number of its weights.
    pub weights: usize,
}

impl StepTerm {
    /// The anti-diagonals that it advances.
    #[inline]
    pub fn leap(&self) -> usize {
        self.offset[0] + self.offset[1]
    }
}

/// One call of the plugin's rules.
#[derive(PartialEq)]
pub(super) struct StepCall {
    pub step: Step,
    /// Whether the weights depend on the node.
    pub varies: bool,
}

impl Scheme {
    /// A solution that may start anywhere gets there by free steps. Those normally pass through
    /// three kinds, so that each start is reached by one path and counts once. If `many_ways` says
    /// that several paths do no harm, as for the root's value under an optimum, one kind is enough.
    pub fn new(
        outline: Outline,
        calls: &[StepCall],
        ends: &dyn Fn(usize) -> Region,
        many_ways: bool,
    ) -> Self {
        let mut numbers = Vec::from_iter(outline.root().map(|root| root.kind));
        let one_kind = many_ways && outline.starts == Region::Anywhere;
        let mut kinds = Vec::new();
        let mut all = Vec::<StencilTerms>::new();
        while let Some(&number) = numbers.get(kinds.len()) {
            let mut term = |offset, kind, weights| {
                let to = numbers.iter().position(|&known| known == kind).unwrap_or(numbers.len());
                numbers.extend((to == numbers.len()).then_some(kind));
                StepTerm { offset, to, weights }
            };
            let mut stencils = Vec::new();
            let mut constant = Vec::new();
            let ends = ends(number);
            constant.extend((ends == Region::Anywhere).then(|| term([0, 0], number, FREE)));
            for &Skip { offset, kind } in skips(outline.starts, number) {
                constant.push(term(offset, if one_kind { number } else { kind }, FREE));
            }
            for (call, StepCall { step, varies }) in calls.iter().enumerate() {
                let offsets = step.offsets().filter(|_| step.leaves(number));
                let terms = Vec::from_iter(offsets.map(|offset| term(offset, step.to, call + 1)));
                if *varies {
                    let stencil = |terms: &[_]| StencilTerms {
                        shared: terms.into(),
                        ..StencilTerms::default()
                    };
                    stencils.extend(terms.chunks(TERMS).map(stencil));
                } else {
                    constant.extend(terms);
                }
            }
            for terms in constant.chunks(TERMS) {
                // A stencil with a single varying term can take these constant terms in the same
                // loop.
                let has_room =
                    |own: &&mut StencilTerms| own.shared.len() == 1 && own.constant.is_empty();
                match stencils.iter_mut().find(has_room) {
                    Some(stencil) => stencil.constant = terms.into(),
                    None => stencils
                        .push(StencilTerms { constant: terms.into(), ..StencilTerms::default() }),
                }
            }
            stencils.resize_with(stencils.len().max(1), StencilTerms::default);
            let mut terms = Vec::new();
            for (count, mut stencil) in stencils.into_iter().enumerate() {
                terms.extend(stencil.shared.iter().chain(&stencil.constant));
                let weights =
                    |place| stencil.constant.get(place).map(|term: &StepTerm| term.weights);
                stencil.weights = vec![std::array::from_fn(weights)];
                stencil.kind = kinds.len();
                stencil.fresh = count == 0;
                if !all.last_mut().is_some_and(|last| last.absorb(&stencil)) {
                    all.push(stencil);
                }
            }
            kinds.push(KindTerms { number, ends, terms });
        }
        Self { outline, kinds, stencils: all }
    }

    pub fn terms(&self) -> impl Iterator<Item = &StepTerm> {
        self.kinds.iter().flat_map(|kind| &kind.terms)
    }

    /// Whether some kind ends in this `region`.
    pub fn ends_in(&self, region: Region) -> bool {
        self.kinds.iter().any(|kind| kind.ends == region)
    }
}
