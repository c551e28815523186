//! The ways in which a layered frame says where its solutions end.

use super::aim::Aim;
use crate::state::State;

/// Where solutions may end, and at what weight.
#[diagnostic::on_unimplemented(
    message = "`ending_with` must give weights of type `{W}`, as the steps do"
)]
pub trait Ending<S, W>: Sync {
    fn finish<A: Aim<W>>(&self, state: &S) -> Option<A::Weight>;
}

/// Solutions end in any state.
pub struct Anywhere;
/// Solutions end in this state.
pub struct At<S>(pub(super) S);
/// Solutions end in the states that pass this test.
pub struct Where<F>(pub(super) F);
/// This function gives the weight of ending in a state.
pub struct With<F>(pub(super) F);

impl<S, W> Ending<S, W> for Anywhere {
    #[inline(always)]
    fn finish<A: Aim<W>>(&self, _: &S) -> Option<A::Weight> {
        Some(Default::default())
    }
}

impl<S: State, W> Ending<S, W> for At<S> {
    #[inline(always)]
    fn finish<A: Aim<W>>(&self, state: &S) -> Option<A::Weight> {
        (*state == self.0).then(Default::default)
    }
}

impl<S, W, F: Fn(&S) -> bool + Sync> Ending<S, W> for Where<F> {
    #[inline(always)]
    fn finish<A: Aim<W>>(&self, state: &S) -> Option<A::Weight> {
        self.0(state).then(Default::default)
    }
}

impl<S, W, F: Fn(&S) -> Option<W> + Sync> Ending<S, W> for With<F> {
    #[inline(always)]
    fn finish<A: Aim<W>>(&self, state: &S) -> Option<A::Weight> {
        self.0(state).map(A::weight)
    }
}
