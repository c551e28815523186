//! Hands a plugin the tables of its instance, once it has made sure that their weights can be summed.

use std::ops::{Range, RangeInclusive};

use dp_engine::Goal;
use ndarray::{ArrayView3, Axis, Slice};

use crate::batch::Share;
use crate::error::{Error, Result, refuse};
use crate::frame::Frame;
use crate::limits::{afford, product};
use crate::objective::{EXACT, Objective, Sum, worst};
use crate::table::Table;
use crate::weights::{Elements, with_view};

/// The largest whole weight. The rules add up to two of them before the engine does.
const LARGEST: i64 = 1 << 61;
/// The largest float that can be added to any other without an overflow.
const LARGEST_ADDEND: f64 = 1e290;
/// The elements that are read between two looks at the clock.
const PIECE: usize = 1 << 22;

/// A box in a table, as a range on each axis. The range on an axis that broadcasts does not matter.
pub(crate) type Part = [Range<usize>; 3];

/// The arguments of one instance.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'r, 'a> {
    pub frame: &'r Frame<'a>,
    pub instance: usize,
    pub share: Share<'r>,
    /// Whether each element needs a derivative of its own, even where several are one in memory.
    pub is_for_gradient: bool,
    /// Whether the rules add the weights to others, before the engine can guard the sum.
    pub is_for_addend: bool,
}

/// A table whose weights can be summed, and a range that holds them.
pub(crate) struct Checked<'a, W> {
    pub table: Table<'a>,
    pub range: RangeInclusive<W>,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub fn new(frame: &'r Frame<'a>, instance: usize, share: Share<'r>) -> Self {
        Self { frame, instance, share, is_for_gradient: false, is_for_addend: false }
    }

    /// The reader of weights that the rules add to others. It refuses those whose sum could overflow.
    pub fn for_addend(self) -> Self {
        Self { is_for_addend: true, ..self }
    }

    /// The length of one of the model's sides in this instance.
    pub fn length(&self, side: usize) -> usize {
        self.frame.length(self.instance, side)
    }

    /// Fails unless the plugin may allocate the product of these `factors` in bytes.
    pub fn afford(&self, factors: &[usize]) -> Result<()> {
        afford(product(factors), self.share.memory)
    }

    /// The table of the `argument` with this number, of which the rules will read only one `part`.
    pub fn table<O: Objective>(&self, argument: usize, part: Part) -> Result<Table<'a>> {
        Ok(self.check::<O>(argument, [part])?.table)
    }

    /// As [`table`](Self::table), for several `parts`. Fails if one has a NaN, a weight that is infinitely
    /// good, or an integer that is too large.
    pub fn check<O: Objective>(
        &self,
        argument: usize,
        parts: impl IntoIterator<Item = Part>,
    ) -> Result<Checked<'a, O::Weight>> {
        let whole = self.frame.arguments[argument].table(self.instance);
        let table = whole.collapsed();
        let largest =
            if O::Weight::IS_WHOLE { LARGEST } else { (EXACT / self.frame.terms as u64) as i64 };
        let mut survey =
            Survey { reader: self, argument, goal: O::GOAL, largest, range: 0..=0, read: 0 };
        for part in parts {
            if part.iter().all(|range| !range.is_empty()) {
                let own = |axis| if table.is_constant(axis) { 0..1 } else { part[axis].clone() };
                survey.visit(&table, [0, 1, 2].map(own))?;
            }
        }
        let (least, most) = survey.range.into_inner();
        let range = O::Weight::of(least, f64::NEG_INFINITY)..=O::Weight::of(most, f64::INFINITY);
        Ok(Checked { table: if self.is_for_gradient { whole } else { table }, range })
    }
}

/// One pass over the weights of an argument.
struct Survey<'s> {
    reader: &'s Reader<'s, 's>,
    argument: usize,
    goal: Goal,
    /// The largest integer that is allowed, and a range that holds 0 and all integers so far.
    largest: i64,
    range: RangeInclusive<i64>,
    /// The elements that have been read since the last look at the clock.
    read: usize,
}

