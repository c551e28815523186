//! Lists the steps of `each` as a row of weights and its *runs*: steps of one state whose targets, and labels,
//! follow one another.
//!
//! A soft optimum takes an exponential of each weight, which is several times quicker in a row. So the forward
//! pass takes `each` this way, and the backward pass does where the runs are long. Only the listing is
//! compiled with the plugin.

use std::marker::PhantomData;
use std::ops::Range;

use ref_cast::RefCast;

use super::forms::EachLoop;
use super::part::Part;
use crate::backend::{List, ListOf};
use crate::error::{Attempt, Halt};
use crate::kernel::{Lift, in_vectors, rarely};
use crate::rules::LayerSpaces;
use crate::space::Space;
use crate::transition::{Host, Layered, Next, Sealed, Singles, Sink};
use crate::weight::{Parts, Weight, recast};

/// The most steps in one list.
const LISTED: usize = 512;
/// An index or a label from here on is none.
const NONE: usize = usize::MAX / 2;
/// The backward pass lists steps if their runs are about this long.
const LONG: usize = 12;

/// Some steps out of one state. Forbidden steps are among them.
#[derive(Clone)]
pub struct StepRun {
    /// The number of the call that states them.
    pub call: usize,
    pub source: usize,
    /// The layers that they advance, or 0 if they stop.
    pub leap: usize,
    /// The index of the first target, which is past any row if it has none.
    pub target: usize,
    /// The place of the first label, if they have labels.
    pub label: usize,
    /// The places of their weights.
    pub places: Range<usize>,
}

impl StepRun {
    pub fn has_labels(&self) -> bool {
        self.label < NONE
    }
}

/// What to list.
pub struct Listing<'a, W> {
    pub layer: usize,
    pub indices: Range<usize>,
    /// Whether the state with an index is wanted.
    pub wants: &'a dyn Fn(usize) -> bool,
    /// The list in which to intern the labels, if they are wanted.
    pub labels: Option<&'a mut dyn List>,
    pub take: TakeRuns<'a, W>,
}

type TakeRuns<'a, W> = &'a mut dyn FnMut(&[W], &[StepRun]) -> Attempt<()>;

/// The loop that lists a plugin's calls of `each`.
pub trait EachList<W>: Sync {
    /// Lists the steps, and says whether the layer has other calls too.
    fn list(&self, listing: Listing<W>) -> Attempt<bool>;
}

/// A plugin as an [`EachList`], and as the [`EachLoop`] that takes its lists.
#[derive(RefCast)]
#[repr(transparent)]
pub(in crate::driver) struct Listed<P, W>(P, PhantomData<W>);

impl<P: Layered, W: Weight> EachList<W> for Listed<P, W> {
    fn list(&self, Listing { layer, indices, wants, labels, take }: Listing<W>) -> Attempt<bool> {
        let problem = &self.0;
        let sink = Some(StepLister {
            spaces: |layer| {
                problem.space(layer).expect("a layer's space is the same at every call")
            },
            next: problem.space(layer + 1).expect("a layer's space is the same at every call"),
            layer,
            reach: problem.reach().min(problem.layers() - layer),
            labels: labels.map(<dyn List>::typed_mut),
            weights: &mut [W::default(); LISTED],
            outlet: &mut Outlet { runs: Vec::new(), call: 0, source: 0, take, result: Ok(()) },
            count: 0,
            target: NONE,
            label: NONE,
        });
        let mut host = ListHost { sink, indices, wants, has_other_forms: false };
        problem.steps(layer, &mut host);
        let StepLister { outlet, weights, count, .. } =
            host.sink.expect("each call puts the sink back");
        outlet.flush(&weights[..count]);
        outlet.result.clone().map(|()| host.has_other_forms)
    }
}

struct ListHost<'a, S> {
    sink: Option<S>,
    indices: Range<usize>,
    wants: &'a dyn Fn(usize) -> bool,
    has_other_forms: bool,
}

impl<S> Sealed for ListHost<'_, S> {}

impl<'a, 'o, P: Layered, W: Weight, X: Space<P::State>, F: Fn(usize) -> X> Host<P>
    for ListHost<'_, StepLister<'a, 'o, P, W, X, F>>
{
    type Sink = StepLister<'a, 'o, P, W, X, F>;

    #[inline(always)]
    fn one_at_a_time(&mut self, rule: impl Fn(&P::State, &mut Next<P, Self::Sink>)) {
        // As a local, the sink can stay in registers.
        let mut next = Next::new(self.sink.take().expect("each call puts the sink back"));
        let mut index = self.indices.start;
        (next.sink.spaces)(next.sink.layer).for_each(
            self.indices.clone(),
            #[inline(always)]
            |state| {
                if next.sink.outlet.result.is_ok() && (self.wants)(index) {
                    (next.sink.outlet.source, next.sink.target) = (index, NONE);
                    rule(state, &mut next);
                }
                index += 1;
            },
        );
        next.sink.outlet.call += 1;
        self.sink = Some(next.sink);
    }

    #[inline(always)]
    fn in_bulk(&mut self, _: impl FnOnce(&mut Singles<P, Self::Sink>)) {
        self.has_other_forms = true;
        self.sink.iter_mut().for_each(|sink| sink.outlet.call += 1);
    }
}

struct StepLister<'a, 'o, P: Layered, W, X, F> {
    spaces: F,
    /// The space of the next layer.
    next: X,
    layer: usize,
    reach: usize,
    labels: Option<&'o mut ListOf<P::Move>>,
    weights: &'a mut [W; LISTED],
    outlet: &'a mut Outlet<'o, W>,
    /// The weights so far.
    count: usize,
    /// The target and the label with which the last run would go on, each less `count`.
    target: usize,
    label: usize,
}

