//! The lines `KEY : value`, before or after the data.

use dp_engine::cli::{Input, InputError};

use super::layout::{LAYOUTS, Layout};
use super::metric::{METRICS, Metric};
use crate::matrix;

/// Where the distances come from.
#[derive(Clone, Copy)]
pub(super) enum Weights {
    Computed(Metric),
    Listed(Layout),
}

/// The keys that have been read. An inner `None` stands for `EXPLICIT`, and for `FUNCTION`.
#[derive(Default)]
pub(super) struct Header {
    symmetric: bool,
    cities: Option<usize>,
    metric: Option<Option<Metric>>,
    layout: Option<Option<Layout>>,
}

/// Whether `word` starts a section or ends the file.
pub(super) fn is_section(word: &str) -> bool {
    let word = word.to_ascii_uppercase();
    word.ends_with("_SECTION") || matches!(&*word, "EOF" | "FIXED_EDGES")
}

/// Whether `word` is a key that a tour's file may have.
pub(super) fn is_key(word: &str) -> bool {
    let keys = "NAME COMMENT TYPE DIMENSION EDGE_WEIGHT_TYPE EDGE_WEIGHT_FORMAT NODE_COORD_TYPE DISPLAY_DATA_TYPE";
    word.starts_with(char::is_alphabetic)
        && keys.split(' ').any(|key| key.eq_ignore_ascii_case(word))
}

impl Header {
    /// Reads the keys wherever they are, up to `EOF`, and returns the number of cities, their kind of
    /// weights, and whether those are said to be symmetric.
    pub fn read(mut input: Input) -> Result<(usize, Weights, bool), InputError> {
        let (mut header, mut first_section) = (Self::default(), None);
        while let Some(word) = input.peek().filter(|word| !word.eq_ignore_ascii_case("EOF")) {
            if is_key(word) || first_section.is_none() && !is_section(word) {
                input.line(|line| header.read_line(line))?;
            } else {
                first_section.get_or_insert(word);
                input.line(|line| Ok(line.text()))?;
            }
        }
        let missing = match (header.cities, header.metric, header.layout.flatten()) {
            (Some(cities), Some(Some(metric)), _) => {
                return Ok((cities, Weights::Computed(metric), header.symmetric));
            }
            (Some(cities), Some(None), Some(layout)) => {
                return Ok((cities, Weights::Listed(layout), header.symmetric));
            }
            (None, ..) => "DIMENSION",
            (_, None, _) => "EDGE_WEIGHT_TYPE",
            (_, _, None) => "an EDGE_WEIGHT_FORMAT for the EXPLICIT matrix",
        };
        let found = first_section.map_or_else(|| input.word(missing), Ok)?;
        Err(input.expected(missing, found))
    }

    fn read_line(&mut self, line: &mut Input) -> Result<(), InputError> {
        let key = line.word("a key")?;
        let repeated = match key.to_ascii_uppercase().as_str() {
            "NAME" | "COMMENT" | "NODE_COORD_TYPE" | "DISPLAY_DATA_TYPE" => {
                line.text();
                false
            }
            "TYPE" => {
                self.symmetric = choose(line, "TSP", &[("ATSP", ())])?.is_none();
                // Published files name their author here.
                line.text();
                false
            }
            "DIMENSION" => self.cities.replace(matrix::read_side(line, "cities")?).is_some(),
            "EDGE_WEIGHT_TYPE" => {
                self.metric.replace(choose(line, "EXPLICIT", &METRICS)?).is_some()
            }
            "EDGE_WEIGHT_FORMAT" => {
                self.layout.replace(choose(line, "FUNCTION", &LAYOUTS)?).is_some()
            }
            _ => {
                return Err(
                    line.expected("a TSPLIB key for a tour, such as NAME or DIMENSION", key)
                );
            }
        };
        if repeated { Err(line.expected("each key only once", key)) } else { Ok(()) }
    }
}

/// Reads the name of one of `choices`, or the name `none`.
fn choose<T: Copy>(
    line: &mut Input,
    none: &str,
    choices: &[(&str, T)],
) -> Result<Option<T>, InputError> {
    let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
    let what = format!("{} or {none}", names.join(", "));
    let word = line.word(&what)?;
    match choices.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)) {
        Some(&(_, choice)) => Ok(Some(choice)),
        None if word.eq_ignore_ascii_case(none) => Ok(None),
        None => Err(line.expected(what, word)),
    }
}
