//! TSPLIB 95: lines `KEY : value`, and sections of data.

mod header;
mod layout;
mod metric;

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin, joined};
use dp_engine::{Random, Solution};

use super::{Leg, Tsp};
use header::{Header, Weights};

impl Plugin for Tsp {
    const NAME: &'static str = "tsp";
    const ABOUT: &'static str = "The shortest tour through every city (TSPLIB)";
    const AXES: &'static [&'static str] = &["leg"];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let (cities, weights, symmetric) = Header::read(input.allow_comments().clone())?;
        let section = match weights {
            Weights::Computed(_) => "NODE_COORD_SECTION",
            Weights::Listed(_) => "EDGE_WEIGHT_SECTION",
        };
        skip_drawings(input, section);
        let word = input.word(section)?;
        if !word.eq_ignore_ascii_case(section) {
            return Err(unexpected(input, section, word));
        }
        // The matrix, and the edges of the bound.
        input.charge::<[i64; 2]>(cities * cities)?;
        let (distances, decimals) = match weights {
            Weights::Computed(metric) => (metric.read(input, cities)?, 0),
            Weights::Listed(layout) => layout.read(input, cities)?,
        };
        let differs = |at: usize| distances[at] != distances[at % cities * cities + at / cities];
        if symmetric && let Some(at) = (0..distances.len()).find(|&at| differs(at)) {
            let (from, to) = (at / cities + 1, at % cities + 1);
            let error =
                input.expected("a symmetric matrix to end here, as the type is TSP", input.last());
            return Err(error.because(format!(
                "the distances between cities {from} and {to} differ; mend them, or write `TYPE : ATSP`"
            )));
        }
        skip_drawings(input, section);
        match input.peek() {
            Some(word) if word.eq_ignore_ascii_case("EOF") => {
                input.word("EOF")?;
                while let Some(line) = input.text() {
                    if Input::new(line)
                        .peek()
                        .is_some_and(|word| word.eq_ignore_ascii_case("DIMENSION"))
                    {
                        input.warn("the instance after EOF is ignored; give it a file of its own");
                    }
                }
            }
            Some(word) if header::is_section(word) => return Err(unexpected(input, "EOF", word)),
            _ => input.end()?,
        }
        Ok(Self {
            decimals,
            ..Self::new(distances).expect("the distances are square and not negative")
        })
    }

    fn decimals(&self) -> u32 {
        self.decimals
    }

    fn state_name(&self, (todo, at): &Self::State) -> String {
        format!(
            "at {}, to visit {:?}",
            at + 1,
            Vec::from_iter(todo.iter().map(|member| member + 2))
        )
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        let mut coordinate = || random.number(0..=1000);
        let city = |city| format!("{city} {} {}\n", coordinate(), coordinate());
        let cities: String = (1..=size).map(city).collect();
        Some(format!(
            "NAME : random\nTYPE : TSP\nDIMENSION : {size}\nEDGE_WEIGHT_TYPE : EUC_2D\n\
             NODE_COORD_SECTION\n{cities}EOF\n"
        ))
    }

    fn label(&self, leg: &Leg) -> String {
        format!("{} -> {}", leg.from + 1, leg.to + 1)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        joined(|| std::iter::once(1).chain(solution.moves().iter().map(|leg| leg.to + 1)), " -> ")
    }
}

/// Skips keys, and coordinates that only say where to draw the cities, but not the section `needed`.
fn skip_drawings(input: &mut Input, needed: &str) {
    let is_drawing = |word: &str| {
        let names = ["DISPLAY_DATA_SECTION", "NODE_COORD_SECTION"];
        names.iter().any(|&name| name != needed && word.eq_ignore_ascii_case(name))
    };
    while let Some(word) = input.peek().filter(|&word| is_drawing(word) || header::is_key(word)) {
        if is_drawing(word) {
            while input.word("").is_ok() && input.clone().decimal("").is_ok() {}
        } else {
            drop(input.line(|line| Ok(line.text())));
        }
    }
}

fn unexpected(input: &Input, wanted: &str, found: &str) -> InputError {
    input.expected(format_args!("{wanted} (no other section is supported here)"), found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    const PLANE: &str = "TYPE : TSP\nDIMENSION : 2\nEDGE_WEIGHT_TYPE : EUC_2D\n";

    #[test]
    fn reads_files_as_they_are_published() {
        let listed = "DIMENSION 2\nEDGE_WEIGHT_TYPE EXPLICIT\nEDGE_WEIGHT_FORMAT UPPER_ROW\n";
        for text in [
            format!("{PLANE}NODE_COORD_SECTION:\n1 0 0\n2 2.5e0 0\n  EOF\n\n"),
            format!("NAME:\nCOMMENT: a\nCOMMENT: b\n{PLANE}NODE_COORD_SECTION :\n2 -3 0\n1 0 0"),
            PLANE.replace("TSP", "TSP (Anon.)").replace(" : ", ":")
                + "node_coord_section\n1 0 0\n2 0 3",
            format!("{listed}EDGE_WEIGHT_SECTION 3\nDISPLAY_DATA_SECTION\n1 0 0\n2 9 9\nEOF"),
            format!("# keys last\nNODE_COORD_SECTION\n1 0 0\n2 0 3\n{PLANE}EOF\nbest 6"),
            format!("{listed}NODE_COORD_SECTION\n1 0 0\n2 9 9\nEDGE_WEIGHT_SECTION\n3"),
        ] {
            assert_eq!(read::<Tsp>(&text).unwrap().distance[1], [3, 0], "{text}");
        }
    }

    #[test]
    fn refuses_what_would_change_the_answer() {
        let cities = "NODE_COORD_SECTION\n1 0 0\n2 1 1\n";
        let fixed = "FIXED_EDGES_SECTION\n1 2\n-1\n";
        for (text, words) in [
            (format!("{PLANE}{cities}{fixed}"), "FIXED_EDGES_SECTION"),
            (format!("{PLANE}{fixed}{cities}"), "FIXED_EDGES_SECTION"),
            (format!("{PLANE}{cities}DISPLAY_DATA_SECTION\n1 0 0\n{fixed}"), "FIXED_EDGES_SECTION"),
            (format!("{PLANE}{cities}3 2 2"), "count is too low"),
            (
                format!("{PLANE}{cities}DISPLAY_DATA_SECTION\n1 0 0\nFIXED_EDGES :\n1 2"),
                "FIXED_EDGES",
            ),
            (format!("{PLANE}DIMENSION : 3\n{cities}"), "only once"),
            (format!("{PLANE}NODE_COORD_SECTION\n1 0 0\n1 1 1"), "not been listed"),
            (format!("{PLANE}NODE_COORD_SECTION\n1 0 0 5\n2 1 1 5"), "the end of the line"),
            (PLANE.replace("EUC_2D", "XRAY1"), "XRAY1"),
            (PLANE.replace("TSP", "CVRP"), "CVRP"),
            (cities.into(), "DIMENSION"),
        ] {
            assert_refused::<Tsp>(&text, words);
        }
    }

    #[test]
    fn sizes_past_the_limits_are_limits() {
        assert!(read::<Tsp>("DIMENSION : 1000000000000").unwrap_err().is_limit());
        let far = format!("{PLANE}NODE_COORD_SECTION\n1 0 0\n2 1e19 0");
        assert!(read::<Tsp>(&far).unwrap_err().is_limit());
    }
}
