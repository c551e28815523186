//! From the plugin's states to the indices by which a dense pass knows them.

use std::borrow::Cow;
use std::sync::Arc;

use super::Dense;
use super::jumps::BestJumps;
use super::rows::Swept;
use crate::backend::Map;
use crate::driver::layered::ops::Rules;
use crate::driver::layered::within::Survey;
use crate::driver::layered::{Values, first_read, reach_from, root};
use crate::driver::{Chart, Focus, Solved};
use crate::error::{Error, Result};
use crate::merge::Merge;
use crate::space::{Private, Space};
use crate::transition::{ENTRY, Layered};

/// The most layers whose spaces are kept.
const SPACES: usize = 256;

pub(super) fn solved<'c, const CHART: bool, P: Layered, M: Merge<P::Weight>>(
    problem: &'c P,
    algebra: M,
    swept: Box<dyn Swept<M::Value> + 'c>,
    dense: &Dense,
) -> Result<Values<'c, P, M::Value>> {
    let space = problem.space(0).ok_or(Error::NoSpace)?;
    Rules::starts(problem, &mut |_| {})?;
    let roots = root(problem, &algebra, &|state| swept.value(0, space.index(state)?));
    Ok(Solved { roots, chart: if CHART { Some(chart(problem, swept, dense)) } else { None } })
}

fn chart<'c, P: Layered, V: Clone + 'static>(
    problem: &'c P,
    swept: Box<dyn Swept<V> + 'c>,
    dense: &Dense,
) -> Box<dyn Chart<(usize, P::State), V> + 'c> {
    let space = move |layer| problem.space(layer);
    let within = dense.best_jumps.clone().map(|jumps| (dense.cone.longest, jumps));
    Box::new(Indexed { problem, swept, within, space, spaces: Map::default(), first: None })
}

struct Indexed<'c, P, V, F, X> {
    problem: &'c P,
    swept: Box<dyn Swept<V> + 'c>,
    /// If steps land in their own layers, the most states of a layer, and the best jumps.
    within: Option<(usize, Arc<BestJumps>)>,
    space: F,
    /// The spaces in and after the layers of recent states, since one may take long to make.
    spaces: Map<usize, X>,
    /// The first layer in focus.
    first: Option<usize>,
}

impl<P, V, F, X> Chart<(usize, P::State), V> for Indexed<'_, P, V, F, X>
where
    P: Layered,
    V: Clone,
    F: Fn(usize) -> Option<X>,
    X: Space<P::State>,
{
    fn focus(&mut self, (layer, state): &(usize, P::State), focus: Focus) -> Result<()> {
        let reads_own = self.within.is_some() && *layer != ENTRY;
        let (layers, first) =
            (self.problem.layers(), first_read(*layer, if reads_own { Focus::Own } else { focus }));
        if self.first.replace(first) != Some(first) && first <= layers {
            if self.spaces.len() > SPACES {
                self.spaces.clear();
            }
            let before = first.saturating_sub(1);
            let last = if self.within.is_some() { first } else { before };
            for layer in before..=last + reach_from(self.problem, last) {
                if !self.spaces.contains_key(&layer) {
                    self.spaces.insert(layer, (self.space)(layer).ok_or(Error::NoSpace)?);
                }
            }
        }
        let space = self.spaces.get(layer).filter(|_| focus == Focus::Path);
        self.swept.focus(first, space.and_then(|space| space.index(state)))
    }

    fn costs(&self, (layer, first): &(usize, P::State), count: usize, list: &mut Vec<f64>) -> bool {
        let range =
            self.spaces.get(layer).filter(|space| space.coordinates(0, Private(())).is_some());
        let first = range.and_then(|range| range.index(first));
        first.is_some_and(|first| self.swept.costs(*layer, first..first + count, list))
    }

    fn value(&self, (layer, state): &(usize, P::State)) -> Option<Cow<'_, V>> {
        self.swept.value(*layer, self.spaces.get(layer)?.index(state)?).map(Cow::Owned)
    }

    fn best_jump(&self, (layer, state): &(usize, P::State)) -> Option<usize> {
        self.within.as_ref()?.1.get(*layer, self.spaces.get(layer)?.index(state)?)
    }

    fn depth(&self, (layer, state): &(usize, P::State)) -> usize {
        let Some((longest, _)) = self.within.as_ref().filter(|_| *layer <= self.problem.layers())
        else {
            return layer.wrapping_add(1);
        };
        let index = || (self.space)(*layer).and_then(|space| space.index(state)).unwrap_or(0);
        let rises = Survey::of(self.problem, *layer).rises;
        1 + layer * longest
            + rises.map_or(0, |rises| if rises { index() } else { longest - 1 - index() })
    }
}
