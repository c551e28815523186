//! The ways in which a frame can number its states.

use crate::space::{NoSpace, Space};

/// A [`Space`] for each layer, or none. A problem without layers asks for that of layer 0.
pub trait Spaces<S>: Sync {
    fn of(&self, layer: usize) -> Option<impl Space<S>>;
}

/// The states have no numbers.
pub struct Unnumbered;

impl<S> Spaces<S> for Unnumbered {
    #[inline(always)]
    fn of(&self, _: usize) -> Option<impl Space<S>> {
        None::<NoSpace>
    }
}

/// Every layer has this space.
pub struct Same<X>(pub(super) X);

impl<S, X: Space<S> + Clone> Spaces<S> for Same<X> {
    #[inline(always)]
    fn of(&self, _: usize) -> Option<impl Space<S>> {
        Some(self.0.clone())
    }
}

/// A function gives the space of each layer.
pub struct ByLayer<F>(pub(super) F);

impl<S, X: Space<S>, F: Fn(usize) -> X + Sync> Spaces<S> for ByLayer<F> {
    #[inline(always)]
    fn of(&self, layer: usize) -> Option<impl Space<S>> {
        Some(self.0(layer))
    }
}
