//! The forward values of a dense run under any algebra, worked out as far as they are asked for.

use std::collections::VecDeque;

use super::{Course, ForwardPass, IndexedRow};
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Bounds, Cells, Family, Lift, WithRows};
use crate::merge::Merge;
use crate::rules::LayeredRules;
use crate::transition::Form;
use crate::weight::Weight;

/// Gets a layer and an index, and gives that state's forward value. `None` stands for zero.
pub(crate) type ForwardValues<'c, V> = Box<dyn FnMut(usize, usize) -> Result<Option<V>> + 'c>;

/// The forward values under `algebra`, whose `join` must take a path's later step first.
///
/// The first pass keeps no layer that it has passed. Once an earlier one is asked for, it starts over, and
/// keeps them while they take at most half of the free memory.
#[inline(never)]
pub(crate) fn forward_values<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    rules: &'c dyn LayeredRules<W>,
    course: Course<'c>,
    algebra: M,
) -> ForwardValues<'c, M::Value> {
    let family = Family::of(&algebra);
    let mut cells = family.cells(Bounds::Moves, false, None);
    let mut pass: Option<Box<dyn KeptLayers<M::Value> + 'c>> = None;
    let mut keeps = false;
    Box::new(move |layer, index| {
        if pass.take_if(|pass| layer < pass.first()).is_some() {
            keeps = true;
        }
        loop {
            let value = match &mut pass {
                Some(pass) => pass.value(layer, index),
                None => {
                    let begun = cells.run(algebra, Begin { rules, course: &course, family, keeps });
                    begun.and_then(|begun| pass.insert(begun).value(layer, index))
                }
            };
            match value.inspect_err(|_| pass = None) {
                Err(Halt::NARROW) if cells != Cells::Values => {
                    cells = family.cells(Bounds::Moves, false, Some(cells))
                }
                value => return value.map_err(Halt::into_error),
            }
        }
    })
}

/// A pass whose row algebra is hidden.
trait KeptLayers<V> {
    /// The earliest layer that it still has.
    fn first(&self) -> usize;

    fn value(&mut self, layer: usize, index: usize) -> Attempt<Option<V>>;
}

struct KeptRows<'c, W, A: Lift<W>, V> {
    pass: ForwardPass<'c, W, A>,
    value: fn(A::Value) -> V,
    keeps: bool,
    /// The last few layers before that of the pass, each with the bits of its scale, and their memory.
    passed: VecDeque<(IndexedRow<A::Cell>, i64)>,
    bytes: usize,
}

impl<W: Weight, A: Lift<W>, V> KeptRows<'_, W, A, V> {
    #[inline(never)]
    fn advance(&mut self) -> Attempt<()> {
        let Self { pass, passed, bytes, .. } = self;
        let sides = &pass.sides();
        let mut has_singles = false;
        pass.for_each_form(|pass, _, form| {
            pass.take(form, sides).map(|served| has_singles |= !served)
        })?;
        if has_singles {
            pass.single_steps(
                &|form| !matches!(form, Form::Each) && sides.have_row_operation(form, true),
                None,
            )?;
        }
        while *bytes > pass.context().memory.available()
            && let Some((dropped, _)) = passed.pop_front()
        {
            *bytes -= dropped.memory.used();
        }
        let bits = pass.bits;
        if let Some(mut row) = pass.advance(self.keeps)? {
            row.memory.grow(2 * size_of_val(&row))?;
            *bytes += row.memory.used();
            passed.push_back((row, bits));
        }
        Ok(())
    }
}

impl<W: Weight, A: Lift<W>, V> KeptLayers<V> for KeptRows<'_, W, A, V> {
    fn first(&self) -> usize {
        self.pass.layer - self.passed.len()
    }

    fn value(&mut self, layer: usize, index: usize) -> Attempt<Option<V>> {
        while self.pass.layer < layer {
            self.advance()?;
        }
        let ForwardPass { algebra, ref own, bits, .. } = self.pass;
        let (row, bits) =
            self.passed.get(layer - self.first()).map_or((own, bits), |(row, bits)| (row, *bits));
        let cell = row.get(index).filter(|&cell| *cell != algebra.zero());
        Ok(cell.map(|cell| (self.value)(algebra.value_at(cell.clone(), bits))))
    }
}

/// The start of a pass, as a task that [`Cells::run`] can give any row algebra.
struct Begin<'a, 'c, W> {
    rules: &'c dyn LayeredRules<W>,
    course: &'a Course<'c>,
    family: Family,
    keeps: bool,
}

impl<'c, W: Weight, V: 'static> WithRows<'c, W, V> for Begin<'_, 'c, W> {
    type Output = Attempt<Box<dyn KeptLayers<V> + 'c>>;

    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        if const { !A::SINGLE_MOVES } {
            return Err(Halt::NARROW);
        }
        let pass = ForwardPass::new(self.rules, self.course, algebra, self.family)?;
        Ok(Box::new(KeptRows { pass, value, keeps: self.keeps, passed: VecDeque::new(), bytes: 0 }))
    }
}
