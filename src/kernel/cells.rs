//! Chooses the row algebra that stands for an algebra.
//!
//! A dense driver finds the algebra's [`Family`], and calls [`Family::widen`] with the [`Bounds`]
//! that it knows. That tries narrow [`Cells`] first, and wider ones if a value does not fit.
//! [`Cells::run`] turns each choice into a type, and runs the driver's [`WithRows`] task on it.

use std::fmt;
use std::marker::PhantomData;

use super::bits::Bits;
use super::lanes::{Bounds, LaneLimits};
use super::logs::Logs;
use super::min_plus::MinPlus;
use super::plain::Plain;
use super::reals::Reals;
use super::residues::{NARROW_MODULUS, Products, Residues};
use super::{Lift, RowAlgebra, VECTOR_BYTES};
use crate::error::{Attempt, Halt};
use crate::merge::{Cheapest, Families, Merge, Modulo, Scaled, Solvable};
use crate::weight::{Cost, Objective, Rate, RealFactor, Weight, WholeFactor};

/// What the choice of cells needs to know about an algebra.
#[derive(Clone, Copy)]
pub(crate) enum Family {
    Optimum(Objective),
    Existence,
    Residues(u64),
    Products(u64),
    Reals,
    /// Reals that are all positive, and so have logarithms.
    Exponentials,
    Other,
}

/// The kind of cell of a dense run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cells {
    Integers {
        bytes: usize,
        limits: LaneLimits,
    },
    Floats(LaneLimits),
    Bits,
    Residues {
        bytes: usize,
    },
    Products,
    Reals,
    Logs,
    /// The algebra's own values, which are never too narrow.
    Values,
}

/// A task that is generic over the row algebra, and whose result is in values `V`.
pub(crate) trait WithRows<'a, W, V> {
    type Output;

    fn run<A: Lift<W> + 'a>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output;
}

impl Family {
    #[inline(always)]
    pub fn of<W>(algebra: &impl Merge<W>) -> Self {
        algebra.family(Classify)
    }

    /// The cost of `weight` if this is an optimum, and otherwise 0.
    #[inline(always)]
    pub fn cost<W: Weight>(&self, weight: W) -> f64 {
        if let Self::Optimum(objective) = self { objective.real_cost(weight) } else { 0.0 }
    }

    /// Whether all moves have the same value.
    pub fn ignores_weights(&self) -> bool {
        matches!(self, Self::Existence | Self::Residues(_))
    }

    /// Runs `task` on a row algebra whose cells are exact after any number of operations.
    pub fn run_exact<'a, W: Weight, M, T>(self, algebra: M, task: T) -> T::Output
    where
        M: Merge<W> + Copy + 'a,
        T: WithRows<'a, W, M::Value>,
    {
        let cells = self.cells(Bounds::Moves, false, None);
        algebra.family(ExactOnly(Instantiate { cells, algebra, task, life: PhantomData }))
    }

    /// Runs `attempt` in the narrowest cells that are worth trying for these `bounds`, and again in
    /// wider ones each time that it halts with [`Halt::NARROW`]. `constant` says that the steps are
    /// constant and that their weights need not be read; bit sets are chosen only then.
    pub fn widen<T>(
        &self,
        bounds: Bounds,
        constant: bool,
        attempt: &mut dyn FnMut(Cells) -> Attempt<T>,
    ) -> Attempt<T> {
        let mut failed = None;
        loop {
            let cells = self.cells(bounds, constant, failed);
            match attempt(cells) {
                Err(Halt::NARROW) if cells != Cells::Values => failed = Some(cells),
                result => return result,
            }
        }
    }

