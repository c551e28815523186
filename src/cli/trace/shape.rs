//! What a picture needs to know about each shape of problem.

use super::model::{Figure, Place, Room, TraceLayout};
use super::{LAYERS, STATES};
use crate::backend::AnySpace;
use crate::check::roots_of;
use crate::cli::wording::{Captions, START, is_start};
use crate::driver::Shaped;
use crate::error::{Error, Result};
use crate::state::{OwnedVertex, Vertex};
use crate::transition::{Node, Region, Span};
use crate::weight::Word;

/// Fails at once if the outline of a problem alone is too large. The other functions rely on that.
pub fn layout(rules: Shaped<Word>, words: &dyn Captions) -> Result<TraceLayout> {
    let (figure, levels) = match rules {
        Shaped::Layered(rules) if rules.layers() > LAYERS => {
            return Err(Error::TooLarge { what: "layers", limit: LAYERS });
        }
        Shaped::Layered(layered) => {
            let layers = layered.layers();
            let has_start = roots(rules).iter().any(|root| is_start(rules, words, root.vertex()));
            let states_are_outcomes = words.states_are_outcomes();
            (Figure::Layers { layers, has_start, states_are_outcomes }, layers + 1)
        }
        Shaped::Interval(rules) => {
            if rules.space(0).and_then(|spans| spans.size()).is_none_or(|size| size > STATES) {
                return Err(Error::TooLarge { what: "states", limit: STATES });
            }
            let kinds = members(&*rules.kinds()).iter().map(|kind| format!("{kind:?}")).collect();
            (Figure::Spans { length: rules.length(), kinds }, 1)
        }
        Shaped::Lattice(rules) => {
            let outline = rules.outline();
            outline.validate()?;
            if outline.extents.iter().any(|&extent| extent > LAYERS) {
                return Err(Error::TooLarge { what: "elements in a sequence", limit: LAYERS });
            }
            let starts_freely = matches!(outline.starts, Region::Edges | Region::Anywhere);
            (Figure::Lattice { extents: outline.extents, kinds: outline.stated, starts_freely }, 1)
        }
        Shaped::General(_) => (Figure::Graph, 1),
    };
    let rooms = (0..levels).map(|level| Some(room(&*rules.graph().space(level)?))).collect();
    Ok(TraceLayout { figure, rooms })
}

/// The states at which a drawn solution begins. The engine reaches the starts of a lattice through nodes of
/// its own, which stand for nothing in the problem. So the starts themselves are drawn as the roots.
pub fn roots(rules: Shaped<Word>) -> Vec<OwnedVertex> {
    match rules {
        Shaped::Lattice(rules) => {
            let outline = rules.outline();
            let vertex = |node: Node| Vertex { level: node.diagonal(), state: &node }.owned();
            // One more than the limit is enough to have the trace refused.
            outline.start_nodes().into_iter().take(STATES + 1).map(vertex).collect()
        }
        _ => roots_of(rules.graph()),
    }
}

/// The states that the driver fills in whether or not a root needs them. Working upwards, the interval
/// driver cannot know.
pub fn unasked(rules: Shaped<Word>) -> Vec<OwnedVertex> {
    match rules {
        Shaped::Interval(rules) => rules.space(0).map_or(Vec::new(), |spans| members(&*spans)),
        _ => Vec::new(),
    }
}

/// Where a state goes, and its name.
pub fn place(rules: Shaped<Word>, words: &dyn Captions, vertex: Vertex) -> Place {
    if is_start(rules, words, vertex) {
        return Place { name: START.into(), level: 0, cell: None };
    }
    let Vertex { level, state } = vertex;
    let name = words.state_name(vertex);
    match rules {
        Shaped::Layered(rules) => {
            let space = rules.space(level).filter(|space| space.size().is_some());
            Place { name, level, cell: space.and_then(|space| space.index(state)) }
        }
        Shaped::Interval(rules) => match rules.index(state).zip(rules.kinds().size()) {
            Some((Span { kind, start, end }, kinds)) => {
                Place { name, level: end - start, cell: Some(start * kinds + kind) }
            }
            None => Place { name, level: 0, cell: None },
        },
        Shaped::Lattice(rules) => {
            let node = state.typed::<Node>();
            Place { name, level, cell: Some(node.i * rules.outline().stated + node.kind) }
        }
        Shaped::General(_) => Place { name, level: 0, cell: None },
    }
}

pub fn room(space: &dyn AnySpace) -> Room {
    let size = space.size();
    let sides: Option<Vec<_>> =
        space.sides().iter().map(|side| (side.start == 0).then_some(side.end)).collect();
    Room { size, extents: sides.filter(|sides| size.is_some() && !sides.is_empty()) }
}

fn members(space: &dyn AnySpace) -> Vec<OwnedVertex> {
    (0..space.size().unwrap_or(0))
        .map(|index| OwnedVertex { level: 0, state: space.state(index) })
        .collect()
}
