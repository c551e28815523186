//! Problems with steps that land in their own layer.
//!
//! Dense storage closes each such layer with a scan. Where it cannot, and on any other storage, the
//! memo driver's search finds an order, over a table for each layer.

use std::borrow::Cow;

use super::dense::Dense;
use super::{Values, bad_leap, reach_from, root};
use crate::backend::{Backend, Map, Memory, Storage};
use crate::driver::memo::{Request, search_graph};
use crate::driver::numbered::{self, General, Moves, Numbering, Stored, Visit};
use crate::driver::plan::{Advice, MOST_LAYERS, Path, Reason};
use crate::driver::{Chart, Job, Solved};
use crate::error::{Error, Result};
use crate::merge::{InParts, Merge, Value};
use crate::transition::{ENTRY, Form, Layered, WITHIN, forms_of, starts_of, steps_from};
use crate::weight::Parts;

/// The error with which a pass gives up at a step within a layer that it cannot take.
#[cold]
pub(super) fn met() -> Error {
    Error::law("a step lands in its own layer")
}

/// What a layer has that lands in it.
#[derive(Default)]
pub(super) struct Survey {
    /// Whether those steps rise, if there are any.
    pub rises: Option<bool>,
    could_cycle: bool,
    forms: usize,
    has_jumps: bool,
}

impl Survey {
    pub fn of(problem: &impl Layered, layer: usize) -> Self {
        let mut survey = Self::default();
        forms_of(problem, layer, &mut |form| match form {
            Form::Within(rises) => survey.add(rises),
            Form::Jumps(jumps, ..) if jumps.leap == WITHIN => {
                survey.has_jumps = true;
                survey.add(Some(true));
            }
            _ => {}
        });
        survey
    }

    fn add(&mut self, rises: Option<bool>) {
        self.could_cycle |= rises.is_none() || self.rises.or(rises) != rises;
        (self.rises, self.forms) = (rises, self.forms + 1);
    }
}

pub(super) fn solve<'c, const CHART: bool, P: Layered, M: Merge<P::Weight> + Copy + 'c>(
    problem: &'c P,
    job: &Job<'c, impl Backend<P::State> + 'c>,
    algebra: M,
) -> Result<Values<'c, P, M::Value>> {
    let (context, storage) = (&*job.context, job.storage());
    let is_dense = matches!(storage, Some(Storage::Auto | Storage::Dense));
    let mut advice = is_dense.then_some(Advice::NoScan);
    if can_scan(problem, job)? && is_dense {
        context.plan().choose(Storage::Dense, Reason::Structured);
        let dense = Dense::new(problem, job, &algebra, true);
        match dense.and_then(|dense| dense.solve::<CHART, _, _>(problem, algebra)) {
            Err(Error::NoSpace) if storage == Some(Storage::Auto) => advice = Some(Advice::NoSpace),
            Err(error) if error == met() => {}
            result => return result,
        }
    }
    context.plan().choose(Storage::Hash, Reason::Within);
    context.plan().follow(Path::Memo, advice);
    let (job, keep) = (job.clone(), job.keep);
    let table = move |layer| {
        let memory = &job.context.memory;
        let table = job.backend.table(problem.space(layer), memory.open())?;
        Ok(Box::new(Stored::new(table, memory.open())) as _)
    };
    let (table, memory) = (Box::new(table), context.memory.open());
    let mut states = States { problem, table, layers: Map::default(), all: Vec::new(), memory };
    let roots = starts_of(problem)
        .iter()
        .map(|start| states.number(0, &start.state))
        .collect::<Result<_>>()?;
    let request = Request { roots, size: 0, keep, context };
    let searched = search_graph(&mut states, General(InParts(algebra)), request)?;
    let values = searched.table.decoded::<Parts<P::Weight>, General<InParts<M>>>();
    let chart = Searched { states, values };
    let roots =
        root(problem, &algebra, &|state| Some(chart.value(&(0, state.clone()))?.into_owned()));
    Ok(Solved { roots, chart: Some(Box::new(chart)) })
}

