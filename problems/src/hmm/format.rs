//! A JSON object with `start`, `transition`, `emission` and `observations`, and perhaps `lengths`.

use std::f64::consts::LN_10;
use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin, joined};
use dp_engine::{Matrix, Random, Solution};
use serde_json::json;
use serde_json::value::RawValue;

use super::object::Object;
use super::{Hmm, Visit};

/// The sum of a row may always be this far from 1, and no rounding excuses more than the second figure.
const LEAST_TOLERANCE: f64 = 1e-6;
const MOST_TOLERANCE: f64 = 1e-3;

type Read<T> = Result<T, InputError>;

impl Plugin for Hmm {
    const NAME: &'static str = "hmm";
    const ABOUT: &'static str = "The likeliest path of a hidden Markov model, as a logarithm";
    const AXES: &'static [&'static str] = &["symbol"];
    const STATES_ARE_OUTCOMES: bool = true;
    const TEMPERATURE: Option<f64> = Some(1.0);

    fn read(input: &mut Input) -> Read<Self> {
        let Object { start, transition, emission, observations, lengths } = Object::read(input)?;
        // A list has no more items than commas and one. Each is held as text and as a number, and
        // an entry of the model also in a matrix and in the list that this is sorted from.
        let items = |text: &str| 1 + text.bytes().filter(|&byte| byte == b',').count();
        input.charge::<(&str, usize)>(items(observations) + lengths.map_or(0, items))?;
        input.charge::<[u64; 8]>(items(start) + items(transition) + items(emission))?;
        let start = row(input, start, "`start`", None)?;
        let states = start.len();
        let transition = rows(input, transition, "transition", states, Some(states))?;
        let emission = rows(input, emission, "emission", states, None)?;
        let symbols = emission[0].len();
        let symbol = |(time, text): (usize, &str)| {
            // In a column, each symbol is a list of its own.
            let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let symbol =
                inner.map_or(text, str::trim).parse().ok().filter(|&real: &f64| {
                    real.fract() == 0.0 && (0.0..symbols as f64).contains(&real)
                });
            let what = format_args!("a symbol from 0 to {} for observation {time}", symbols - 1);
            symbol.map(|symbol| symbol as usize).ok_or_else(|| input.expected(what, text))
        };
        let entry = |weight: f64| weight.is_finite().then_some(weight);
        let observations = list(input, observations, "`observations`")?
            .enumerate()
            .map(symbol)
            .collect::<Read<Vec<_>>>()?;
        let restarts =
            lengths.map_or(Ok(Vec::new()), |text| restarts(input, text, observations.len()))?;
        Ok(Self {
            start: Matrix::from_fn(
                if restarts.is_empty() { 1 } else { states },
                states,
                |_, to| entry(start[to]),
            ),
            transition: Matrix::from_fn(states, states, |from, to| entry(transition[from][to])),
            emission: (0..symbols)
                .map(|symbol| emission.iter().map(|row| row[symbol]).collect())
                .collect(),
            observations,
            restarts,
        })
    }

    /// Eight states, four symbols and `size` observations.
    fn generate(size: usize, random: &mut Random) -> Option<String> {
        let mut row = |length| {
            let mut cuts =
                Vec::from_iter((1..length).map(|_| random.number(0..=1000)).chain([0, 1000]));
            cuts.sort_unstable();
            Vec::from_iter(cuts.windows(2).map(|pair| (pair[1] - pair[0]) as f64 / 1000.0))
        };
        let (start, transition, emission) = (row(8), [8; 8].map(&mut row), [4; 8].map(&mut row));
        let observations = Vec::from_iter((0..size).map(|_| random.number(0..=3)));
        Some(format!(
            "{}\n",
            json!({ "start": start, "transition": transition, "emission": emission, "observations": observations })
        ))
    }

    fn state_name(&self, state: &usize) -> String {
        format!("state {state}")
    }

    fn element(&self, axis: usize, time: usize) -> Option<String> {
        self.observations.get(time).filter(|_| axis == 0).map(usize::to_string)
    }

    fn trace_note(&self) -> &str {
        "Weights and values are natural logarithms of probabilities. Layer t + 1 holds the hidden \
         state at time t, and the move into it includes the chance of the symbol above it."
    }

    fn label(&self, Visit { time, state }: &Visit) -> String {
        format!("time {time}: state {state}")
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        joined(|| solution.moves().iter().map(|visit| visit.state), " ")
    }
}

