//! What would fit, when an instance is too large for `trace`.
//!
//! The limits count states and moves, which a user cannot read off an input. So the plugin's generator makes
//! instances of growing size, and the refusal names the last one that fits.

use std::io;
use std::iter::successors;

use super::args::{DEFAULT_SEED, Limits};
use super::console::Console;
use super::failure::Failure;
use super::instance::{Entry, Question, Task};
use super::source::SourceText;
use super::trace::{Format, STATES};
use crate::error::Error;

/// Adds a size that fits to a `failure` at a limit of the trace, if the plugin generates such an instance.
pub fn suggest(failure: Failure, plugin: &Entry, limits: Limits, console: &Console) -> Failure {
    let Failure::Engine(error @ Error::TooLarge { .. }) = &failure else { return failure };
    // Each size is a quarter above the last, so all the trials together cost as much as a few traces.
    let sizes =
        successors(Some(1), |size| Some(size + 1.max(size / 4)).filter(|&next| next < STATES));
    let trials = sizes.filter_map(|size| Some((size, fits(plugin, size, limits, console)?)));
    match trials.take_while(|&(_, fits)| fits).last() {
        Some((size, _)) => Failure::limit(format!(
            "{error}\nnote: for example, the instance of `generate {} --size {size}` fits",
            plugin.name
        )),
        None => failure,
    }
}

/// Whether the generated instance of this `size` can be traced, or `None` if there is no such instance.
fn fits(plugin: &Entry, size: usize, limits: Limits, console: &Console) -> Option<bool> {
    let source = SourceText::generate(plugin, size, DEFAULT_SEED).ok()?;
    let Ok(instance) = source.instances(plugin, console, limits.memory_limit).next()? else {
        return Some(false);
    };
    let question = Question::Trace(Format::Dot);
    let task = Task { question, limits, console, output: &mut io::sink(), notes: &mut Vec::new() };
    Some(instance.answer(task).is_ok())
}
