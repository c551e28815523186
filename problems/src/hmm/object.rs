//! The JSON object of a model, read by serde. Its values stay text, so that errors can point at them.

use std::fmt;

use dp_engine::cli::{Input, InputError};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

const KEYS: [&str; 5] = ["start", "transition", "emission", "observations", "lengths"];

/// The text of the value of each key.
pub(super) struct Object<'a> {
    pub start: &'a str,
    pub transition: &'a str,
    pub emission: &'a str,
    pub observations: &'a str,
    pub lengths: Option<&'a str>,
}

impl<'a> Object<'a> {
    /// Reads the next object of `input`.
    pub fn read(input: &mut Input<'a>) -> Result<Self, InputError> {
        if let Some(line) = input.allow_comments().clone().text() {
            input.skip(line.as_ptr().addr() - input.rest().as_ptr().addr());
        }
        let text = input.rest();
        let mut objects = serde_json::Deserializer::from_str(text).into_iter();
        let object = objects.next().ok_or_else(|| input.expected("a JSON object", text))?;
        let object = object.map_err(|error| locate(input, &error))?;
        input.skip(objects.byte_offset());
        Ok(object)
    }
}

/// The `error` that serde has met in the rest of `input`, at its place.
fn locate(input: &mut Input, error: &serde_json::Error) -> InputError {
    let (text, cause) = (input.rest(), error.to_string());
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    if error.is_eof() {
        input.skip(text.trim_end().len());
        let missing = input.word("the rest of the JSON object").err();
        return missing.unwrap_or_else(|| input.expected(cause, text));
    }
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(text);
    let found = (0..error.column()).rev().find_map(|start| line.get(start..)).unwrap_or(line);
    input.expected(format_args!("a JSON object ({cause})"), found.trim_end())
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Keys)
    }
}

/// Takes each of the [`KEYS`] once. A derived visitor would not take them in any letter case.
struct Keys;

impl<'a> Visitor<'a> for Keys {
    type Value = Object<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("keys and their values")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Object<'a>, M::Error> {
        let mut values = [None; KEYS.len()];
        while let Some(key) = map.next_key::<String>()? {
            let Some(place) = KEYS.iter().position(|known| known.eq_ignore_ascii_case(&key)) else {
                return Err(Error::unknown_field(
                    &String::from_iter(key.escape_debug().take(40)),
                    &KEYS,
                ));
            };
            if values[place].is_some() {
                return Err(Error::duplicate_field(KEYS[place]));
            }
            values[place] = Some(map.next_value::<&RawValue>()?.get());
        }
        let needed = |place: usize| values[place].ok_or_else(|| Error::missing_field(KEYS[place]));
        Ok(Object {
            start: needed(0)?,
            transition: needed(1)?,
            emission: needed(2)?,
            observations: needed(3)?,
            lengths: values[4],
        })
    }
}
