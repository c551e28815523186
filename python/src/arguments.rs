//! The arguments of each model, as the package's Python code keeps them in a dictionary.

use dp_arrays::{Chain, Control, ControlModel, Lattice, LatticeStep, Mdp, Model};
use dp_arrays::{Schedule, Segments, Shifts, Spans};
use dp_engine::{Goal, Region};
use numpy::{PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Array, Matrix, optional};
use crate::limits::raise;

type Integers<'py> = PyReadonlyArrayDyn<'py, i64>;

/// A model of the package's, of either class.
#[derive(FromPyObject)]
pub struct Stated<'py> {
    pub name: String,
    #[pyo3(attribute("_arguments"))]
    pub arguments: Bound<'py, PyAny>,
    minimize: bool,
}

impl Stated<'_> {
    pub fn goal(&self) -> Goal {
        if self.minimize { Goal::Min } else { Goal::Max }
    }

    /// Borrows the arrays, and shows `ask` the model over them.
    pub fn with_model<R>(&self, ask: impl FnOnce(&Model) -> PyResult<R>) -> PyResult<R> {
        let arguments: Box<dyn Arguments> = match &*self.name {
            "chain" => Box::new(self.arguments.extract::<ChainArguments>()?),
            "shifts" => Box::new(self.arguments.extract::<ShiftsArguments>()?),
            "lattice" => Box::new(self.arguments.extract::<LatticeArguments>()?),
            "spans" => Box::new(self.arguments.extract::<SpansArguments>()?),
            "segments" => Box::new(self.arguments.extract::<SegmentsArguments>()?),
            name => return Err(PyValueError::new_err(format!("{name} is no model over arrays"))),
        };
        ask(&arguments.model(self.goal())?)
    }

    /// As [`with_model`](Self::with_model), for a control problem.
    pub fn with_control<R>(&self, ask: impl FnOnce(&ControlModel) -> PyResult<R>) -> PyResult<R> {
        let ScheduleArguments { discount, horizon, ref terminal, tolerance } =
            self.arguments.extract()?;
        let schedule = Schedule {
            goal: self.goal(),
            discount,
            horizon,
            terminal: optional(terminal),
            tolerance,
        };
        if self.name == "mdp" {
            let MdpArguments { reward, transition } = &self.arguments.extract()?;
            let mdp = Mdp { reward: reward.weights(), transition: transition.transitions()? };
            return ask(&mdp.model(schedule).map_err(raise)?);
        }
        let ControlArguments { offsets, reward, levels, noise, exogenous } =
            &self.arguments.extract()?;
        let control = Control {
            offsets: offsets.as_slice()?,
            reward: reward.weights(),
            levels: *levels,
            noise: optional(noise),
            exogenous: optional(exogenous),
        };
        ask(&control.model(schedule).map_err(raise)?)
    }
}

/// The borrowed arguments of a model that has solutions.
trait Arguments {
    fn model(&self, goal: Goal) -> PyResult<Model<'_>>;
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ChainArguments<'py> {
    emission: Array<'py>,
    transition: Matrix<'py>,
    start: Option<Array<'py>>,
    finish: Option<Array<'py>>,
    lengths: Option<Integers<'py>>,
}

impl Arguments for ChainArguments<'_> {
    fn model(&self, goal: Goal) -> PyResult<Model<'_>> {
        let chain = Chain {
            emission: self.emission.weights(),
            transition: self.transition.transitions()?,
            start: optional(&self.start),
            finish: optional(&self.finish),
            lengths: self.lengths.as_ref().map(Integers::as_array),
        };
        chain.model(goal).map_err(raise)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ShiftsArguments<'py> {
    offsets: Integers<'py>,
    weight: Option<Array<'py>>,
    arrival: Option<Array<'py>>,
    start: Option<Array<'py>>,
    finish: Option<Array<'py>>,
    lengths: Option<Integers<'py>>,
}

impl Arguments for ShiftsArguments<'_> {
    fn model(&self, goal: Goal) -> PyResult<Model<'_>> {
        let shifts = Shifts {
            offsets: self.offsets.as_array(),
            weight: optional(&self.weight),
            arrival: optional(&self.arrival),
            start: optional(&self.start),
            finish: optional(&self.finish),
            lengths: self.lengths.as_ref().map(Integers::as_array),
        };
        shifts.model(goal).map_err(raise)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct LatticeArguments<'py> {
    offsets: Vec<[usize; 2]>,
    /// For each step, the kinds that it leaves and the one that it reaches.
    kinds: Vec<(Vec<usize>, usize)>,
    weight: Option<Array<'py>>,
    arrival: Option<Array<'py>>,
    band: Option<usize>,
    lengths: Option<Integers<'py>>,
    starts: String,
    ends: String,
    end_kinds: Option<Vec<usize>>,
    arrival_kinds: Option<Vec<usize>>,
}

impl Arguments for LatticeArguments<'_> {
    fn model(&self, goal: Goal) -> PyResult<Model<'_>> {
        let step = |(&offset, (from, to)): (_, &(Vec<_>, _))| LatticeStep {
            offset,
            from: from.clone(),
            to: *to,
        };
        let lattice = Lattice {
            steps: self.offsets.iter().zip(&self.kinds).map(step).collect(),
            weight: optional(&self.weight),
            arrival: optional(&self.arrival),
            band: self.band,
            lengths: self.lengths.as_ref().map(Integers::as_array),
            starts: region("starts", &self.starts)?,
            ends: region("ends", &self.ends)?,
            end_kinds: self.end_kinds.clone(),
            arrival_kinds: self.arrival_kinds.clone(),
        };
        lattice.model(goal).map_err(raise)
    }
}

fn region(argument: &str, name: &str) -> PyResult<Region> {
    match name {
        "corner" => Ok(Region::Corner),
        "edges" => Ok(Region::Edges),
        "anywhere" => Ok(Region::Anywhere),
        _ => Err(PyValueError::new_err(format!(
            "{argument} is '{name}', but must be 'corner', 'edges' or 'anywhere'"
        ))),
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SpansArguments<'py> {
    leaf: Array<'py>,
    rule: Array<'py>,
    span: Option<Array<'py>>,
    root: Option<Array<'py>>,
    lengths: Option<Integers<'py>>,
}

impl Arguments for SpansArguments<'_> {
    fn model(&self, goal: Goal) -> PyResult<Model<'_>> {
        let spans = Spans {
            leaf: self.leaf.weights(),
            rule: self.rule.weights(),
            span: optional(&self.span),
            root: optional(&self.root),
            lengths: self.lengths.as_ref().map(Integers::as_array),
        };
        spans.model(goal).map_err(raise)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SegmentsArguments<'py> {
    weight: Array<'py>,
    pieces: Option<usize>,
    lengths: Option<Integers<'py>>,
}

impl Arguments for SegmentsArguments<'_> {
    fn model(&self, goal: Goal) -> PyResult<Model<'_>> {
        let lengths = self.lengths.as_ref().map(Integers::as_array);
        Segments { weight: self.weight.weights(), pieces: self.pieces, lengths }
            .model(goal)
            .map_err(raise)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ScheduleArguments<'py> {
    discount: f64,
    horizon: Option<usize>,
    terminal: Option<Array<'py>>,
    tolerance: f64,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct MdpArguments<'py> {
    reward: Array<'py>,
    transition: Matrix<'py>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ControlArguments<'py> {
    offsets: PyReadonlyArray1<'py, i64>,
    reward: Array<'py>,
    levels: usize,
    noise: Option<Array<'py>>,
    exogenous: Option<Array<'py>>,
}