impl<P: Layered, W: Weight, X: Space<P::State>, F: Fn(usize) -> X> Sink<P>
    for StepLister<'_, '_, P, W, X, F>
{
    type Weight = W;
    const TAKES_FORBIDDEN: bool = true;

    #[inline(always)]
    fn reads_labels(&self) -> bool {
        self.labels.is_some()
    }

    #[inline(always)]
    fn step(
        &mut self,
        label: Option<P::Move>,
        weight: Parts<P::Weight>,
        target: Option<(usize, P::State)>,
    ) {
        let (leap, index) = match target {
            None => (0, Some(0)),
            Some((1, state)) => (1, self.next.index(&state)),
            Some((leap, state)) if (2..=self.reach).contains(&leap) => {
                (leap, (self.spaces)(self.layer + leap).index(&state))
            }
            Some(_) => (1, None),
        };
        let mut next_label = self.label.wrapping_add(self.count);
        let has_next_label = match (&self.labels, &label) {
            (Some(labels), Some(label)) => labels.items().get(next_label) == Some(label),
            _ => next_label >= NONE,
        };
        let has_next_target = leap == 1 && index == Some(self.target.wrapping_add(self.count));
        if !(has_next_target && has_next_label && self.count < LISTED) {
            rarely();
            if !has_next_label {
                let place =
                    self.labels.as_mut().zip(label).map(|(labels, label)| labels.place(&label));
                next_label = place
                    .unwrap_or(Ok(NONE))
                    .unwrap_or_else(|error| self.outlet.fail(error.into()));
            }
            let target = index.unwrap_or(NONE);
            self.count = self.outlet.begin(&self.weights[..self.count], leap, target, next_label);
            self.target = if leap == 1 { target.wrapping_sub(self.count) } else { NONE };
            self.label = next_label.wrapping_sub(self.count);
        }
        self.weights[self.count % LISTED] = recast(weight.first);
        self.count += 1;
    }
}

/// The half of the sink that knows only the type of the weights.
struct Outlet<'a, W> {
    runs: Vec<StepRun>,
    call: usize,
    source: usize,
    take: TakeRuns<'a, W>,
    result: Attempt<()>,
}

impl<W> Outlet<'_, W> {
    /// Begins a run after these `weights`, and returns how many of them are still listed.
    #[inline(never)]
    fn begin(&mut self, weights: &[W], leap: usize, target: usize, label: usize) -> usize {
        let count = weights.len() % LISTED;
        if count < weights.len() {
            self.flush(weights);
        }
        self.runs.last_mut().into_iter().for_each(|last| last.places.end = count);
        self.runs.push(StepRun {
            call: self.call,
            source: self.source,
            leap,
            target,
            label,
            places: count..count,
        });
        count
    }

    #[inline(never)]
    fn flush(&mut self, weights: &[W]) {
        if let (Some(last), Ok(())) = (self.runs.last_mut(), &self.result) {
            last.places.end = weights.len();
            self.result = (self.take)(weights, &self.runs);
        }
        self.runs.clear();
    }

    #[cold]
    fn fail(&mut self, halt: Halt) -> usize {
        self.result = Err(halt);
        NONE
    }
}

/// Whether the steps of a state in the middle of the problem come in long runs.
#[inline(never)]
pub(super) fn has_long_runs<W>(each: &dyn EachList<W>, spaces: &dyn LayerSpaces) -> bool {
    let layer = spaces.layers() / 2;
    let Some(size) = spaces.size(layer).filter(|&size| size > 0 && layer < spaces.layers()) else {
        return false;
    };
    let mut is_long = false;
    let take = &mut |weights: &[W], runs: &[StepRun]| {
        is_long = weights.len() >= LONG * runs.len();
        Err(Halt::NARROW)
    };
    _ = each.list(Listing {
        layer,
        indices: size / 2..size / 2 + 1,
        wants: &|_| true,
        labels: None,
        take,
    });
    is_long
}

impl<P: Layered, W: Weight, A: Lift<W>> EachLoop<A> for Listed<P, W> {
    fn fill(&self, part: &mut Part<A>) -> Attempt<bool> {
        sum_runs(self, part)
    }
}

/// Merges the steps into `part`.
#[inline(never)]
fn sum_runs<W: Weight, A: Lift<W>>(each: &dyn EachList<W>, part: &mut Part<A>) -> Attempt<bool> {
    let Part { algebra, dense, layer, sources, .. } = *part;
    let indices = part.span.clone();
    let mut cells = Vec::new();
    let take = &mut |weights: &[W], runs: &[StepRun]| {
        cells.resize(weights.len(), algebra.zero());
        Halt::unless(algebra.lift_row(dense.level, dense.objective, weights, &mut cells))?;
        in_vectors::<A, _>(
            dense.level,
            #[inline(always)]
            || {
                for &StepRun { source, leap, target, ref places, .. } in runs {
                    let offers = &mut cells[places.clone()];
                    let Some(rests) =
                        sources[leap].cells[sources[leap].origin.wrapping_neg()..].get(target..)
                    else {
                        part.strayed |= offers.iter().any(|offer| *offer != algebra.zero());
                        continue;
                    };
                    offers
                        .iter_mut()
                        .zip(rests)
                        .for_each(|(offer, rest)| *offer = algebra.join(offer, rest));
                    algebra.merge(&mut part.into.at(source..source + 1)[0], algebra.sum(offers));
                }
            },
        );
        Ok(dense.context.tick()?)
    };
    each.list(Listing { layer, indices, wants: &|_| true, labels: None, take })
}
