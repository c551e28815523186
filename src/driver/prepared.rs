//! The matrices of a plugin, lifted once for all the layers that share them.

use std::any::Any;
use std::sync::{Arc, Mutex, Weak};

use super::Context;
use super::context::lock;
use crate::error::{Attempt, Error, Halt};
use crate::kernel::{Lift, Panels};
use crate::transition::{Goal, Matrix};
use crate::weight::Weight;

/// The most matrices that are kept.
const KEPT: usize = 64;

/// A matrix is known by its address, which a weak pointer keeps from being used again.
type Known<C> = (Weak<dyn Any + Send + Sync>, Arc<Panels<C>>);

pub(crate) struct Prepared<C> {
    /// Whether the rows of the panels are the columns of their matrix.
    transposed: bool,
    known: Mutex<Vec<Known<C>>>,
}

impl<C: Clone> Prepared<C> {
    pub fn new(transposed: bool) -> Self {
        Self { transposed, known: Mutex::default() }
    }

    /// Whether any matrix has been asked for.
    pub fn is_used(&self) -> bool {
        !lock(&self.known).is_empty()
    }

    /// The panels of a problem with this `goal`.
    pub fn get<W: Weight, A: Lift<W, Cell = C>>(
        &self,
        algebra: &A,
        goal: Goal,
        matrix: &Matrix<W>,
        context: &Context,
    ) -> Attempt<Arc<Panels<C>>> {
        let mut known = lock(&self.known);
        let is_same = |own: &&Known<C>| std::ptr::addr_eq(own.0.as_ptr(), Arc::as_ptr(&matrix.0));
        if let Some((_, panels)) = known.iter().find(is_same) {
            return Ok(panels.clone());
        }
        known.retain(|(matrix, _)| matrix.strong_count() > 0);
        let bytes: usize = known.iter().map(|(_, panels)| panels.memory.used()).sum();
        if known.len() == KEPT || bytes > context.memory.available() / 4 {
            known.pop();
        }
        let (entries, mut memory) = (&*matrix.0, context.memory.open());
        let transposed = self.transposed.then(|| {
            memory.grow(entries.len() * 2 * size_of::<(usize, usize, W)>())?;
            let row = |from| entries.row(from).iter().map(move |&(to, weight)| (to, from, weight));
            Ok::<_, Error>(Matrix::from_entries((0..entries.rows()).flat_map(row)))
        });
        let (transposed, mut faults, mut pace) =
            (transposed.transpose()?, A::Faults::default(), context.pace());
        let entries = transposed.as_ref().map_or(entries, |matrix| &matrix.0);
        let panels = Panels::new(
            algebra,
            entries.rows(),
            &mut |rows, add| {
                for from in rows {
                    for &(to, weight) in entries.row(from).iter().filter(|own| !goal.forbids(own.1))
                    {
                        add(from, to, algebra.lift(weight, &mut faults))?;
                    }
                    pace.work(1 + entries.row(from).len())?;
                }
                Ok(())
            },
            context.memory.open(),
        );
        let panels = Arc::new(panels?);
        Halt::unless(algebra.accepts(faults))?;
        known.push((Arc::downgrade(&matrix.0) as _, panels.clone()));
        Ok(panels)
    }
}
