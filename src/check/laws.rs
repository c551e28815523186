//! The laws of algebras, spaces and tables, each tested on its own.

use crate::backend::{Backend, Map, Memory, Table};
use crate::error::{Error, Result};
use crate::merge::Merge;
use crate::space::Space;
use crate::state::State;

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
pub(super) fn space<'s, S: State>(
    name: &str,
    space: Option<impl Space<S>>,
    reachable: impl Iterator<Item = &'s S>,
) -> Result<()> {
    let Some((size, space)) = space.and_then(|space| Some((space.size()?, space))) else {
        return Ok(());
    };
    for state in reachable {
        let index = space.index(state).filter(|&index| index < size);
        let index = index.ok_or_else(|| {
            Error::law(format!("the reachable state {state:?} is outside {name}: widen the space, or guard the step that reaches it"))
        })?;
        let back = space.state(index);
        ensure!(
            back == *state,
            "{name} is no bijection: {state:?} has the index {index}, whose state is {back:?}"
        );
    }
    for index in (0..size).step_by(size.div_ceil(INDICES).max(1)) {
        let state = space.state(index);
        let back = space.index(&state);
        ensure!(
            back == Some(index),
            "{name} is no bijection: the index {index} has the state {state:?}, whose index is {back:?}"
        );
    }
    for indices in [0..size.min(INDICES), size - size.min(INDICES) / 3..size] {
        let mut visited = Vec::new();
        space.for_each(indices.clone(), |state| visited.push(state.clone()));
        let in_order = visited.into_iter().eq(indices.clone().map(|index| space.state(index)));
        ensure!(in_order, "`for_each` of {name} does not visit the states {indices:?} in order");
    }
    Ok(())
}

/// Tests a table of `backend` against a plain map, on distinct `states` of `space`. What it charges is
/// not tested, since a table that keeps its data on disk may rightly charge nothing.
pub(super) fn table<S: State, B: Backend<S>>(
    backend: &B,
    space: Option<impl Space<S>>,
    states: &[&S],
) -> Result<()> {
    let (name, memory) = (backend.name(), Memory::with_limit(super::MEMORY));
    let mut table = match backend.table::<usize, _>(space, memory) {
        Err(error) if super::does_not_apply(&error) => return Ok(()),
        table => table?,
    };
    let mut model: Map<&S, usize> = Map::default();
    for (turn, &state) in states.iter().chain(states.iter().step_by(2)).enumerate() {
        let (found, expected) = (table.get(state).copied(), model.get(state).copied());
        ensure!(
            found == expected,
            "the backend {name} holds {found:?} for {state:?}, not {expected:?}"
        );
        let mut fresh = false;
        let cell = table.cell(state, || {
            fresh = true;
            turn
        })?;
        let right = (*cell, fresh) == (expected.unwrap_or(turn), expected.is_none());
        ensure!(right, "the backend {name} must make the cell of {state:?} once, and then keep it");
        *cell += 1;
        model.insert(state, *cell);
    }
    table.for_each(|state, value| {
        let expected = model.remove(state);
        ensure!(
            expected == Some(*value),
            "the backend {name} visits {state:?} with {value}, not {expected:?}"
        );
        Ok(())
    })?;
    ensure!(model.is_empty(), "the backend {name} does not visit {:?}", model.keys().next());
    Ok(())
}