/// Whether the forms of each layer allow a scan. Fails if some could cycle.
fn can_scan<B>(problem: &impl Layered, job: &Job<B>) -> Result<bool> {
    if problem.layers() > MOST_LAYERS {
        return Err(Error::TooLarge { what: "layers to visit one by one", limit: MOST_LAYERS });
    }
    let (mut can, mut pace) = (true, job.context.pace());
    for layer in 0..problem.layers() {
        let survey = Survey::of(problem, layer);
        if survey.could_cycle {
            return Err(Error::law(format!(
                "the steps within layer {layer} could cycle; they must all move up, or all down"
            )));
        }
        can &= !survey.has_jumps || survey.forms == 1;
        pace.work(4)?;
    }
    Ok(can)
}

type Table<'c, S> = Box<dyn Numbering<S> + 'c>;
/// The table of a layer, and the number among all states of each of its own.
type Layer<'c, S> = (Table<'c, S>, Vec<usize>);
/// Makes the table of a layer.
type NewTable<'c, S> = Box<dyn Fn(usize) -> Result<Table<'c, S>> + 'c>;

/// The states of all layers, numbered as they are met.
struct States<'c, P: Layered> {
    problem: &'c P,
    table: NewTable<'c, P::State>,
    layers: Map<usize, Layer<'c, P::State>>,
    /// The layer of each state, and its number there.
    all: Vec<(usize, usize)>,
    memory: Memory,
}

impl<P: Layered> States<'_, P> {
    fn number(&mut self, layer: usize, state: &P::State) -> Result<usize> {
        if !self.layers.contains_key(&layer) {
            self.memory.grow(512)?;
            self.layers.insert(layer, ((self.table)(layer)?, Vec::new()));
        }
        let (table, numbers) = self.layers.get_mut(&layer).expect("the layer has a table");
        let own = table.number(state, None)?;
        if own == numbers.len() {
            self.memory.push(numbers, self.all.len())?;
            self.memory.push(&mut self.all, (layer, own))?;
        }
        Ok(numbers[own])
    }

    fn find(&self, (layer, state): &(usize, P::State)) -> Option<usize> {
        let (table, numbers) = self.layers.get(layer)?;
        Some(numbers[table.find(state)?])
    }

    fn state(&self, number: usize) -> (usize, P::State) {
        let (layer, own) = self.all[number];
        (layer, self.layers[&layer].0.state(own))
    }
}

impl<P: Layered> Moves<Parts<P::Weight>> for States<'_, P> {
    fn moves(&mut self, number: usize, visit: Visit<Parts<P::Weight>>) -> Result<()> {
        let (problem, (layer, state), mut result) = (self.problem, self.state(number), Ok(()));
        steps_from(problem, layer, &state, &mut |_, weight, target| {
            let child = target.filter(|_| result.is_ok()).map(|(leap, next)| match leap {
                WITHIN => self.number(layer, &next),
                _ if (1..=reach_from(problem, layer)).contains(&leap) => {
                    self.number(layer + leap, &next)
                }
                _ => Err(bad_leap(layer, &state, leap)),
            });
            if result.is_ok() {
                result = child.transpose().and_then(|child| visit(weight, child.as_slice()));
            }
        });
        result
    }

    fn name(&self, number: usize) -> String {
        format!("{:?}", self.state(number))
    }
}

struct Searched<'c, P: Layered, V> {
    states: States<'c, P>,
    values: Box<dyn numbered::Values<V>>,
}

impl<P: Layered, V: Value> Chart<(usize, P::State), V> for Searched<'_, P, V> {
    fn value(&self, state: &(usize, P::State)) -> Option<Cow<'_, V>> {
        self.values.value(self.states.find(state)?)
    }

    fn depth(&self, state: &(usize, P::State)) -> usize {
        let number = self.states.find(state).filter(|_| state.0 != ENTRY);
        number.map_or(0, |number| (state.0 + 1) * self.states.all.len() - self.values.rank(number))
    }
}
