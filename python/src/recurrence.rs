//! Lists the moves of a recurrence that is written in Python, so that the engine can run without it.
//!
//! The search is breadth first, so the user's function is never called within itself, and is called
//! once for each state.

use dp_arrays::{Error, Graph, Watch, worst};
use dp_engine::Goal;
use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyTuple};

use crate::limits::raise;

/// About the bytes that Python takes for a small state, its number and its entry in a dictionary.
const STATE_BYTES: usize = 160;
/// The moves between two looks at the limits.
const MOVES_A_LOOK: usize = 64;

/// The states that the start reaches, and their moves.
pub struct Explored<'py> {
    /// The states, in the order of their numbers.
    pub states: Vec<Bound<'py, PyAny>>,
    pub graph: Graph,
    numbers: Bound<'py, PyDict>,
    /// The weight that makes a move no move.
    worst: f64,
    /// The children of the move at hand.
    children: Vec<u32>,
}

impl<'py> Explored<'py> {
    /// Calls the function `moves` among these `arguments` for every state that their `start` reaches.
    pub fn new(arguments: &Bound<'py, PyAny>, goal: Goal, watch: &Watch) -> PyResult<Self> {
        let (py, moves) = (arguments.py(), arguments.get_item("moves")?);
        let mut explored = Self {
            states: Vec::new(),
            graph: Graph::default(),
            numbers: PyDict::new(py),
            worst: worst(goal),
            children: Vec::new(),
        };
        explored.number(&arguments.get_item("start")?)?;
        let (mut done, mut count, mut afforded) = (0, 0, 0);
        let mut look = |explored: &Self| {
            py.check_signals()?;
            watch.check().map_err(raise)?;
            let bytes = explored.bytes();
            if bytes > afforded {
                // Lists grow by doubling, so the system is asked for that much now and then.
                afforded = bytes.saturating_mul(2).min(watch.remaining().memory).max(bytes);
                watch.afford(afforded).map_err(raise)?;
            }
            PyResult::Ok(())
        };
        while let Some(state) = explored.states.get(done).cloned() {
            let listed = moves.call1((&state,))?;
            if listed.is_none() {
                return Err(PyTypeError::new_err(format!(
                    "moves({state:?}) returned None, not its moves"
                )));
            }
            for own in listed.try_iter()? {
                explored.add_move(&state, &own?)?;
                count += 1;
                if count % MOVES_A_LOOK == 0 {
                    look(&explored)?;
                }
            }
            explored.graph.end_state();
            done += 1;
            look(&explored)?;
        }
        Ok(explored)
    }

    /// About the memory that the states and their moves take.
    pub fn bytes(&self) -> usize {
        self.graph.bytes() + self.states.len() * STATE_BYTES
    }

    /// Adds one move of `state`, as the user's function has given it.
    fn add_move(&mut self, state: &Bound<'py, PyAny>, given: &Bound<'py, PyAny>) -> PyResult<()> {
        let wrong = |what| format!("moves({state:?}) gave {given:?}, {what}");
        let malformed =
            || PyTypeError::new_err(wrong("which is not a weight followed by its children"));
        let converted;
        let parts = match given.cast::<PyTuple>() {
            Ok(parts) => parts,
            Err(_) => {
                converted =
                    given.cast::<pyo3::types::PyList>().map_err(|_| malformed())?.to_tuple();
                &converted
            }
        };
        let mut parts = parts.iter_borrowed();
        let weight = parts.next().ok_or_else(malformed)?;
        let is_whole = weight.is_instance_of::<PyInt>()
            || !weight.is_instance_of::<PyFloat>() && weight.extract::<i64>().is_ok();
        if is_whole {
            let too_large =
                |_: PyErr| raise(Error::Overflow(wrong("whose weight does not fit 64 bits")));
            let weight = weight.extract().map_err(too_large)?;
            self.number_children(parts, state)?;
            self.graph.add_whole(weight, &self.children);
            return Ok(());
        }
        let weight: f64 = weight.extract().map_err(|error: PyErr| {
            let py = given.py();
            let is_ours = error.is_instance_of::<PyTypeError>(py)
                || error.is_instance_of::<PyOverflowError>(py);
            if is_ours { malformed() } else { error }
        })?;
        if weight.is_nan() {
            return Err(PyValueError::new_err(wrong("whose weight is NaN")));
        } else if weight == -self.worst {
            return Err(PyValueError::new_err(wrong("whose weight is infinitely good")));
        } else if weight != self.worst {
            self.number_children(parts, state)?;
            self.graph.add_real(weight, &self.children);
        }
        Ok(())
    }

    fn number_children<'a>(
        &mut self,
        children: impl Iterator<Item = Borrowed<'a, 'py, PyAny>>,
        state: &Bound<'py, PyAny>,
    ) -> PyResult<()> {
        self.children.clear();
        for child in children {
            let number = self.number(&child).map_err(|error| {
                match child.get_type().getattr("__hash__") {
                    Ok(hash) if hash.is_none() => PyTypeError::new_err(format!(
                        "moves({state:?}) gave the child {:?}, which is unhashable",
                        &*child
                    )),
                    _ => error,
                }
            })?;
            self.children.push(number);
        }
        Ok(())
    }

    /// The number of `state`, which is the next one if the state is new.
    fn number(&mut self, state: &Bound<'py, PyAny>) -> PyResult<u32> {
        if let Some(number) = self.numbers.get_item(state)? {
            return number.extract();
        }
        let number = u32::try_from(self.states.len())
            .map_err(|_| PyMemoryError::new_err("the recurrence has more than 2^32 states"))?;
        self.numbers.set_item(state, number)?;
        self.states.push(state.clone());
        Ok(number)
    }
}