    /// The narrowest cells that are worth trying and are wider than those that `failed`. See
    /// [`widen`](Self::widen) for `constant`.
    pub fn cells(&self, bounds: Bounds, constant: bool, failed: Option<Cells>) -> Cells {
        const WIDTHS: [(usize, i64); 4] = [
            (1, MinPlus::<i8>::NEVER as i64),
            (2, MinPlus::<i16>::NEVER as i64),
            (4, MinPlus::<i32>::NEVER as i64),
            (8, MinPlus::<i64>::NEVER),
        ];
        let too_narrow = match failed {
            None => 0,
            Some(Cells::Integers { bytes, .. }) => bytes,
            Some(Cells::Reals) if matches!(self, Self::Exponentials) => return Cells::Logs,
            Some(_) => return Cells::Values,
        };
        match *self {
            Self::Optimum(objective) if objective.is_float() => {
                Cells::Floats(LaneLimits::of_floats(bounds))
            }
            Self::Optimum(_) => WIDTHS
                .into_iter()
                .filter(|&(bytes, _)| bytes > too_narrow)
                .find_map(|(bytes, never)| Some((bytes, LaneLimits::of_integers(never, bounds)?)))
                .map_or(Cells::Values, |(bytes, limits)| Cells::Integers { bytes, limits }),
            Self::Existence if constant => Cells::Bits,
            Self::Residues(..=NARROW_MODULUS) => Cells::Residues { bytes: 4 },
            Self::Residues(_) => Cells::Residues { bytes: 8 },
            Self::Products(2..=NARROW_MODULUS) => Cells::Products,
            Self::Reals | Self::Exponentials if !matches!(bounds, Bounds::Sums { .. }) => {
                Cells::Reals
            }
            Self::Exponentials => Cells::Logs,
            _ => Cells::Values,
        }
    }
}

/// Whether a row algebra is ever chosen for [`Bounds::Sums`], so that a driver is compiled for it.
pub(crate) const fn holds_sums<A: RowAlgebra>() -> bool {
    A::SINGLE_MOVES && !A::SCALED
}

impl Cells {
    /// The bytes that one state takes. `value_bytes` is the size of the algebra's own values.
    pub fn bytes(self, value_bytes: usize) -> f64 {
        let own = match self {
            Self::Products => size_of::<u32>(),
            Self::Logs => size_of::<f64>(),
            _ => value_bytes,
        };
        self.lanes().map_or(own as f64, |lanes| VECTOR_BYTES as f64 / lanes as f64)
    }

    /// The states in a vector, if the row operations are specialised.
    pub fn lanes(self) -> Option<usize> {
        match self {
            Self::Integers { bytes, .. } | Self::Residues { bytes } => Some(VECTOR_BYTES / bytes),
            Self::Floats(_) | Self::Reals => Some(VECTOR_BYTES / size_of::<f64>()),
            Self::Bits => Some(8 * VECTOR_BYTES),
            Self::Products | Self::Logs | Self::Values => None,
        }
    }

    /// The most layers from one settled row to the next, if rows must be settled.
    pub fn period(self) -> Option<usize> {
        match self {
            Self::Integers { limits, .. } | Self::Floats(limits) => limits.period,
            _ => None,
        }
    }

    /// Runs `task` on the row algebra with these cells, which `algebra`'s family must have given.
    #[inline]
    pub fn run<'a, W: Weight, M, T>(self, algebra: M, task: T) -> T::Output
    where
        M: Merge<W> + Copy + 'a,
        T: WithRows<'a, W, M::Value>,
    {
        algebra.family(Instantiate { cells: self, algebra, task, life: PhantomData })
    }
}

impl fmt::Display for Cells {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integers { bytes, .. } => write!(formatter, "in {}-bit lanes", 8 * bytes),
            Self::Floats(_) => formatter.write_str("in lanes of floats"),
            Self::Bits => formatter.write_str("on bit sets"),
            Self::Residues { bytes } => write!(formatter, "on {}-bit residues", 8 * bytes),
            Self::Products => formatter.write_str("on 32-bit residues"),
            Self::Reals => formatter.write_str("on sums of products of floats"),
            Self::Logs => formatter.write_str("on logarithms"),
            Self::Values => formatter.write_str("on the algebra's own values"),
        }
    }
}

/// The visitor that finds the [`Family`] of an algebra.
struct Classify;

impl<W, V> Families<W, V> for Classify {
    type Output = Family;

