//! A soft best value and its derivatives, read in the shapes in which the plugin stated its weights.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Outcome;
use crate::driver::adjoints::{AdjointRun, FINISHES, STARTS, Site};
use crate::driver::{Adjoints, Stats};
use crate::transition::{Layered, Matrix, Problem};

/// The soft best value of a problem `P` and its derivatives, from [`Run::gradient`](crate::Run::gradient).
/// It does not borrow the rules' data.
///
/// Weights are named by the *call* that states them. The calls of a layer's `steps`, of a lattice's `rules`
/// and of an interval problem's `splits` are each counted from 0, in the order in which they are made.
/// `keep` is a call. In an [`interval`](crate::interval) closure, `each` and `leaves` are none. A call that is
/// never made has only derivatives of 0.
///
/// | Call | Coordinates in [`weights`](Self::weights) |
/// |---|---|
/// | `block`, each offset of `shifts`, a lattice's `step`, a `free` split | none: `get([])` |
/// | `varying` steps | those of the state that is left |
/// | `window`, `along` | the position that is left |
/// | `matrix`, `jumps`, `listed_jumps`, `transfer` | `[from, to]` |
/// | `pairs` | `[i, j]` |
/// | `by_span` | `[start, end]` |
/// | `weighted` and `varying` splits | `[start, cut, end]` |
/// | `table` | `[parent, left, right]`, as places in its lists of kinds |
pub struct Gradient<P> {
    value: Outcome<f64>,
    adjoints: Adjoints,
    problem: PhantomData<fn() -> P>,
}

impl<P: Problem> Gradient<P> {
    pub(super) fn new(value: Outcome<f64>, adjoints: Adjoints) -> Self {
        Self { value, adjoints, problem: PhantomData }
    }

    /// The [soft best value](crate::Run::soft_best). If it is infinite, there is no solution, and every
    /// derivative is 0.
    pub fn value(&self) -> f64 {
        self.value.value
    }

    /// What the run used.
    pub fn stats(&self) -> &Stats {
        &self.value.stats
    }

    /// The derivatives for the weights of one `call`, summed over all layers.
    pub fn weights(&self, call: usize) -> Derivatives<'_> {
        Derivatives::of_call(&self.adjoints, Site::weights(call, 0))
    }

    /// For a [`Transition`](crate::Transition) or an [`Interval`](crate::Interval) problem, each state
    /// with a derivative for each move that `moves` states for it, in order. Zeros at the end of such a
    /// list may be left out, and a state that has only zeros is.
    pub fn moves(&self) -> impl Iterator<Item = (&P::State, &[f64])> {
        self.singles(0).map(|(_, state, shares)| (state, shares))
    }

    fn singles(&self, call: usize) -> impl Iterator<Item = (usize, &P::State, &[f64])> {
        let Adjoints { singles, states, values, .. } = &self.adjoints;
        singles.iter().enumerate().filter(move |(_, own)| own.call == call).map(|(place, own)| {
            let vertex = states.get(place);
            (vertex.level, vertex.state.typed(), &values[own.places.clone()])
        })
    }
}