/// The times at which a further sequence begins, from the `text` of the lengths of all.
fn restarts(input: &Input, text: &str, observations: usize) -> Read<Vec<usize>> {
    let (mut ends, mut sum) = (Vec::new(), 0_usize);
    for text in list(input, text, "`lengths`")? {
        let length = text.parse().ok().filter(|&real: &f64| real.fract() == 0.0 && real >= 1.0);
        let length =
            length.ok_or_else(|| input.expected("a length of at least 1 in `lengths`", text))?;
        sum = sum.saturating_add(length as usize);
        ends.push(sum);
    }
    if sum != observations {
        let what =
            format_args!("`lengths` to add up to the {observations} observations, not to {sum}");
        return Err(input.expected(what, text));
    }
    ends.pop();
    Ok(ends)
}

/// The text of each item of a list.
fn list<'a>(
    input: &Input,
    text: &'a str,
    name: impl Display,
) -> Read<impl ExactSizeIterator<Item = &'a str>> {
    let items = serde_json::from_str::<Vec<&RawValue>>(text);
    let items = items.map_err(|_| input.expected(format_args!("a list for {name}"), text))?;
    Ok(items.into_iter().map(RawValue::get))
}

/// A row for each of so many `states`. Without a `length`, each is as long as the first.
fn rows(
    input: &Input,
    text: &str,
    key: &str,
    states: usize,
    mut length: Option<usize>,
) -> Read<Vec<Vec<f64>>> {
    let texts = list(input, text, format!("`{key}`"))?;
    if texts.len() != states {
        let what =
            format_args!("a row of `{key}` for each of the {states} states, not {}", texts.len());
        return Err(input.expected(what, text));
    }
    let read = |(state, text)| {
        let row = row(input, text, &format!("row {state} of `{key}`"), length)?;
        length = Some(row.len());
        Ok(row)
    };
    texts.enumerate().map(read).collect()
}

/// The logarithms of probabilities that add up to 1.
fn row(input: &Input, text: &str, name: &str, length: Option<usize>) -> Read<Vec<f64>> {
    let what = format_args!("a probability from 0 to 1 in {name}");
    let logs = list(input, text, name)?
        .map(|text| logarithm(text).ok_or_else(|| input.expected(what, text)));
    let logs = logs.collect::<Read<Vec<_>>>()?;
    if let Some(length) = length.filter(|&length| length != logs.len()) {
        return Err(input
            .expected(format_args!("{length} probabilities in {name}, not {}", logs.len()), text));
    }
    let sum: f64 = logs.iter().map(|log| log.exp()).sum();
    let explained = || list(input, text, name).map(|texts| texts.map(rounding).sum::<f64>());
    // The excess of 0.333 three times is within its tolerance but for the rounding of floats.
    let excess = (sum - 1.0).abs() - 1e-12;
    if excess > LEAST_TOLERANCE && excess > explained()?.min(MOST_TOLERANCE) {
        return Err(input
            .expected(format_args!("{name} to add up to 1, not to {}", sum.abs() as f32), text));
    }
    Ok(logs)
}

/// The most by which a number can have been rounded: half a unit of its last digit.
fn rounding(text: &str) -> f64 {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    0.5 * 10_f64.powf(exponent.parse().unwrap_or(0.0) - places as f64)
}

