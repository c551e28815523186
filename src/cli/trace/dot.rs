//! A trace as a hypergraph for Graphviz.

use std::collections::HashSet;
use std::fmt::{self, Write as _};
use std::io::{self, Write};

use super::model::{Figure, Move, Trace, TracedState};
use crate::transition::Mover;
use crate::weight::Goal;

const BEST: &str = r##", color="#d9480f", penwidth=2.5"##;
const UNSOLVED: &str = ", color=gray70, fontcolor=gray50, style=dashed";

/// Writes what the roots depend on. A move with one child is an arrow; any other is a node of its
/// own, with a numbered arrow to each child.
pub fn write(trace: &Trace, output: &mut dyn Write) -> io::Result<()> {
    let layered = matches!(trace.layout.figure, Figure::Layers { .. });
    let title = Quoted(&format!("{}: {}", trace.problem, trace.answer));
    writeln!(output, "digraph trace {{")?;
    writeln!(output, "  label={title}; labelloc=t; rankdir=LR; fontname=Helvetica;")?;
    writeln!(output, "  node [shape=box, fontname=Helvetica, fontsize=11];")?;
    writeln!(output, "  edge [color=gray40, fontname=Helvetica, fontsize=9];")?;

    let best: HashSet<_> = trace.solutions.iter().flatten().collect();
    let mut reached: HashSet<_> = trace.roots.iter().collect();
    for (state, node @ TracedState { place, value, moves, .. }) in
        trace.states.iter().enumerate().rev()
    {
        if !reached.contains(&state) {
            continue;
        }
        let layer = if layered { format!("layer {}: ", place.level) } else { String::new() };
        let worth = value.as_ref().map_or("no solution".into(), |value| format!("= {value}"));
        let turn = node.mover().map_or(String::new(), |mover| format!("{mover}: "));
        let label = format!("{layer}{turn}{}\n{worth}", place.name);
        let in_best = best.contains(&state);
        writeln!(output, "  s{state} [label={}{}];", Quoted(&label), style(in_best, value))?;

        for (nth, step @ Move { children, value, play, .. }) in moves.iter().enumerate() {
            reached.extend(children);
            let label = Quoted(&caption(step, trace.goal, node.turn));
            let style = style(in_best && node.follows(nth), value);
            let returns = play.as_ref().is_some_and(|play| play.returns);
            let children = if returns { &[state][..] } else { children };
            if let [child] = children[..] {
                writeln!(output, "  s{state} -> s{child} [label={label}{style}];")?;
                continue;
            }
            let joint = format!("m{state}_{nth}");
            writeln!(output, "  {joint} [shape=ellipse, fontsize=9, label={label}{style}];")?;
            writeln!(output, "  s{state} -> {joint} [arrowhead=none{style}];")?;
            for (order, child) in (1..).zip(children) {
                writeln!(output, "  {joint} -> s{child} [label={order}{style}];")?;
            }
        }
    }
    writeln!(output, "}}")
}

/// Weights play no part in deciding whether there is a solution.
fn caption(Move { label, weight, play, .. }: &Move, goal: Goal, turn: Option<Mover>) -> String {
    let note = play.as_ref().and_then(|play| match turn {
        Some(Mover::Chance) => Some(format!("p = {}", play.probability)),
        _ => play.alternates.then(|| "sides change".into()),
    });
    let weight = Some(weight.as_str()).filter(|_| goal != Goal::Any);
    Vec::from_iter([label.as_deref(), note.as_deref(), weight].into_iter().flatten()).join("\n")
}

fn style(best: bool, value: &Option<String>) -> &'static str {
    match value {
        Some(_) if best => BEST,
        Some(_) => "",
        None => UNSOLVED,
    }
}

/// A string that Graphviz shows as it is. It would expand `\N` and `&lt;` even between quotes.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(formatter, "\\{character}"),
                '\n' => formatter.write_str("\\n"),
                '&' => formatter.write_str("&amp;"),
                _ if character.is_control() => formatter.write_char(' '),
                _ => formatter.write_char(character),
            }?;
        }
        formatter.write_char('"')
    }
}
