//! The matrices of a plugin, lifted once for all the layers that share them.

use std::sync::{Arc, Mutex, Weak};

use super::Context;
use super::context::lock;
use crate::error::{Attempt, Halt};
use crate::kernel::{Lift, ListEntries, Panels};
use crate::transition::{MatrixForm, Sparsity};
use crate::weight::Weight;

/// The most matrices that are kept.
const KEPT: usize = 64;

/// A matrix is known by its address, which a weak pointer keeps from being used again.
type Known<C> = (Weak<Sparsity>, Arc<Panels<C>>);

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

    /// The panels of the entries of `form`.
    pub fn get<W: Weight, A: Lift<W, Cell = C>>(
        &self,
        algebra: &A,
        form: &MatrixForm<W>,
        context: &Context,
    ) -> Attempt<Arc<Panels<C>>> {
        let mut known = lock(&self.known);
        let is_same = |own: &&Known<C>| own.0.as_ptr() == Arc::as_ptr(form.sparsity);
        if let Some((_, panels)) = known.iter().find(is_same) {
            return Ok(panels.clone());
        }
        known.retain(|(matrix, _)| matrix.strong_count() > 0);
        let bytes: usize = known.iter().map(|(_, panels)| panels.memory.used()).sum();
        if known.len() == KEPT || bytes > context.memory.available() / 4 {
            known.pop();
        }
        let (mut faults, mut pace, mut memory) =
            (A::Faults::default(), context.pace(), context.memory.open());
        memory.grow(
            form.entries.len
                * (size_of::<W>() + usize::from(self.transposed) * 4 * size_of::<usize>()),
        )?;
        let (weights, transposed) =
            (form.entries.load(0..usize::MAX), self.transposed.then(|| form.sparsity.transposed()));
        let sparsity = transposed.as_ref().map_or(&**form.sparsity, |(sparsity, _)| sparsity);
        let list: ListEntries<C> = &mut |rows, add| {
            for from in rows {
                for place in sparsity.places(from..from + 1) {
                    let weight =
                        weights[transposed.as_ref().map_or(place, |(_, order)| order[place])];
                    if !form.objective.forbids(weight) {
                        add(from, sparsity.columns[place], algebra.lift(weight, &mut faults))?;
                    }
                }
                pace.work(1 + sparsity.row(from).len())?;
            }
            Ok(())
        };
        let panels = Panels::new(algebra, sparsity.height(), list, context.memory.open());
        let panels = Arc::new(panels?);
        Halt::unless(algebra.accepts(faults))?;
        known.push((Arc::downgrade(form.sparsity), panels.clone()));
        Ok(panels)
    }
}
