//! The laws of algebras, spaces and tables, each tested on its own.

use std::num::NonZeroU32;

use crate::backend::{AnyBackend, AnySpace, Memory};
use crate::error::{Error, Result};
use crate::merge::Merge;
use crate::state::{AnyState, Map, Vertex};

/// The most indices of a space that are tried.
const INDICES: usize = 1 << 14;

/// Fails with a [`BrokenLaw`](Error::BrokenLaw) unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($reason:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::error::Error::law(format!($($reason)+)));
        }
    };
}
pub(super) use ensure;

/// Tests the semiring laws on the lifted `weights`, and on some joins and merges of them.
pub(super) fn algebra<W: Copy, M: Merge<W>>(
    algebra: &M,
    weights: &[W],
    agree: &dyn Fn(&M::Value, &M::Value) -> bool,
) -> Result<()> {
    let join = |a: &M::Value, b: &M::Value| algebra.join(a, b);
    let merge = |a: &M::Value, b: &M::Value| {
        let mut sum = a.clone();
        algebra.merge(&mut sum, b.clone());
        sum
    };
    let (zero, one) = (&algebra.zero(), &algebra.one());
    let mut values: Vec<_> = weights.iter().map(|&weight| algebra.lift(weight)).collect();
    let pairs = values.iter().zip(values.iter().cycle().skip(1));
    let derived: Vec<_> = pairs.flat_map(|(a, b)| [join(a, b), merge(a, b)]).collect();
    values.extend(derived.into_iter().chain([zero.clone(), one.clone()]));
    for a in &values {
        for b in &values {
            for c in &values {
                let laws = [
                    ("merge(zero, a) = a", merge(zero, a), a.clone()),
                    ("merge(a, b) = merge(b, a)", merge(a, b), merge(b, a)),
                    (
                        "merge(merge(a, b), c) = merge(a, merge(b, c))",
                        merge(&merge(a, b), c),
                        merge(a, &merge(b, c)),
                    ),
                    ("join(one, a) = a", join(one, a), a.clone()),
                    ("join(a, one) = a", join(a, one), a.clone()),
                    ("join(zero, a) = zero", join(zero, a), zero.clone()),
                    ("join(a, zero) = zero", join(a, zero), zero.clone()),
                    (
                        "join(join(a, b), c) = join(a, join(b, c))",
                        join(&join(a, b), c),
                        join(a, &join(b, c)),
                    ),
                    (
                        "join(a, merge(b, c)) = merge(join(a, b), join(a, c))",
                        join(a, &merge(b, c)),
                        merge(&join(a, b), &join(a, c)),
                    ),
                    (
                        "join(merge(b, c), a) = merge(join(b, a), join(c, a))",
                        join(&merge(b, c), a),
                        merge(&join(b, a), &join(c, a)),
                    ),
                ];
                for (law, left, right) in laws {
                    ensure!(
                        agree(&left, &right),
                        "the algebra breaks the law {law}: with a = {a:?}, b = {b:?} and c = {c:?}, the left is {left:?} and the right {right:?}"
                    );
                }
            }
        }
    }
    Ok(())
}

/// Tests that `space` is a bijection that holds the `reachable` states. `name` says which it is.
pub(super) fn space(
    name: &str,
    space: Option<&dyn AnySpace>,
    reachable: &[&dyn AnyState],
) -> Result<()> {
    let Some((size, space)) = space.and_then(|space| Some((space.size()?, space))) else {
        return Ok(());
    };
    for &state in reachable {
        let index = space.index(state).filter(|&index| index < size);
        let index = index.ok_or_else(|| {
            Error::law(format!("the reachable state {state:?} is outside {name}: widen the space, or guard the step that reaches it"))
        })?;
        let back = space.state(index);
        ensure!(
            back.equals(state),
            "{name} is no bijection: {state:?} has the index {index}, whose state is {back:?}"
        );
    }
    for index in (0..size).step_by(size.div_ceil(INDICES).max(1)) {
        let state = space.state(index);
        let back = space.index(&*state);
        ensure!(
            back == Some(index),
            "{name} is no bijection: the index {index} has the state {state:?}, whose index is {back:?}"
        );
    }
    for indices in [0..size.min(INDICES), size - size.min(INDICES) / 3..size] {
        let mut visited = space.new_list(Memory::with_limit(usize::MAX));
        space.list(indices.clone(), &mut *visited)?;
        let in_order = visited.len() == indices.len()
            && visited
                .iter()
                .zip(indices.clone())
                .all(|(state, index)| space.state(index).equals(state));
        ensure!(in_order, "`for_each` of {name} does not visit the states {indices:?} in order");
    }
    Ok(())
}

/// Tests a table of `backend` against a plain map, on distinct `states` of `space`. What it charges is
/// not tested, since a table that keeps its data on disk may rightly charge nothing.
pub(super) fn table(
    backend: &dyn AnyBackend,
    space: Option<Box<dyn AnySpace + '_>>,
    states: &[&dyn AnyState],
) -> Result<()> {
    let (name, memory) = (backend.name(), Memory::with_limit(super::MEMORY));
    let mut table = match backend.table(space, memory) {
        Err(error) if super::does_not_apply(&error) => return Ok(()),
        table => table?,
    };
    let (mut model, mut turn) = (Map::default(), NonZeroU32::MIN);
    for &state in states.iter().chain(states.iter().step_by(2)) {
        let key = Vertex::of(state).owned();
        let (found, expected) = (table.get(state), model.get(&key).copied());
        ensure!(
            found == expected,
            "the backend {name} holds {found:?} for {state:?}, not {expected:?}"
        );
        let mut fresh = false;
        let cell = table.cell(state, &mut || {
            fresh = true;
            turn
        })?;
        let right = (*cell, fresh) == (expected.unwrap_or(turn), expected.is_none());
        ensure!(right, "the backend {name} must make the cell of {state:?} once, and then keep it");
        (*cell, turn) = (cell.saturating_add(1), turn.saturating_add(1));
        model.insert(key, *cell);
    }
    table.for_each(&mut |state, value| {
        let expected = model.remove(&Vertex::of(state).owned());
        ensure!(
            expected == Some(value),
            "the backend {name} visits {state:?} with {value}, not {expected:?}"
        );
        Ok(())
    })?;
    ensure!(model.is_empty(), "the backend {name} does not visit {:?}", model.keys().next());
    Ok(())
}
