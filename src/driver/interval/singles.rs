//! Any algebra on any backend: one length after another, one move at a time.
//!
//! The backend's table numbers the spans that have a solution, and a list holds their values.

use super::Values;
use super::rules::{Move, MoveList, Node, Rules};
use crate::backend::{Backend, Memory, Storage, Table};
use crate::driver::{Context, Job};
use crate::error::{Error, Result};
use crate::merge::{Merge, move_value};
use crate::space::{Private, Space};
use crate::transition::{Interval, Span, Spans};

/// The cuts that make one task for a thread.
const TASK: usize = 1 << 14;

/// A table of a backend, whatever the kinds of its spans.
pub(super) trait Numbers: Sync {
    fn get(&self, span: Node) -> Option<u32>;
    fn insert(&mut self, span: Node, number: u32) -> Result<()>;
}

pub(super) fn numbers<'c, P: Interval, B: Backend<Span<P::Kind>> + 'c>(
    problem: &'c P,
    job: &Job<'c, B>,
) -> Result<Box<dyn Numbers + 'c>> {
    let dense =
        B::of_storage(Storage::Dense, Private(())).filter(|_| job.storage() == Some(Storage::Auto));
    let backend = dense.as_ref().unwrap_or(&job.backend);
    let table = backend.table(Some(Spans(problem).triangle()), job.context.memory.open())?;
    Ok(Box::new(ByKind { kinds: problem.kinds(), table, kind: std::marker::PhantomData }))
}

struct ByKind<K, X, T> {
    kinds: X,
    table: T,
    kind: std::marker::PhantomData<fn(K)>,
}

impl<K, X: Space<K>, T: Table<Span<K>, u32>> Numbers for ByKind<K, X, T> {
    fn get(&self, Node { kind, start, end }: Node) -> Option<u32> {
        self.table.get(&Span::new(self.kinds.state(kind), start..end)).copied()
    }

    fn insert(&mut self, Node { kind, start, end }: Node, number: u32) -> Result<()> {
        self.table.cell(&Span::new(self.kinds.state(kind), start..end), || number).map(drop)
    }
}

pub(super) fn fill<'c, W: Copy + Sync, M: Merge<W>>(
    rules: &Rules<W>,
    context: &Context,
    algebra: M,
    mut numbers: Box<dyn Numbers + 'c>,
) -> Result<Values<'c, M::Value>> {
    let (mut values, mut memory, zero) =
        (Vec::<M::Value>::new(), context.memory.open(), algebra.zero());
    for width in 0..=rules.length {
        let (starts, per_task) = (rules.length - width + 1, TASK / (width + 1) + 1);
        for kind in 0..rules.kinds {
            // Spans of one width and kind do not depend on each other.
            let task = |task: usize, (found, memory): &mut (Vec<_>, Memory)| {
                let (first, mut list, mut charged, mut pace) =
                    (task * per_task, MoveList::new(), 0, context.pace());
                for start in first..starts.min(first + per_task) {
                    let (mut sum, end) = (algebra.zero(), start + width);
                    rules.list(kind..kind + 1, start, end..end + 1, &mut list)?;
                    let mut moves = list.read();
                    while let Some((&Move { weight, .. }, children)) = moves.next(|_| true) {
                        let value_of = |&child: &Node| Some(&values[numbers.get(child)? as usize]);
                        if let Some(value) = move_value(&algebra, weight, children, value_of) {
                            algebra.merge(&mut sum, value);
                        }
                    }
                    if sum != zero {
                        memory.push(found, (Node { kind, start, end }, sum))?;
                    }
                    memory.grow(
                        list.bytes().saturating_sub(std::mem::replace(&mut charged, list.bytes())),
                    )?;
                    pace.work(1 + list.len())?;
                }
                Ok(())
            };
            let mut tasks = Vec::new();
            tasks.resize_with(starts.div_ceil(per_task), || (Vec::new(), context.memory.open()));
            context.spread_over(starts > 2 * per_task, &mut tasks, &task)?;
            for (span, value) in tasks.iter_mut().flat_map(|(found, _)| found.drain(..)) {
                let too_many =
                    Error::TooLarge { what: "states in one table", limit: u32::MAX as usize };
                numbers.insert(span, values.len().try_into().or(Err(too_many))?)?;
                memory.grow(algebra.heap_bytes(&value))?;
                memory.push(&mut values, value)?;
                context.count(1);
            }
        }
        context.reached(width, rules.length);
        context.tick()?;
    }
    Ok(Box::new(move |span| {
        let _account = &memory;
        Some(values[numbers.get(span)? as usize].clone())
    }))
}
