use std::sync::atomic::{AtomicI64, Ordering};

use serde_json::{Value, json};

use super::{Format, of_game, of_problem};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::wording::PluginWording;
use crate::cli::{Input, InputError, Plugin};
use crate::driver::{Driver, Options};
use crate::query::as_game;
use crate::{Error, Game, Goal, Memo, Moves, Problem, Transition, Turn};

const MARKUP: &str = "</script><!-- <b>\"a\" \\N &lt;\n/* data */";

/// Halves a number down to ones. Its labels and states look like markup.
struct Halves(u64);

impl Problem for Halves {
    type State = (u64, &'static str);
    type Move = u64;
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Transition for Halves {
    fn roots(&self) -> Vec<Self::State> {
        vec![(self.0, MARKUP)]
    }

    fn moves(&self, &(number, text): &Self::State, moves: &mut impl Moves<Self>) {
        match number {
            1 => moves.add(None, 0, &[]),
            _ => moves.add(number, 25, &[(number / 2, text), (number.div_ceil(2), text)]),
        }
    }
}

impl Plugin for Halves {
    const NAME: &'static str = MARKUP;

    fn read(input: &mut Input) -> Result<Self, InputError> {
        input.number("a number", 1..).map(Self)
    }

    fn decimals(&self) -> u32 {
        1
    }

    fn label(&self, _: &u64) -> String {
        MARKUP.into()
    }
}

fn draw<P: Plugin + Transition>(problem: &P, format: Format) -> Outcome<String> {
    let (words, mut output) = (PluginWording { problem, key: Memo::<P>::key }, Vec::new());
    format.write(&of_problem(&Memo(problem), &words, &Options::default())?, &mut output)?;
    Ok(String::from_utf8(output).unwrap())
}

fn halves(number: u64, format: Format) -> Outcome<String> {
    draw(&Halves(number), format)
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

#[test]
fn text_stays_text_in_the_page() {
    let page = halves(2, Format::Html).unwrap();
    assert!(!page.contains("<!--") && !page.contains("<b>\\\"a"));
    let data = data(&page);
    assert_eq!(data["problem"], MARKUP);
    assert_eq!(data["states"][1][0], format!("{:?}", (2, MARKUP)));
    assert_eq!(data["states"][1][6][0][0], MARKUP);
}

#[test]
fn text_stays_text_in_dot() {
    let dot = halves(2, Format::Dot).unwrap();
    assert!(
        dot.contains(r#"label="</script><!-- <b>\"a\" \\N &amp;lt;\n/* data */\n2.5""#),
        "{dot}"
    );
}

#[test]
fn values_are_in_the_units_of_the_input() {
    let data = data(&halves(4, Format::Html).unwrap());
    assert_eq!(data["answer"], "7.5");
    assert_eq!(data["states"][2][3], "7.5");
}

#[test]
fn a_vast_solution_over_few_states_is_refused() {
    let refusal = halves(1 << 50, Format::Html);
    assert!(matches!(refusal, Err(Failure::Engine(Error::TooLarge { .. }))));
}

/// Its one move weighs more each time that it is asked for.
#[derive(Default)]
struct Fickle(AtomicI64);

impl Problem for Fickle {
    type State = ();
    type Move = ();
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Transition for Fickle {
    fn roots(&self) -> Vec<()> {
        vec![()]
    }

    fn moves(&self, _: &(), moves: &mut impl Moves<Self>) {
        moves.add((), self.0.fetch_add(1, Ordering::Relaxed), &[]);
    }
}

impl Plugin for Fickle {
    const NAME: &'static str = "fickle";

    fn read(_: &mut Input) -> Result<Self, InputError> {
        Ok(Self::default())
    }
}

#[test]
fn a_run_that_differs_from_its_graph_is_not_drawn() {
    let problem = Fickle::default();
    let refusal = draw(&problem, Format::Html);
    assert!(format!("{refusal:?}").contains("the run and its trace differ"), "{refusal:?}");
}

/// A game with every kind of turn. Its states are numbered from the start.
struct Duel;

impl Problem for Duel {
    type State = u8;
    type Move = char;
    type Weight = f64;
    const GOAL: Goal = Goal::Max;
}

impl Game for Duel {
    fn start(&self) -> u8 {
        0
    }

    fn turn(&self, state: &u8, turn: &mut impl Turn<Self>) {
        match state {
            0 => {
                turn.alternate('a', 1.0, 4);
                turn.choose('b', 0.0, 1);
            }
            1 => {
                turn.oppose('c', 9.0, 3);
                turn.oppose('d', 0.0, 2);
            }
            2 => {
                turn.chance(0.5, 1.0, 2);
                turn.chance(0.5, 0.0, 3);
            }
            _ => turn.end(2.0),
        }
    }
}

impl Plugin for Duel {
    const NAME: &'static str = "duel";

    fn read(_: &mut Input) -> Result<Self, InputError> {
        Ok(Self)
    }
}

fn duel(format: Format) -> String {
    let mut output = Vec::new();
    let words = PluginWording { problem: &Duel, key: |vertex| *vertex.state.typed() };
    let trace = of_game(as_game(&Duel), &words, &Options::default()).unwrap();
    format.write(&trace, &mut output).unwrap();
    String::from_utf8(output).unwrap()
}

#[test]
fn a_game_has_its_turns_its_probabilities_and_the_states_of_best_play() {
    let data = data(&duel(Format::Html));
    let state = |number: &Value| &data["states"][number.as_u64().unwrap() as usize];
    let played = Vec::from_iter(data["solutions"][0].as_array().unwrap().iter().map(state));
    let turns = played.iter().map(|state| json!([state[0], state[3], state[5], state[7]]));
    let expected = json!([
        ["0", "3", 1, "player"],
        ["1", "3", 1, "opponent"],
        ["2", "3", null, "chance"],
        ["3", "2", null, "end"]
    ]);
    assert_eq!(Value::from_iter(turns), expected);
    assert_eq!(played[0][6][0], json!(["'a'", "1", [0], "-1", [1.0, true, false, 1.0]]));
    assert_eq!(played[2][6][0], json!([null, "1", [], "1", [0.5, false, true, 1.0]]));
}

#[test]
fn a_move_of_chance_that_returns_is_a_loop_in_dot() {
    let dot = duel(Format::Dot);
    assert!(dot.contains(r#"s2 [label="chance: 2\n= 3", color="#), "{dot}");
    assert!(dot.contains(r#"s2 -> s2 [label="p = 0.5\n1", color="#), "{dot}");
}
