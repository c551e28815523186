//! Jumps whose cuts cost at most a penalty, by PELT (Killick, Fearnhead and Eckley, 2012).
//!
//! Sources are solved from the last down. A source `b` *beats* a target `c` if the penalty and the rest
//! of `b` together are no worse than the offer of `c` to `b`. An earlier source then does as well by
//! jumping to `b`, provided that it may: `b` must be a least length away. So a beaten target is dropped
//! only at the first source whose jump to `b` is finite.
//!
//! The comparison rounds only as the value of the solution through `b` does, so floats need no margin.
//! Where few targets are ever beaten, an [`Anchor`] still spares most of their weights.

use std::collections::VecDeque;

use super::anchor::{Anchor, TEST_EVERY, TestCut};
use super::rows::JumpRows;
use crate::backend::Memory;
use crate::error::Attempt;
use crate::kernel::RowAlgebra;

/// A source that has beaten the target `end`. All later targets are beaten too.
#[derive(Clone, Copy)]
struct Cut {
    at: usize,
    end: usize,
}

/// Solves every source, and drops far targets for good once they are beaten.
pub(super) fn search<A: RowAlgebra>(
    rows: &mut JumpRows<A>,
    penalty: &A::Cell,
    epsilon: f64,
    test: TestCut,
    mut memory: Memory,
) -> Attempt<()> {
    let algebra = rows.algebra;
    let zero = rows.algebra.zero();
    // The cuts that no source could jump to yet, and the last one that a source could.
    let mut waiting = VecDeque::<Cut>::new();
    let mut applied = None;
    let mut anchor = Anchor::new(algebra.cost(penalty), epsilon, test, memory.open());
    let mut unbeaten = rows.targets.end;
    for from in rows.sources.clone().rev() {
        let reach = rows.targets_of(from, rows.targets.clone()).end;
        while let Some(cut) = waiting.front()
            && (cut.at >= reach || rows.weight(from, cut.at)? != zero)
        {
            applied = waiting.pop_front();
        }
        if let Some(cut) = applied.filter(|cut| cut.end < reach && from.is_multiple_of(TEST_EVERY))
        {
            test([from, cut.at, cut.end])?;
        }
        anchor.solve(rows, from, applied.map_or(reach, |cut| cut.end))?;
        if !rows.targets.contains(&from) {
            continue;
        }

        let by_cut = algebra.join(penalty, &rows.rests(from)[0]);
        let before = unbeaten.min(reach);
        unbeaten = before;
        while unbeaten > from + 1 {
            let weight = rows.weight(from, unbeaten - 1)?;
            let rest = &rows.rests(unbeaten - 1)[0];
            // A jump that is too short says nothing about the longer ones to its target.
            let is_beaten =
                weight != zero && rows.is_no_worse(&by_cut, algebra.join(&weight, rest));
            if !is_beaten && *rest != zero {
                break;
            }
            unbeaten -= 1;
        }
        if unbeaten < before {
            waiting.push_back(Cut { at: from, end: unbeaten });
            memory.adjust(memory.used(), waiting.capacity() * size_of::<Cut>())?;
        }
    }
    Ok(())
}
