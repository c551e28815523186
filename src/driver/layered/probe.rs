//! Whether any path reaches the last layer, by a depth-first search that usually goes straight there.

use crate::backend::{Hashed, Table};
use crate::driver::Context;
use crate::error::Result;
use crate::state::heap_bytes;
use crate::transition::{Layered, starts_of, steps_from};

/// Whether a search of at most `budget` states, or fewer with many steps, proves that none reaches the last layer.
pub(super) fn ends_early<P: Layered>(
    problem: &P,
    context: &Context,
    budget: usize,
) -> Result<bool> {
    match search(problem, context, budget) {
        Err(error) if error.is_memory() => Ok(false),
        result => result,
    }
}

fn search<P: Layered>(problem: &P, context: &Context, budget: usize) -> Result<bool> {
    let mut stack = Vec::from_iter(starts_of(problem).iter().map(|start| (0, start.state.clone())));
    let (mut memory, mut seen) = (context.memory.open(), Hashed::new(context.memory.open()));
    let (mut pace, mut left, mut backtracked) = (context.pace(), budget, false);
    while let Some(node) = stack.pop() {
        if node.0 >= problem.layers() || left == 0 {
            return Ok(false);
        }
        // Until the first dead end no state can come twice, so nothing needs hashing.
        if backtracked && std::mem::replace(seen.cell(&node, || false)?, true) {
            continue;
        }
        let (before, mut fault) = (stack.len(), Ok(()));
        steps_from(problem, node.0, &node.1, &mut |_, _, target| {
            if let (Some((leap, state)), Ok(())) = (target, &fault) {
                fault = memory
                    .grow(heap_bytes(&state))
                    .and_then(|()| memory.push(&mut stack, (node.0.saturating_add(leap), state)));
            }
        });
        fault.and(pace.work(stack.len() - before + 8))?;
        left = left.saturating_sub(1 + (stack.len() - before) / 4);
        backtracked |= stack.len() == before;
    }
    Ok(true)
}