/// The logarithm of a probability, even of one that is too small for a float.
fn logarithm(text: &str) -> Option<f64> {
    let probability =
        text.parse().ok().filter(|&probability: &f64| probability <= 1.0 + LEAST_TOLERANCE)?;
    if probability >= f64::MIN_POSITIVE {
        return Some(probability.ln());
    }
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significant = format!("{whole}{fraction}").trim_start_matches(['-', '0']).to_owned();
    if significant.is_empty() {
        return Some(f64::NEG_INFINITY);
    }
    let power = exponent.parse::<f64>().ok()? + significant.len() as f64 - fraction.len() as f64;
    let log = format!("0.{significant}").parse::<f64>().ok()?.ln() + power * LN_10;
    (log.is_finite() && !text.starts_with('-')).then_some(log)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    const MODEL: &str = r#"{"start": [0.5, 0.5],
        "transition": [[0.9, 0.1], [0, 1]],
        "emission": [[1, 0, 0], [0.2, 0.3, 0.5]],
        "observations": [0, 2]}"#;

    #[test]
    fn reads_keys_in_any_case_and_turns_the_emissions() {
        let model = read::<Hmm>(&MODEL.replace("start", "Start").replace("2]}", "2.0]}")).unwrap();
        assert_eq!(model.emission[2], [f64::NEG_INFINITY, 0.5_f64.ln()]);
        assert_eq!(model.observations, [0, 2]);
    }

    #[test]
    fn takes_a_column_of_observations_and_rounded_rows() {
        for row in
            ["0.333, 0.333, 0.333", "0.166667, 0.666667, 0.166667", "3.333e-1, 0.3333, 0.3333"]
        {
            let text = MODEL.replace("0.2, 0.3, 0.5", row).replace("[0, 2]", "[[0], [ 2 ]]");
            assert_eq!(read::<Hmm>(&text).unwrap().observations, [0, 2]);
        }
    }

    #[test]
    fn names_each_fault_and_its_line() {
        for (good, bad, words) in [
            ("0.9", "0.8", "line 2: expected row 0 of `transition` to add up to 1, not to 0.9"),
            ("[0, 1]", "[1]", "line 2: expected 2 probabilities in row 1 of `transition`, not 1"),
            ("0.2, 0.3", "0.5", "line 3: expected 3 probabilities in row 1 of `emission`, not 2"),
            (", [0, 1]", "", "a row of `transition` for each of the 2 states, not 1"),
            (
                "0.2, 0.3",
                "-0.2, 0.7",
                "line 3: expected a probability from 0 to 1 in row 1 of `emission`, found `-0.2`",
            ),
            (
                "[0, 2]",
                "[0, 3]",
                "line 4: expected a symbol from 0 to 2 for observation 1, found `3`",
            ),
            ("[0, 2]", "[0.5]", "a symbol from 0 to 2"),
            ("[0, 2]", "7", "a list for `observations`"),
            (
                "2]}",
                "2], \"lengths\": [1, 2]}",
                "`lengths` to add up to the 2 observations, not to 3",
            ),
            ("2]}", "2], \"lengths\": [2, 0]}", "a length of at least 1 in `lengths`, found `0`"),
            ("[0.5, 0.5]", "[]", "`start` to add up to 1, not to 0,"),
            ("emission", "emissions", "line 3: expected a JSON object (unknown field `emissions`"),
            (
                "2]}",
                "2], \"START\": [1, 0]}",
                "line 4: expected a JSON object (duplicate field `start`",
            ),
            ("\"start\": [0.5, 0.5],", "", "missing field `start`"),
            ("[0, 2]", "[[0, 2]]", "a symbol from 0 to 2 for observation 0"),
            ("0.9, 0.1", "0.900000, 0.100100", "to add up to 1, not to 1.0001"),
            ("0.9, 0.1", "0.9, 0.102", "to add up to 1, not to 1.002"),
            ("[0, 1]]", "[0, 1],]", "line 2: expected a JSON object ("),
            (
                "2]}",
                "2",
                "line 4: expected the rest of the JSON object, found the end of the input",
            ),
        ] {
            assert_refused::<Hmm>(&MODEL.replace(good, bad), words);
        }
    }

    #[test]
    fn a_probability_too_small_for_a_float_is_not_zero() {
        assert!((logarithm("2.5e-400").unwrap() - (2.5_f64.ln() - 400.0 * LN_10)).abs() < 1e-9);
        assert_eq!(["0", "-0.0", "0e-400"].map(logarithm), [Some(f64::NEG_INFINITY); 3]);
        assert_eq!(["-1e-400", "1.5", "null", "\"0.5\""].map(logarithm), [None; 4]);
    }
}
