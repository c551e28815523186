//! A trace as one web page: fixed markup, style and script, and the run as JSON.

use serde_json::{Value, json};

use super::model::{AxisLabels, Figure, Move, Room, Trace, TracedState};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(
    include_str!("run.js"),
    include_str!("text.js"),
    include_str!("algebra.js"),
    include_str!("layout.js"),
    include_str!("dom.js"),
    include_str!("camera.js"),
    include_str!("wires.js"),
    include_str!("lettering.js"),
    include_str!("legend.js"),
    include_str!("picture.js"),
    include_str!("gestures.js"),
    include_str!("find.js"),
    include_str!("panel.js"),
    include_str!("page.js"),
);

/// **Law:** a plugin's text enters the page only as JSON strings. Those hold no `<`, so nothing in
/// them can end the script element or open a comment, and the script shows them as text nodes.
pub fn page(trace: &Trace) -> String {
    let data = data(trace).to_string().replace('<', r"\u003c");
    // The data goes in last, so that it is never searched for a placeholder.
    include_str!("page.html")
        .replace("/* style */", STYLE)
        .replace("/* script */", SCRIPT)
        .replace("/* data */", &data)
}

fn data(trace: &Trace) -> Value {
    let figure = match &trace.layout.figure {
        Figure::Layers { layers, has_start, states_are_outcomes } => json!({
            "shape": "layers", "last": layers, "hasStart": has_start, "outcomes": states_are_outcomes
        }),
        Figure::Spans { length, kinds } => {
            json!({ "shape": "spans", "last": length, "kinds": kinds })
        }
        Figure::Lattice { extents, kinds, starts_freely } => json!({
            "shape": "lattice", "last": extents[0] + extents[1], "extents": extents, "depth": kinds,
            "startsFreely": starts_freely
        }),
        Figure::Graph => json!({ "shape": "graph" }),
        Figure::Game => json!({ "shape": "graph", "game": true }),
    };
    json!({
        "problem": trace.problem,
        "goal": format!("{:?}", trace.goal),
        "answer": trace.answer,
        "note": trace.note,
        "figure": figure,
        "axes": Value::from_iter(trace.axes.iter().map(axis)),
        "rooms": trace.layout.rooms.as_ref().map(|rooms| Value::from_iter(rooms.iter().map(room))),
        "states": Value::from_iter(trace.states.iter().map(state)),
        "roots": trace.roots,
        "solutions": trace.solutions,
    })
}

fn axis(AxisLabels { name, elements }: &AxisLabels) -> Value {
    json!({ "name": name, "elements": elements })
}

/// The size is a string, as a script's numbers are exact only to 2^53.
fn room(Room { size, extents }: &Room) -> Value {
    json!({ "size": size.map(|size| size.to_string()), "extents": extents })
}

/// States and moves are most of the file, so they go without field names. A game's come last.
fn state(node @ TracedState { place, value, count, moves, winner, .. }: &TracedState) -> Value {
    let moves = Value::from_iter(moves.iter().map(step));
    let fields = json!([place.name, place.level, place.cell, value, count, winner, moves]);
    appended(fields, node.mover().map(Value::from))
}

fn step(Move { label, weight, children, value, play }: &Move) -> Value {
    let play = play
        .as_ref()
        .map(|play| json!([play.probability, play.alternates, play.returns, play.discount]));
    appended(json!([label, weight, children, value]), play)
}

fn appended(mut fields: Value, last: Option<Value>) -> Value {
    if let Value::Array(fields) = &mut fields {
        fields.extend(last);
    }
    fields
}