impl<P: Layered> Gradient<P> {
    /// The derivatives for the `targets` of a matrix or a window, by position, summed over all layers. They
    /// are the probabilities of reaching each state by that call. A call with an empty list of targets has
    /// no such derivatives, so give it a list of zeros if you want those probabilities.
    pub fn targets(&self, call: usize) -> Derivatives<'_> {
        Derivatives::of_call(&self.adjoints, Site::targets(call, 0))
    }

    /// The derivatives for the entries of `matrix`, by `[from, to]`, summed over all calls that state it. A
    /// pair that comes twice has one derivative, which is the sum.
    ///
    /// It must be the very matrix that was stated, or a clone. An equal one that was built apart has only
    /// zeros. Read a matrix that the rules build themselves by its call, with [`weights`](Self::weights).
    pub fn matrix<W>(&self, matrix: &Matrix<W>) -> Derivatives<'_> {
        let (all, address) = (&self.adjoints.matrices, Arc::as_ptr(&matrix.sparsity));
        let uses = all[all.partition_point(|own| own.sparsity.as_ptr() < address)..].iter();
        let uses = uses.take_while(|own| own.sparsity.as_ptr() == address);
        let sites = uses.map(|own| Site::weights(own.call, own.layers[0].start));
        Derivatives::of(
            &self.adjoints,
            sites.map(|site| site..Site { layer: site.layer + 1, ..site }),
        )
    }

    /// For one `call` of [`each`](crate::Steps::each), each layer and state with a derivative for each of
    /// its steps, in order. A state that has only zeros may be left out. In a [`stepwise`](crate::stepwise)
    /// closure, the one call is number 0.
    pub fn each(&self, call: usize) -> impl Iterator<Item = (usize, &P::State, &[f64])> {
        self.singles(call)
    }

    /// The state and the derivative of each of [`Layered::starts`], in order, but for those that are 0.
    pub fn starts(&self) -> impl Iterator<Item = (&P::State, f64)> {
        self.singles(STARTS).map(|(_, state, shares)| (state, shares[0]))
    }

    /// Each state after the last layer, and the derivative for its weight of [finishing](Layered::finish),
    /// but for those that are 0.
    pub fn finishes(&self) -> impl Iterator<Item = (&P::State, f64)> {
        self.singles(FINISHES).map(|(_, state, shares)| (state, shares[0]))
    }
}

impl<P> fmt::Debug for Gradient<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Gradient").field("value", &self.value.value).finish_non_exhaustive()
    }
}

/// The derivatives for an array of weights, with the coordinates that [`Gradient`] lists. That for a weight
/// which no solution has is 0.
///
/// # Panics
/// A method that takes coordinates panics if the weights have another number of them.
#[derive(Clone)]
pub struct Derivatives<'g> {
    adjoints: &'g Adjoints,
    /// Some parts of the sorted runs, whose derivatives add up.
    parts: SmallVec<[&'g [AdjointRun]; 1]>,
}

impl<'g> Derivatives<'g> {
    fn of(adjoints: &'g Adjoints, sites: impl Iterator<Item = Range<Site>>) -> Self {
        let before = |site: Site| adjoints.runs.partition_point(|run| run.site < site);
        let parts =
            sites.map(|sites| &adjoints.runs[before(sites.start)..before(sites.end)]).collect();
        Self { adjoints, parts }
    }

    fn of_call(adjoints: &'g Adjoints, first: Site) -> Self {
        Self::of(adjoints, std::iter::once(first..Site { layer: usize::MAX, ..first }))
    }

