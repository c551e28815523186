//! What a picture needs to know about each shape of problem.

use super::model::{Figure, Layout, Place, Room};
use super::{LAYERS, STATES};
use crate::driver::{Memo, Tabulated};
use crate::error::{Error, Result};
use crate::space::{Private, Space};
use crate::transition::{
    ENTRY, Interval, Lattice, Layered, Layers, Node, Nodes, Outline, Span, Spans, Transition,
};

/// A view whose states have a place in a picture.
pub trait Drawn: Transition {
    /// The layer of a state, if the shape has layers.
    const LAYER: Option<fn(&Self::State) -> usize> = None;

    /// Fails at once if the outline alone is too large. The other methods rely on that.
    fn layout(&self) -> Result<Layout>;

    /// The driver fills in these states, and all that they depend on.
    fn wanted(&self) -> Vec<Self::State> {
        self.roots()
    }

    /// Where a state goes. The plugin calls it, or the state that it stands for, by this `name`.
    fn place(&self, state: &Self::State, name: String) -> Place;
}

impl<P: Layered> Drawn for Layers<'_, P> {
    const LAYER: Option<fn(&Self::State) -> usize> = Some(|&(layer, _)| layer);

    fn layout(&self) -> Result<Layout> {
        let layers = self.0.layers();
        if layers > LAYERS {
            return Err(Error::TooLarge { what: "layers", limit: LAYERS });
        }
        let rooms = (0..=layers).map(|layer| self.0.space(layer).map(room)).collect();
        Ok(Layout { figure: Figure::Layers { layers }, rooms })
    }

    fn place(&self, (layer, state): &Self::State, name: String) -> Place {
        if *layer == ENTRY {
            return Place { name: "the start".into(), level: 0, cell: None };
        }
        let space = self.0.space(*layer).filter(|space| space.size().is_some());
        let cell = space.and_then(|space| space.index(state));
        Place { name, level: *layer, cell }
    }
}

impl<P: Interval> Drawn for Spans<'_, P> {
    fn layout(&self) -> Result<Layout> {
        let triangle = self.triangle();
        if triangle.size().is_none_or(|size| size > STATES) {
            return Err(Error::TooLarge { what: "states", limit: STATES });
        }
        let kinds = members(&triangle.kinds).map(|kind| format!("{kind:?}")).collect();
        let figure = Figure::Spans { length: triangle.length, kinds };
        Ok(Layout { figure, rooms: Some(vec![room(triangle)]) })
    }

    /// Working upwards, the driver cannot know which spans a root will need.
    fn wanted(&self) -> Vec<Self::State> {
        members(&self.triangle()).collect()
    }

    fn place(&self, Span { kind, start, end }: &Self::State, name: String) -> Place {
        let kinds = self.0.kinds();
        let cell = kinds.size().zip(kinds.index(kind)).map(|(kinds, kind)| start * kinds + kind);
        Place { name, level: end.saturating_sub(*start), cell }
    }
}

impl<P: Lattice> Drawn for Nodes<'_, P> {
    fn layout(&self) -> Result<Layout> {
        let outline = Outline::of(self.0);
        outline.validate()?;
        if outline.extents.iter().any(|&extent| extent > LAYERS) {
            return Err(Error::TooLarge { what: "elements in a sequence", limit: LAYERS });
        }
        let figure = Figure::Lattice { extents: outline.extents, kinds: drawn_kinds(&outline) };
        Ok(Layout { figure, rooms: Some(vec![room(outline)]) })
    }

    fn place(&self, node: &Node, name: String) -> Place {
        let outline = Outline::of(self.0);
        let kinds = drawn_kinds(&outline);
        let (name, kind) = match node.is_stated() {
            true => (name, node.kind),
            false => (name + ", before the start", kinds - 1),
        };
        Place { name, level: node.i + node.j, cell: Some(node.i * kinds + kind) }
    }
}

impl<P: Transition> Drawn for Memo<'_, P> {
    fn layout(&self) -> Result<Layout> {
        Ok(Layout { figure: Figure::Graph, rooms: self.space().map(|space| vec![room(space)]) })
    }

    fn place(&self, _: &Self::State, name: String) -> Place {
        Place { name, level: 0, cell: None }
    }
}

impl<P: Transition> Drawn for Tabulated<'_, P> {
    fn layout(&self) -> Result<Layout> {
        Memo(self.0).layout()
    }

    fn place(&self, state: &Self::State, name: String) -> Place {
        Memo(self.0).place(state, name)
    }
}

/// The plugin's kinds, and one for all the engine's: no cell has two nodes before the start.
fn drawn_kinds(outline: &Outline) -> usize {
    let stated = |&place: &usize| Node { i: 0, j: 0, kind: outline.kind(place) }.is_stated();
    outline.kinds().min((0..outline.kinds()).filter(stated).count() + 1)
}

pub fn room<S>(space: impl Space<S>) -> Room {
    let size = space.size();
    let axes = (0..).map_while(|axis| space.coordinates(axis, Private(())));
    let sides: Option<Vec<_>> = axes.map(|axis| (axis.start == 0).then_some(axis.end)).collect();
    Room { size, extents: sides.filter(|sides| size.is_some() && !sides.is_empty()) }
}

fn members<S>(space: &impl Space<S>) -> impl Iterator<Item = S> {
    (0..space.size().unwrap_or(0)).map(|index| space.state(index))
}
