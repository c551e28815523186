//! What a picture needs to know about each shape of problem.

use super::model::{Figure, Place, Room, TraceLayout};
use super::{LAYERS, STATES};
use crate::backend::AnySpace;
use crate::driver::Shaped;
use crate::error::{Error, Result};
use crate::state::{OwnedVertex, Vertex};
use crate::transition::{ENTRY, Node, Outline, Span};
use crate::weight::Word;

/// Fails at once if the outline of a problem alone is too large. The other functions rely on that.
pub fn layout(rules: Shaped<Word>) -> Result<TraceLayout> {
    let (figure, levels) = match rules {
        Shaped::Layered(rules) if rules.layers() > LAYERS => {
            return Err(Error::TooLarge { what: "layers", limit: LAYERS });
        }
        Shaped::Layered(rules) => (Figure::Layers { layers: rules.layers() }, rules.layers() + 1),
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
            (Figure::Lattice { extents: outline.extents, kinds: drawn_kinds(&outline) }, 1)
        }
        Shaped::General(_) => (Figure::Graph, 1),
    };
    let rooms = (0..levels).map(|level| Some(room(&*rules.graph().space(level)?))).collect();
    Ok(TraceLayout { figure, rooms })
}

/// The states that the driver fills in whether or not a root needs them. Working upwards, the interval
/// driver cannot know.
pub fn unasked(rules: Shaped<Word>) -> Vec<OwnedVertex> {
    match rules {
        Shaped::Interval(rules) => rules.space(0).map_or(Vec::new(), |spans| members(&*spans)),
        _ => Vec::new(),
    }
}

/// Where a state goes. The plugin calls it, or the state that it stands for, by this `name`.
pub fn place(rules: Shaped<Word>, Vertex { level, state }: Vertex, name: String) -> Place {
    match rules {
        Shaped::Layered(_) if level == ENTRY => {
            Place { name: "the start".into(), level: 0, cell: None }
        }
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
            let (node, kinds) = (state.typed::<Node>(), drawn_kinds(&rules.outline()));
            let (name, kind) = match node.is_stated() {
                true => (name, node.kind),
                false => (name + ", before the start", kinds - 1),
            };
            Place { name, level, cell: Some(node.i * kinds + kind) }
        }
        Shaped::General(_) => Place { name, level: 0, cell: None },
    }
}

/// The plugin's kinds, and one for all the engine's: no cell has two nodes before the start.
fn drawn_kinds(outline: &Outline) -> usize {
    let stated = |&place: &usize| Node { i: 0, j: 0, kind: outline.kind(place) }.is_stated();
    outline.kinds().min((0..outline.kinds()).filter(stated).count() + 1)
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
