//! The functions of the module. Each asks one question, and gives an answer for each instance.

use dp_arrays::{Error, Limits, Model, Side, Solution, Watch};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadwriteArrayDyn};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyList, PyType};

use crate::arguments::Stated;
use crate::limits::{Allowance, detached, raise};
use crate::recurrence::Explored;

type Sizes = Vec<(&'static str, usize)>;
type Object<'py> = Bound<'py, PyAny>;

/// The answers to a question, and what it takes to put their paths in Python's terms.
struct Answers<'py, R> {
    each: R,
    py: Python<'py>,
    path_width: usize,
    has_choices: bool,
    /// The states of a recurrence, by their numbers.
    states: Option<Vec<Object<'py>>>,
}

/// Asks `question` of the model that is `stated`. A recurrence names its states if a trace `wants_names`.
fn ask<'py, R: Send>(
    stated: &Stated<'py>,
    allowance: &Allowance,
    wants_names: bool,
    question: impl FnOnce(&Model, &Limits) -> dp_arrays::Result<R> + Send,
) -> PyResult<Answers<'py, R>> {
    let (py, limits) = (stated.arguments.py(), allowance.limits());
    if stated.name != "recurrence" {
        return stated.with_model(|model| {
            let each = detached(py, limits, |limits| question(model, limits))?.map_err(raise)?;
            let has_choices = matches!(&*stated.name, "shifts" | "lattice");
            Ok(Answers { each, py, path_width: model.path_width(), has_choices, states: None })
        });
    }
    let watch = Watch::new(&limits);
    let explored = Explored::new(&stated.arguments, stated.goal(), &watch)?;
    let left =
        Limits { memory: limits.memory.saturating_sub(explored.bytes()), ..watch.remaining() };
    let Explored { states, mut graph, .. } = explored;
    if wants_names {
        graph.names = states.iter().map(|state| format!("{state:?}")).collect();
    }
    let model = graph.model(stated.goal()).map_err(raise)?;
    match detached(py, left, |limits| question(&model, limits))? {
        Ok(each) => {
            Ok(Answers { each, py, path_width: 1, has_choices: false, states: Some(states) })
        }
        Err(Error::Cycle { state }) => {
            let message =
                format!("moves has a cycle: the state {:?} depends on itself", states[state]);
            Err(PyValueError::new_err(message))
        }
        Err(error @ Error::TimeLimit(_)) => Err(raise(watch.check().err().unwrap_or(error))),
        Err(error) => Err(raise(error)),
    }
}

impl<'py, R> Answers<'py, R> {
    /// A solution as the package's class for one.
    fn object(&self, Solution { value, path, choices }: &Solution) -> PyResult<Object<'py>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let array =
            |numbers: &[usize]| PyArray1::from_iter(self.py, numbers.iter().map(|&own| own as i64));
        let path = match (&self.states, self.path_width) {
            (Some(states), _) => {
                PyList::new(self.py, path.iter().map(|&state| &states[state]))?.into_any()
            }
            (None, 1) => array(path).into_any(),
            (None, width) => array(path).reshape([path.len() / width, width])?.into_any(),
        };
        let class = CLASS.import(self.py, "dp_engine._results", "Solution")?;
        class.call1((value, path, self.has_choices.then(|| array(choices))))
    }
}

impl<'py> Answers<'py, Vec<Vec<Solution>>> {
    fn lists(mut self) -> PyResult<Vec<Vec<Object<'py>>>> {
        let lists = std::mem::take(&mut self.each).into_iter();
        lists.map(|list| list.into_iter().map(|own| self.object(&own)).collect()).collect()
    }
}

fn named(sides: &[Side]) -> Sizes {
    sides.iter().map(|side| (side.name, side.len)).collect()
}

/// Checks the shapes of a model over arrays, and gives the length of its batch and its sizes.
#[pyfunction]
pub fn sizes(stated: Stated) -> PyResult<(Option<usize>, Sizes)> {
    stated.with_model(|model| Ok((model.batch(), named(model.sides()))))
}

#[pyfunction]
pub fn best<'py>(stated: Stated<'py>, allowance: Allowance) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let Answers { each, py, .. } =
        ask(&stated, &allowance, false, |model, limits| model.best(limits))?;
    Ok(PyArray1::from_vec(py, each))
}

