//! The laws of declared structure: windows, jumps and Knuth's bounds.

use std::ops::Range;

use super::laws::ensure;
use crate::driver::laws::{DeclaredJumps, Judge};
use crate::error::Result;
use crate::transition::Form;
use crate::weight::{Objective, Word};

/// The most inequalities of one law that are tried.
const TRIED: usize = 1 << 22;

/// Checks one form of a `layer` whose states are at these `positions`.
pub(super) fn form(
    objective: Objective,
    layer: usize,
    positions: Range<usize>,
    form: &Form<Word>,
) -> Result<()> {
    match form {
        Form::Window(form) => window(layer, positions, form.ends),
        Form::Jumps(form, _) => {
            let weight = &|from, to| form.weight(from, to);
            let declared =
                DeclaredJumps { jumps: form.jumps, layer, positions: form.positions, weight };
            let weights = declared.pairs().take(TRIED).map(|(from, to)| weight(from, to));
            declared.test_all(&Judge::strict(objective, weights), TRIED)
        }
        _ => Ok(()),
    }
}

fn window(
    layer: usize,
    positions: Range<usize>,
    ends: &dyn Fn(usize, &mut [Range<usize>]),
) -> Result<()> {
    let mut windows = vec![0..0; positions.len().min(TRIED)];
    ends(positions.start, &mut windows);
    let windows = Vec::from_iter(positions.zip(windows).filter(|(_, window)| !window.is_empty()));
    let moves = |way: fn(&usize, &usize) -> bool| {
        windows.windows(2).find(|pair| {
            way(&pair[0].1.start, &pair[1].1.start) || way(&pair[0].1.end, &pair[1].1.end)
        })
    };
    if let (Some([(a, first), (b, second)]), Some([(c, third), (d, fourth)])) =
        (moves(usize::lt), moves(usize::gt))
    {
        ensure!(
            false,
            "the windows of layer {layer} do not move one way: an end rises from {first:?} at {a} to {second:?} at {b}, and one falls from {third:?} at {c} to {fourth:?} at {d}"
        );
    }
    Ok(())
}

/// Checks both laws of Knuth's bounds, over the spans of a sequence that are `shortest` or longer.
pub(super) fn knuth(
    objective: Objective,
    length: usize,
    shortest: usize,
    weight: &dyn Fn(usize, usize) -> Word,
) -> Result<()> {
    let ends = |start| (start + shortest..=length).map(move |end| start..end);
    let mut spans = (0..=length).flat_map(ends).take(TRIED);
    let judge = Judge::strict(objective, spans.clone().map(|span| weight(span.start, span.end)));
    spans.try_for_each(|span| judge.knuth(span, shortest, weight))
}
