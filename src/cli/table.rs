//! The `table` command: each reachable state, its value and its best move, as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use super::failure::Outcome;
use super::plugin::{Plugin, verdict};
use super::trace::Drawn;
use crate::check::Shape;
use crate::driver::Stats;
use crate::query::Run;

/// Words that a spreadsheet reads as a truth value, or as a date if a number follows.
const NOT_TEXT: [&str; 14] = [
    "true", "false", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov",
    "dec",
];

pub fn write<'p, P, V>(problem: &P, run: &Run<'p, V>, output: &mut dyn Write) -> Outcome<Stats>
where
    P: Plugin,
    V: Shape<Rules = P, Move = P::Move, Weight = P::Weight> + Drawn + 'p,
{
    let (table, mut sheet) = (run.cost_table()?, Sheet(csv::Writer::from_writer(output)));
    sheet.row(V::LAYER.map(|_| "layer".into()), "state", "value", "move")?;
    for entry in table.states() {
        let (state, cost) = entry?;
        let label = table.best_move(&state)?.map_or(String::new(), |label| problem.label(&label));
        let layer = V::LAYER.map(|layer| layer(&state).to_string());
        let value = match P::GOAL.weight::<P::Weight>(cost) {
            Ok(value) => verdict(P::GOAL, value, problem.decimals()),
            Err(_) => "overflow".into(),
        };
        sheet.row(layer, &problem.state_name(&V::key(state)), &value, &label)?;
    }
    sheet.0.flush()?;
    Ok(table.stats())
}

pub struct Sheet<'a>(pub csv::Writer<&'a mut dyn Write>);

impl Sheet<'_> {
    pub fn row(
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