    /// The part that comes from one `layer`.
    ///
    /// # Panics
    /// On the entries of a matrix that several layers share, since only their sum is kept.
    pub fn in_layer(&self, layer: usize) -> Self {
        self.assert_apart(layer..layer.saturating_add(1));
        let part = |runs: &&'g [AdjointRun]| {
            let before = |layer| runs.partition_point(|run| run.site.layer < layer);
            &runs[before(layer)..before(layer.saturating_add(1))]
        };
        Self { parts: self.parts.iter().map(part).collect(), ..*self }
    }

    /// The derivative for the weight at these coordinates.
    ///
    /// **Cost:** a binary search for each layer.
    pub fn get<const N: usize>(&self, at: [usize; N]) -> f64 {
        let mut sum = 0.0;
        for mut runs in self.parts.iter().copied() {
            while let Some(AdjointRun { site, .. }) = runs.first() {
                let (own, later) = runs.split_at(runs.partition_point(|run| run.site == *site));
                assert_rank(&own[0].first, N);
                let last = own[..own.partition_point(|run| run.first[..] <= at[..])].last();
                if let Some(run) =
                    last.filter(|run| run.first[..N.saturating_sub(1)] == at[..N.saturating_sub(1)])
                {
                    let place = at.last().map_or(0, |at| at - run.first[N - 1]);
                    sum += self.adjoints.values[run.places.clone()].get(place).unwrap_or(&0.0);
                }
                runs = later;
            }
        }
        sum
    }

    /// The sum of all the derivatives: that for a number which is added to all the weights.
    pub fn sum(&self) -> f64 {
        self.rows().flat_map(|(_, row)| row).fold(0.0, |sum, share| sum + share)
    }

    /// The derivatives as an array of this `shape`, whose last axis runs fastest.
    ///
    /// # Panics
    /// If a derivative that is not 0 is outside the shape.
    pub fn to_vec<const N: usize>(&self, shape: [usize; N]) -> Vec<f64> {
        let mut array = vec![0.0; shape.iter().product()];
        self.rows().for_each(|(first, row)| add_row(&mut array, &shape, first, row));
        array
    }

    /// As [`to_vec`](Self::to_vec), with one such array after another for each of so many `layers`.
    ///
    /// # Panics
    /// Also if a later layer has a derivative that is not 0, and as [`in_layer`](Self::in_layer) does.
    pub fn by_layer<const N: usize>(&self, layers: usize, shape: [usize; N]) -> Vec<f64> {
        self.assert_apart(0..usize::MAX);
        let size: usize = shape.iter().product();
        let mut arrays = vec![0.0; layers * size];
        for AdjointRun { site, first, places } in self.runs() {
            let row = &self.adjoints.values[places.clone()];
            if site.layer < layers {
                add_row(&mut arrays[site.layer * size..][..size], &shape, first, row);
            } else {
                assert!(
                    row.iter().all(|&share| share == 0.0),
                    "a derivative is past the {layers} layers"
                );
            }
        }
        arrays
    }

    /// The derivatives as they are stored, for an array that is too large to be whole. Each row comes with
    /// the coordinates of its first entry, and runs along the last axis. The rows of several layers add up.
    pub fn rows(&self) -> impl Iterator<Item = (&'g [usize], &'g [f64])> {
        self.runs().map(|run| (&run.first[..], &self.adjoints.values[run.places.clone()]))
    }

    /// As [`rows`](Self::rows), each with its layer first.
    ///
    /// # Panics
    /// As [`in_layer`](Self::in_layer) does.
    pub fn rows_by_layer(&self) -> impl Iterator<Item = (usize, &'g [usize], &'g [f64])> {
        self.assert_apart(0..usize::MAX);
        self.runs().zip(self.rows()).map(|(run, (first, row))| (run.site.layer, first, row))
    }

    /// Panics if some of the `wanted` layers share a matrix among these derivatives.
    fn assert_apart(&self, wanted: Range<usize>) {
        let has_site = |site| {
            self.parts.iter().any(|runs| runs.binary_search_by_key(&site, |run| run.site).is_ok())
        };
        let shared = self.adjoints.shared.iter().map(|&place| &self.adjoints.matrices[place]);
        let mut here = shared.filter(|own| {
            own.layers.iter().any(|layers| layers.start < wanted.end && wanted.start < layers.end)
        });
        assert!(
            !here.any(|own| has_site(Site::weights(own.call, own.layers[0].start))),
            "several layers share this matrix, so only their sum is kept"
        );
    }

    fn runs(&self) -> impl Iterator<Item = &'g AdjointRun> {
        self.parts.iter().copied().flatten()
    }
}

impl fmt::Debug for Derivatives<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.rows()).finish()
    }
}

/// Adds a `row` that begins at the coordinates `first` to an `array` of this `shape`.
fn add_row(array: &mut [f64], shape: &[usize], first: &[usize], row: &[f64]) {
    assert_rank(first, shape.len());
    let is_inside = first.iter().zip(shape).all(|(at, side)| at < side);
    let room = if is_inside {
        first.last().zip(shape.last()).map_or(1, |(at, side)| side - at)
    } else {
        0
    };
    let (inside, outside) = row.split_at(row.len().min(room));
    assert!(
        outside.iter().all(|&share| share == 0.0),
        "a derivative is outside the shape {shape:?}"
    );
    if is_inside {
        let place = first.iter().zip(shape).fold(0, |place, (at, side)| place * side + at);
        array[place..].iter_mut().zip(inside).for_each(|(own, share)| *own += share);
    }
}

fn assert_rank(coordinates: &[usize], rank: usize) {
    assert!(
        coordinates.len() == rank,
        "these weights have {} coordinates, not {rank}",
        coordinates.len()
    );
}