#[pyfunction]
pub fn witness<'py>(
    stated: Stated<'py>,
    allowance: Allowance,
) -> PyResult<Vec<Option<Object<'py>>>> {
    let answers = ask(&stated, &allowance, false, |model, limits| model.witness(limits))?;
    answers
        .each
        .iter()
        .map(|best| best.as_ref().map(|best| answers.object(best)).transpose())
        .collect()
}

#[pyfunction]
pub fn top<'py>(
    stated: Stated<'py>,
    allowance: Allowance,
    k: usize,
) -> PyResult<Vec<Vec<Object<'py>>>> {
    ask(&stated, &allowance, false, |model, limits| model.top(k, limits))?.lists()
}

#[pyfunction]
pub fn sample<'py>(
    stated: Stated<'py>,
    allowance: Allowance,
    count: usize,
    temperature: f64,
    seed: u64,
) -> PyResult<Vec<Vec<Object<'py>>>> {
    ask(&stated, &allowance, false, |model, limits| model.sample(count, temperature, seed, limits))?
        .lists()
}

/// Each count comes as bytes, least significant first.
#[pyfunction]
pub fn count<'py>(stated: Stated<'py>, allowance: Allowance) -> PyResult<Object<'py>> {
    let Answers { each, py, .. } =
        ask(&stated, &allowance, false, |model, limits| model.count(limits))?;
    Vec::from_iter(each.iter().map(|count| PyBytes::new(py, &count.to_bytes_le())))
        .into_bound_py_any(py)
}

#[pyfunction]
pub fn soft_best<'py>(
    stated: Stated<'py>,
    allowance: Allowance,
    temperature: f64,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let Answers { each, py, .. } =
        ask(&stated, &allowance, false, |model, limits| model.soft_best(temperature, limits))?;
    Ok(PyArray1::from_vec(py, each))
}

/// Writes the `gradients`, and gives the soft best values.
#[pyfunction]
pub fn gradient<'py>(
    stated: Stated<'py>,
    allowance: Allowance,
    temperature: f64,
    scales: Option<PyReadonlyArray1<f64>>,
    mut gradients: Vec<(String, PyReadwriteArrayDyn<f64>)>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let scales = scales.as_ref().map(|scales| scales.as_slice()).transpose()?;
    let gradients = gradients.iter_mut().map(|(name, array)| Ok((&**name, array.as_slice_mut()?)));
    let gradients = gradients.collect::<PyResult<_>>()?;
    let Answers { each, py, .. } = ask(&stated, &allowance, false, |model, limits| {
        model.gradient(temperature, scales, gradients, limits)
    })?;
    Ok(PyArray1::from_vec(py, each))
}

/// The trace page of the first instance.
#[pyfunction]
pub fn page(stated: Stated, allowance: Allowance) -> PyResult<Option<String>> {
    Ok(ask(&stated, &allowance, true, |model, limits| model.trace_page(limits))?.each)
}

/// Checks the shapes of a control problem, and gives the shape of its states and its sizes.
#[pyfunction]
pub fn control_sizes(stated: Stated) -> PyResult<(Vec<usize>, Sizes)> {
    stated.with_control(|model| Ok((model.states().to_vec(), named(model.sides()))))
}

/// Writes the `value` and the `policy` of a control problem.
#[pyfunction]
pub fn solve(
    stated: Stated,
    allowance: Allowance,
    mut value: PyReadwriteArrayDyn<f64>,
    mut policy: PyReadwriteArrayDyn<i64>,
) -> PyResult<()> {
    let (py, value, policy) =
        (stated.arguments.py(), value.as_slice_mut()?, policy.as_slice_mut()?);
    stated.with_control(|model| {
        detached(py, allowance.limits(), |limits| model.solve(value, policy, limits))?
            .map_err(raise)
    })
}

/// The trace page of a control problem.
#[pyfunction]
pub fn control_page(stated: Stated, allowance: Allowance) -> PyResult<String> {
    let py = stated.arguments.py();
    stated.with_control(|model| {
        detached(py, allowance.limits(), |limits| model.trace_page(limits))?.map_err(raise)
    })
}