impl Survey<'_> {
    /// Reads one `part` of a `table`. It halves a part that is long, or that has a fault until that is found.
    fn visit(&mut self, table: &Table, part: Part) -> Result<()> {
        let size = product(&part.clone().map(|range| range.len()));
        if size <= PIECE && self.is_sound(table, &part) {
            self.read += size + 16;
            if self.read > PIECE {
                self.read = 0;
                self.reader.share.watch.check()?;
            }
            return Ok(());
        }
        let Some(axis) = part.iter().position(|range| range.len() > 1) else {
            return self.refuse(table, part.map(|range| range.start));
        };
        let middle = part[axis].start.midpoint(part[axis].end);
        let [mut first, mut second] = [part.clone(), part];
        (first[axis].end, second[axis].start) = (middle, middle);
        self.visit(table, first).and_then(|()| self.visit(table, second))
    }

    fn is_sound(&mut self, table: &Table, part: &Part) -> bool {
        match (&table.elements, self.goal) {
            (Elements::F64(view), goal) if self.reader.is_for_addend => {
                let worst = worst(goal);
                all(cut(*view, part), |own| (own.abs() <= LARGEST_ADDEND) | (own == worst))
            }
            (Elements::F64(view), Goal::Max) => all(cut(*view, part), |own| own < f64::INFINITY),
            (Elements::F64(view), _) => all(cut(*view, part), |own| own > f64::NEG_INFINITY),
            (Elements::F32(view), Goal::Max) => all(cut(*view, part), |own| own < f32::INFINITY),
            (Elements::F32(view), _) => all(cut(*view, part), |own| own > f32::NEG_INFINITY),
            (integers, _) => {
                let (least, most) = with_view!(*integers, view => {
                    let view = cut(view, part);
                    let first = view[[0; 3]];
                    let widen = |(least, most), &own| {
                        (if own < least { own } else { least }, if own > most { own } else { most })
                    };
                    let (least, most) = view.fold((first, first), widen);
                    (least as i128, most as i128)
                });
                let fits = least.abs().max(most.abs()) <= self.largest.into();
                if fits {
                    self.range = (least as i64).min(*self.range.start())
                        ..=(most as i64).max(*self.range.end());
                }
                fits
            }
        }
    }

    /// The error for the weight at `index`.
    #[cold]
    fn refuse(&self, table: &Table, index: [usize; 3]) -> Result<()> {
        let place = self.reader.frame.arguments[self.argument].place(self.reader.instance, &index);
        let weight: f64 = table.get(index);
        if weight.is_nan() {
            refuse!("{place} is NaN");
        } else if weight.is_infinite() {
            refuse!(
                "{place} is {weight}, which is infinitely good; only {} rules a move out",
                -weight
            );
        }
        if !table.elements.is_whole() {
            let reason = format!(
                "{place} is {weight:e}, so a sum could overflow; an infinite weight rules a move out"
            );
            return Err(Error::Overflow(reason));
        }
        let weight = with_view!(&table.elements, view => view[index].to_string());
        Err(Error::Overflow(match self.largest {
            LARGEST => format!("{place} is {weight}, but a whole weight must be within ±2^61"),
            _ => format!(
                "{place} is {weight}, so a sum in floats could pass 2^53 and be rounded; \
                 give it as a float if that is no harm"
            ),
        }))
    }
}

fn cut<'a, T>(mut view: ArrayView3<'a, T>, part: &Part) -> ArrayView3<'a, T> {
    for (axis, range) in part.iter().enumerate() {
        view.slice_axis_inplace(Axis(axis), Slice::from(range.clone()));
    }
    view
}

/// Whether all elements of `view` pass a `test`. It has no early end, so that it vectorises.
#[inline(always)]
fn all<T: Copy>(view: ArrayView3<T>, test: impl Fn(T) -> bool) -> bool {
    view.fold(true, |all, &element| all & test(element))
}
