//! The `trace` command: a small instance's whole run, as a web page or for Graphviz.
//!
//! Only `capture`, `game` and `shape` see a plugin's types, as they are compiled once for each plugin.
//! The writers work on the plain data of `model`.

mod capture;
mod dot;
mod game;
mod html;
mod model;
mod shape;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::path::Path;

pub use shape::Drawn;

use self::model::Trace;
use super::failure::{Failure, Outcome};
use super::plugin::Plugin;
use crate::check::Shape;
use crate::query::{GameRun, Run};
use crate::transition::Game;

/// The most states of a trace: a browser draws that many shapes in a few seconds.
const STATES: usize = 40_000;
/// The most layers of a trace, or elements in a sequence of a lattice. Each takes room on the
/// page, even if no state reaches it.
const LAYERS: usize = 1_000;

#[derive(Clone, Copy)]
pub enum Format {
    Html,
    Dot,
}

impl Format {
    pub fn of(path: &Path) -> Outcome<Self> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "html" || extension == "htm" => Ok(Self::Html),
            Some(extension) if extension == "dot" || extension == "gv" => Ok(Self::Dot),
            _ => Err(Failure::bad("the name after --output must end in .html or .dot")),
        }
    }

    fn write(self, trace: &Trace, output: &mut dyn Write) -> Outcome {
        Ok(match self {
            Self::Html => html::write(trace, output),
            Self::Dot => dot::write(trace, output),
        }?)
    }
}

pub fn write<'p, P, V>(
    problem: &P,
    run: &Run<'p, V>,
    format: Format,
    output: &mut dyn Write,
) -> Outcome
where
    P: Plugin,
    V: Shape<Rules = P, Move = P::Move, Weight = P::Weight> + Drawn + 'p,
{
    format.write(&capture::trace(problem, run)?, output)
}

/// As [`write()`], for a game.
pub fn write_game<P: Plugin + Game>(
    problem: &P,
    run: &GameRun<P>,
    format: Format,
    output: &mut dyn Write,
) -> Outcome {
    format.write(&game::trace(problem, run)?, output)
}
