//! The `compare` command: its instances, and its rows as a table or as JSON.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::json;

use super::args::{Compare, Limits};
use super::console::Console;
use super::destination::Destination;
use super::failure::{Failure, Outcome, show_bytes};
use super::instance::{Entry, Instance, Question, Task};
use super::source::{Feed, SourceText};
use super::{chart, watchdog};
use crate::check::compare::COMPARE_TIME_LIMIT;
use crate::check::{Figures, Measurement};
use crate::error::Error;

pub fn run(plugin: &Entry, args: &Compare, console: &Console) -> Outcome {
    let limits =
        Limits { time_limit: args.limits.time_limit.or(Some(COMPARE_TIME_LIMIT)), ..args.limits };
    let inputs =
        if args.sizes.is_empty() { SourceText::paths(&args.input.files) } else { Vec::new() };
    let chart = args.svg.as_deref().map(|path| Destination::new("--svg", path, &inputs, plugin));
    let chart = chart.transpose()?;
    // The instances of a file have no size, so they are numbered.
    let axis = if args.sizes.is_empty() { "instance" } else { "size" };
    let mut results: Vec<(usize, Vec<Measurement>)> = Vec::new();
    let mut measure = |size: Option<usize>, instance: Box<dyn Instance>, memory_limit| -> Outcome {
        let (place, mut rows) = (size.unwrap_or(results.len() + 1), Vec::new());
        instance.answer(Task {
            question: Question::Compare { repeats: args.repeats, rows: &mut rows },
            limits: Limits { memory_limit, ..limits },
            console,
            output: &mut io::sink(),
            notes: &mut Vec::new(),
        })?;
        let mut output = console;
        if results.is_empty() && !args.json {
            let heads = ["median", "spread", "peak", "states", "occupancy", "B/state", "ns/state"];
            writeln!(output, "{}", line(axis, "backend", &heads.map(String::from)))?;
        }
        for row in &rows {
            let text =
                if args.json { object(plugin.name, axis, place, row) } else { cells(place, row) };
            writeln!(output, "{text}")?;
        }
        results.push((place, rows));
        Ok(output.flush()?)
    };
    for &size in &args.sizes {
        let what = format!("generating and reading the instance of size {size}");
        let (instances, memory_left) = watchdog::within(limits, console, &what, || {
            let source = SourceText::generate(plugin, size, args.seed)?;
            let mut instances = source.instances(plugin, console, limits.memory_limit);
            Ok((instances.by_ref().collect::<Outcome<Vec<_>>>()?, instances.budget().memory_left()))
        })?;
        instances
            .into_iter()
            .try_for_each(|instance| measure(Some(size), instance, memory_left))?;
    }
    if args.sizes.is_empty() {
        for source in SourceText::all(&args.input.files, plugin, console, limits.memory_limit) {
            let source = source?;
            let mut instances = source.instances(plugin, console, limits.memory_limit);
            while let Some(instance) = instances.next() {
                measure(None, instance?, instances.budget().memory_left())?;
                instances.budget().release();
            }
        }
    }
    let Some(chart) = chart else { return Ok(()) };
    let svg = chart::draw(plugin.name, axis, &results)
        .map_err(|error| Failure::bad(format!("cannot draw the chart: {error}")))?;
    chart.write(svg.as_bytes())
}

/// The peak bytes and the nanoseconds for each state that the backend stored.
fn per_state(figures: &Figures) -> (f64, f64) {
    let states = figures.stats().states().max(1) as f64;
    (figures.stats().peak_bytes() as f64 / states, 1e9 * figures.median().as_secs_f64() / states)
}

fn refusal(error: &Error) -> &'static str {
    match error {
        Error::TimeLimit { .. } => "over the time limit",
        Error::NoSpace => "needs a space",
        _ => "over the memory limit",
    }
}

fn line(place: &str, backend: &str, cells: &[String]) -> String {
    cells
        .iter()
        .fold(format!("{place:>8}  {backend:12}"), |line, cell| format!("{line} {cell:>11}"))
}

fn cells(place: usize, row: &Measurement) -> String {
    let figures = match row.figures() {
        Ok(figures) => figures,
        Err(error) => return line(&place.to_string(), row.backend(), &[refusal(error).into()]),
    };
    let (stats, (bytes, nanoseconds)) = (figures.stats(), per_state(figures));
    let milliseconds = |time: Duration| format!("{:.3} ms", 1e3 * time.as_secs_f64());
    let mut cells = vec![
        milliseconds(figures.median()),
        milliseconds(figures.spread()),
        show_bytes(stats.peak_bytes()),
        stats.states().to_string(),
        figures.occupancy().map_or("-".into(), |occupancy| format!("{:.3}%", 100.0 * occupancy)),
        format!("{bytes:.3}"),
        format!("{nanoseconds:.3}"),
    ];
    cells.extend((row.backend() == "auto").then(|| format!("chose {}", stats.backend())));
    line(&place.to_string(), row.backend(), &cells)
}

fn object(problem: &str, axis: &str, place: usize, row: &Measurement) -> String {
    let backend = row.backend();
    let figures = match row.figures() {
        Ok(figures) => figures,
        Err(error) => return json!({ "problem": problem, axis: place, "backend": backend, "error": refusal(error) }).to_string(),
    };
    let (stats, (bytes, nanoseconds)) = (figures.stats(), per_state(figures));
    let row = json!({
        "problem": problem, axis: place, "backend": backend, "storage": stats.backend(),
        "median_seconds": figures.median().as_secs_f64(), "spread_seconds": figures.spread().as_secs_f64(),
        "peak_bytes": stats.peak_bytes(), "states": stats.states(), "occupancy": figures.occupancy(),
        "bytes_per_state": bytes, "nanoseconds_per_state": nanoseconds,
    });
    row.to_string()
}
