//! One instance's answer, as plain lines or as one JSON object. It is written as it is made.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::args::Query;
use super::failure::{Outcome, show_bytes};
use super::input::visible;
use crate::driver::Stats;
use crate::error::Result;

/// A solution in its problem's terms.
pub trait Shown {
    fn value(&self) -> String;
    /// The label at this place, if there are so many.
    fn label(&self, place: usize) -> Option<String>;
    /// The names and texts of its further fields in JSON.
    fn fields(&self) -> Vec<(&'static str, String)>;
    /// Writes the solution and a line end.
    fn show(&self, output: &mut dyn Write) -> io::Result<()>;
}

/// A record of a database.
pub struct Origin {
    /// The record's own name, or else its number.
    pub name: String,
    pub file: String,
}

impl Origin {
    /// The name as a field that neither a terminal nor a spreadsheet obeys.
    pub fn plain_name(&self) -> String {
        let name = visible(self.name.trim());
        if name.starts_with(['=', '+', '-', '@', '"']) { format!("'{name}") } else { name }
    }
}

pub struct Report<'a> {
    /// The problem's name, until the JSON object has been opened with it.
    problem: Option<&'static str>,
    origin: Option<&'a Origin>,
    query: &'a Query,
    output: &'a mut dyn Write,
    notes: &'a mut Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(
        problem: &'static str,
        query: &'a Query,
        output: &'a mut dyn Write,
        notes: &'a mut Vec<String>,
    ) -> Self {
        Self { problem: Some(problem), origin: None, query, output, notes }
    }

    /// The report with the name of a record before its answer.
    pub fn of_record(self, origin: Option<&'a Origin>) -> Self {
        Self { origin, ..self }
    }

    pub fn answer(&mut self, answer: &str) -> io::Result<()> {
        if self.query.json {
            if let Some(Origin { name, file }) = self.origin {
                self.field("record", json!(name))?;
                self.field("file", json!(file))?;
            }
            return self.field("answer", json!(answer));
        }
        match self.origin {
            Some(origin) => writeln!(self.output, "{}\t{answer}", origin.plain_name()),
            None => writeln!(self.output, "{answer}"),
        }
    }

    pub fn proof(&mut self, optimal: bool, bound: Option<String>) -> io::Result<()> {
        if !optimal {
            let limit = bound
                .as_ref()
                .map_or(String::new(), |bound| format!("; no solution is better than {bound}"));
            self.notes.push(format!(
                "note: the answer is unproved: it is the best that was found{limit}"
            ));
        }
        if self.query.json {
            self.field("optimal", json!(optimal))?;
            if !optimal {
                self.field("bound", json!(bound))?;
            }
        }
        Ok(())
    }

    /// Lists solutions, each under a heading if they are `numbered`, up to the first error.
    pub fn solutions<'s>(
        &mut self,
        numbered: bool,
        solutions: &mut dyn Iterator<Item = Result<Box<dyn Shown + 's>>>,
    ) -> Outcome {
        let (mut count, mut fault) = (0, Ok(()));
        self.open_list("solutions")?;
        for solution in
            solutions.map_while(|solution| solution.map_err(|error| fault = Err(error)).ok())
        {
            count += 1;
            if self.query.json {
                let comma = if count > 1 { "," } else { "" };
                write!(self.output, r#"{comma}{{"value":{},"moves":["#, json!(solution.value()))?;
                for (place, label) in (0..).map_while(|place| solution.label(place)).enumerate() {
                    write!(self.output, "{}{}", if place > 0 { "," } else { "" }, json!(label))?;
                }
                write!(self.output, "]")?;
                for (key, text) in solution.fields() {
                    write!(self.output, ",{}:{}", json!(key), Value::String(text))?;
                }
                write!(self.output, "}}")?;
            } else {
                if numbered {
                    writeln!(self.output, "#{count} value {}", solution.value())?;
                }
                solution.show(self.output)?;
            }
        }
        if count == 0 && numbered && fault.is_ok() {
            self.notes.push("note: there is no solution to list".into());
        }
        self.close_list()?;
        Ok(fault?)
    }

    pub fn marginals(
        &mut self,
        marginals: &mut dyn Iterator<Item = (String, f64)>,
    ) -> io::Result<()> {
        self.open_list("marginals")?;
        for (place, (label, probability)) in marginals.enumerate() {
            if self.query.json {
                write!(
                    self.output,
                    "{}{}",
                    if place > 0 { "," } else { "" },
                    json!({ "move": label, "probability": probability })
                )?;
            } else {
                writeln!(self.output, "{}\t{label}", real(probability))?;
            }
        }
        self.close_list()
    }

    pub fn finish(mut self, stats: &Stats) -> Outcome {
        let (backend, reason, states) = (stats.backend(), stats.reason(), stats.states());
        let (bytes, seconds) = (stats.peak_bytes(), stats.elapsed().as_secs_f64());
        let (path, advice) = (stats.path(), stats.advice());
        if self.query.stats {
            self.notes.extend(describe(stats));
        }
        if self.query.json {
            self.field("stats", json!({ "backend": backend, "reason": reason, "path": path, "advice": advice, "states": states, "peak_bytes": bytes, "seconds": seconds }))?;
            writeln!(self.output, "}}")?;
        }
        Ok(())
    }

    fn key(&mut self, key: &str) -> io::Result<()> {
        if let Some(problem) = self.problem.take() {
            write!(self.output, r#"{{"problem":{}"#, json!(problem))?;
        }
        write!(self.output, r#","{key}":"#)
    }

    fn field(&mut self, key: &str, value: Value) -> io::Result<()> {
        self.key(key).and_then(|()| write!(self.output, "{value}"))
    }

    fn open_list(&mut self, key: &str) -> io::Result<()> {
        if self.query.json { self.key(key).and_then(|()| write!(self.output, "[")) } else { Ok(()) }
    }

    fn close_list(&mut self) -> io::Result<()> {
        if self.query.json { write!(self.output, "]") } else { Ok(()) }
    }
}

/// The lines of `--stats`.
pub fn describe(stats: &Stats) -> impl Iterator<Item = String> + use<> {
    let (backend, reason, path, states) =
        (stats.backend(), stats.reason(), stats.path(), stats.states());
    let (peak, seconds) = (show_bytes(stats.peak_bytes()), stats.elapsed().as_secs_f64());
    let used = format!(
        "backend {backend} ({reason}); path {path}; {states} states; peak {peak}; {seconds:.6} s"
    );
    std::iter::once(used).chain(stats.advice().map(|advice| format!("advice: {advice}")))
}

/// The shortest digits that read back exactly, with an exponent if they are far from the point.
pub fn real(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        1e-6..1e21 => number.to_string(),
        _ => format!("{number:e}"),
    }
}
