//! The backends and the drivers that a check or a comparison sets side by side.

use crate::backend::{Storage, Store};
use crate::driver::{Context, Found, Job, Options, Shaped, Solved, by_single_moves, suits_a_tree};
use crate::error::Result;
use crate::merge::{Boltzmann, Cheapest, Count, Mass, Natural};
use crate::query::{Sampler, Solver};
use crate::rules::Hypergraph;
use crate::weight::Word;

/// One way to run a problem.
pub(super) struct Variant<'p> {
    pub name: String,
    pub options: Options<'p>,
}

impl<'p> Variant<'p> {
    pub fn on(storage: Storage, options: &Options<'p>) -> Self {
        Self::own(&Options { store: Store::Shipped(storage), ..options.clone() })
    }

    /// The backend that `options` has.
    pub fn own(options: &Options<'p>) -> Self {
        Self { name: options.store.name().into(), options: options.clone() }
    }
}

/// Each shipped backend, and dense storage without its kernels. A tree is left out where it would only be
/// dense storage again.
pub(super) fn shipped<'p>(rules: Shaped<Word>, options: &Options<'p>) -> Vec<Variant<'p>> {
    let on = |storage| Variant::on(storage, options);
    let scalar = Options { kernels: false, ..on(Storage::Dense).options };
    let mut variants =
        vec![on(Storage::Dense), Variant { name: "dense-scalar".into(), options: scalar }];
    if matches!(rules, Shaped::Layered(rules) if suits_a_tree(rules, &Context::new(options.clone())))
    {
        variants.push(on(Storage::Tree));
    }
    variants.extend([Storage::Paged, Storage::Hash, Storage::Auto].map(on));
    variants
}

/// A problem of any shape, as the memo driver runs its single moves.
pub(super) struct SingleMoves<'p>(pub &'p dyn Hypergraph<Word>);

impl<'p> Solver<'p> for SingleMoves<'p> {
    fn rules(&self) -> Shaped<'p, Word> {
        Shaped::General(self.0)
    }

    fn search(&self, job: &Job<'p>) -> Result<Found<'p>> {
        by_single_moves(self.0, job, Cheapest(self.0.objective())).map(Found::from)
    }
}

impl<'p> Sampler<'p> for SingleMoves<'p> {
    fn counts(&self, job: &Job<'p>) -> Result<Solved<'p, Natural>> {
        by_single_moves(self.0, job, Count)
    }

    fn masses(&self, job: &Job<'p>, algebra: Boltzmann) -> Result<Solved<'p, Mass>> {
        by_single_moves(self.0, job, algebra)
    }
}