    #[inline(always)]
    fn least_cost(self, objective: Objective, _: fn(Cost) -> V) -> Family {
        Family::Optimum(objective)
    }
    #[inline(always)]
    fn existence(self, _: fn(bool) -> V) -> Self::Output {
        Family::Existence
    }
    #[inline(always)]
    fn residues(self, modulo: Modulo, _: fn(u64) -> V) -> Self::Output {
        Family::Residues(modulo.modulus())
    }
    #[inline(always)]
    fn products(self, modulus: u64, _: fn(u64) -> V) -> Self::Output {
        Family::Products(modulus)
    }
    #[inline(always)]
    fn reals(self, _: Rate, _: fn(Scaled) -> V) -> Self::Output {
        Family::Reals
    }

    #[inline(always)]
    fn exponentials(self, _: Rate, _: fn(Scaled) -> V, _: fn(f64) -> V) -> Self::Output {
        Family::Exponentials
    }
    #[inline(always)]
    fn other(self) -> Self::Output {
        Family::Other
    }
}

/// Compiles the task for the row algebras of one family, and for no others.
struct Instantiate<'a, M, T> {
    cells: Cells,
    algebra: M,
    task: T,
    life: PhantomData<&'a ()>,
}

impl<'a, W: Weight, M, T> Families<W, M::Value> for Instantiate<'a, M, T>
where
    M: Merge<W> + Copy + 'a,
    T: WithRows<'a, W, M::Value>,
{
    type Output = T::Output;

    fn least_cost(self, objective: Objective, value: fn(Cost) -> M::Value) -> T::Output {
        let task = self.task;
        match self.cells {
            Cells::Integers { bytes: 1, limits } => {
                task.run(MinPlus::<i8>::new(objective, limits), value)
            }
            Cells::Integers { bytes: 2, limits } => {
                task.run(MinPlus::<i16>::new(objective, limits), value)
            }
            Cells::Integers { bytes: 4, limits } => {
                task.run(MinPlus::<i32>::new(objective, limits), value)
            }
            Cells::Integers { limits, .. } => {
                task.run(MinPlus::<i64>::new(objective, limits), value)
            }
            Cells::Floats(limits) => task.run(MinPlus::<f64>::new(objective, limits), value),
            _ => task.run(Plain::<_, W, true>::new(Cheapest(objective)), value),
        }
    }

    fn existence(self, value: fn(bool) -> M::Value) -> T::Output {
        match self.cells {
            Cells::Bits => self.task.run(Bits, value),
            _ => self.task.run(Plain::<_, W>::new(Solvable), value),
        }
    }
    fn residues(self, modulo: Modulo, value: fn(u64) -> M::Value) -> T::Output {
        match modulo.modulus() {
            modulus @ ..=NARROW_MODULUS => {
                self.task.run(Residues { modulus: modulus as u32 }, value)
            }
            modulus => self.task.run(Residues { modulus }, value),
        }
    }
    fn products(self, modulus: u64, value: fn(u64) -> M::Value) -> T::Output
    where
        W: WholeFactor,
    {
        let Cells::Products = self.cells else { return self.other() };
        self.task.run(Products::new(modulus as u32), value)
    }
    fn reals(self, rate: Rate, value: fn(Scaled) -> M::Value) -> T::Output
    where
        W: RealFactor,
    {
        if self.cells == Cells::Reals { self.task.run(Reals { rate }, value) } else { self.other() }
    }
    fn exponentials(
        self,
        rate: Rate,
        value: fn(Scaled) -> M::Value,
        of_log: fn(f64) -> M::Value,
    ) -> T::Output
    where
        W: RealFactor,
    {
        if self.cells == Cells::Logs {
            self.task.run(Logs { rate }, of_log)
        } else {
            self.reals(rate, value)
        }
    }

    fn other(self) -> T::Output {
        self.task.run(Plain::<_, W>::new(self.algebra), |value| value)
    }
}

/// Lets a visitor see only the families whose cells need no settling.
struct ExactOnly<F>(F);

impl<W, V, F: Families<W, V>> Families<W, V> for ExactOnly<F> {
    type Output = F::Output;

    fn residues(self, modulo: Modulo, value: fn(u64) -> V) -> F::Output {
        self.0.residues(modulo, value)
    }
    fn products(self, modulus: u64, value: fn(u64) -> V) -> F::Output
    where
        W: WholeFactor,
    {
        self.0.products(modulus, value)
    }
    fn other(self) -> F::Output {
        self.0.other()
    }
}
