//! The `table` command: each reachable state, its value and its best move, as CSV.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use super::failure::Outcome;
use super::input::decimal;
use super::plugin::verdict;
use super::wording::{START, Wording, is_start};
use crate::driver::{Job, Keep, Options, Shaped, Stats};
use crate::merge::Cheapest;
use crate::query::{AnyPolicy, AnyValueTable, Solver, exhaustive};
use crate::state::Vertex;

/// Words that a spreadsheet reads as a truth value, or as a date if a number follows.
const NOT_TEXT: [&str; 14] = [
    "true", "false", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov",
    "dec",
];

pub fn write<'p>(
    solver: Arc<dyn Solver<'p> + 'p>,
    words: &dyn Wording,
    options: &Options<'p>,
    output: &mut dyn Write,
) -> Outcome<Stats> {
    let rules = solver.rules();
    let graph = rules.graph();
    let objective = graph.objective();
    let evaluate = Box::new(move |job: &Job<'p>| Ok(solver.search(job)?.solved));
    let has_layers = matches!(rules, Shaped::Layered(_));
    let table =
        AnyValueTable::new(graph, Cheapest(objective), exhaustive(options, Keep::All), evaluate)?;
    let mut sheet = Sheet(csv::Writer::from_writer(output));
    sheet.row(has_layers.then(|| "layer".into()), "state", "value", "move")?;
    for entry in table.states() {
        let (state, cost) = entry?;
        let label =
            table.best_move(state.vertex())?.map_or(String::new(), |label| words.label(&*label));
        let value = match objective.value(cost) {
            Ok(value) => verdict(objective.goal, value, words.decimals()),
            Err(_) => "overflow".into(),
        };
        let layer = has_layers.then(|| state.level.to_string());
        let name = match is_start(rules, words, state.vertex()) {
            true => START.into(),
            false => words.state_name(state.vertex()),
        };
        sheet.row(layer, &name, &value, &label)?;
    }
    sheet.0.flush()?;
    Ok(table.stats())
}

/// As [`write()`], for a game.
pub fn write_policy(
    policy: &AnyPolicy,
    words: &dyn Wording,
    output: &mut dyn Write,
) -> Outcome<Stats> {
    let mut sheet = Sheet(csv::Writer::from_writer(output));
    sheet.row(None, "state", "value", "move")?;
    for entry in policy.states() {
        let (state, value) = entry?;
        let label = policy.best_move(&*state).map_or(String::new(), |label| words.label(&*label));
        sheet.row(
            None,
            &words.state_name(Vertex::of(&*state)),
            &decimal(value, words.decimals()),
            &label,
        )?;
    }
    sheet.0.flush()?;
    Ok(policy.stats())
}

struct Sheet<'a>(csv::Writer<&'a mut dyn Write>);

impl Sheet<'_> {
    fn row(
        &mut self,
        layer: Option<String>,
        state: &str,
        value: &str,
        label: &str,
    ) -> io::Result<()> {
        let (state, label) = (text(state), text(label));
        let written =
            self.0.write_record(layer.as_deref().into_iter().chain([&*state, value, &*label]));
        // The error's own kind tells a closed pipe from a failure.
        written.map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }
}

/// A field that a spreadsheet keeps as text. An apostrophe goes before one that it could read as a
/// formula, a number, a date or a truth value.
fn text(field: &str) -> Cow<'_, str> {
    let word = field.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    let is_text = match field.chars().next() {
        None | Some('[' | '{') => true,
        Some(first) => {
            first.is_alphabetic() && !NOT_TEXT.iter().any(|start| word.starts_with(start))
        }
    };
    if is_text { field.into() } else { format!("'{field}").into() }
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn only_what_a_spreadsheet_could_convert_gets_an_apostrophe() {
        for field in [
            "=1+1", "-3", "+A1", "@SUM(A1)", "12", "1..3", "(4)", " =1", "\t=1", "TRUE", "March 1",
            "'a",
        ] {
            assert_eq!(text(field), format!("'{field}"));
        }
        for field in ["", "[3, 4]", "{1}", "pack item 3", "time 0: state 1"] {
            assert_eq!(text(field), field);
        }
    }
}
