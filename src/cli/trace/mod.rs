//! The `trace` command: a small instance's whole run, as a web page or for Graphviz.
//!
//! `capture` and `game` turn a run into the plain data of `model`, on which the writers work.
//! `query` gives the page to a library's user.

mod capture;
mod dot;
mod game;
mod html;
mod model;
mod query;
mod shape;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::path::Path;

pub use capture::of_problem;
pub use game::of_game;

use self::model::Trace;
use super::failure::{Failure, Outcome};

/// The most states of a trace: a browser draws that many shapes in a few seconds.
pub const STATES: usize = 40_000;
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

    pub fn write(self, trace: &Trace, output: &mut dyn Write) -> Outcome {
        Ok(match self {
            Self::Html => output.write_all(html::page(trace).as_bytes()),
            Self::Dot => dot::write(trace, output),
        }?)
    }
}
