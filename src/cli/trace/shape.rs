//! What a picture needs to know about each shape of problem.

use super::model::{Figure, Layout, Place, Room};
use super::{LAYERS, STATES};
use crate::driver::{Memo, Tabulated};
use crate::error::{Error, Result};
use crate::space::{Private, Space};
use crate::transition::{
    ENTRY, Interval, Lattice, Layered, Layers, Node, Nodes, Span, Spans, Transition,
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

    fn place(&self, state: &Self::State) -> Place;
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

    fn place(&self, (layer, state): &Self::State) -> Place {
        if *layer == ENTRY {
            return Place { name: "the start".into(), level: 0, cell: None };
        }
        let space = self.0.space(*layer).filter(|space| space.size().is_some());
        let cell = space.and_then(|space| space.index(state));
        Place { name: format!("{state:?}"), level: *layer, cell }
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

    fn place(&self, span @ Span { kind, start, end }: &Self::State) -> Place {
        let kinds = self.0.kinds();
        let cell = kinds.size().zip(kinds.index(kind)).map(|(kinds, kind)| start * kinds + kind);
        Place { name: format!("{span:?}"), level: end.saturating_sub(*start), cell }
    }
}

impl<P: Lattice> Drawn for Nodes<'_, P> {
    fn layout(&self) -> Result<Layout> {
        Memo(self).layout()
    }

    fn place(&self, node: &Node) -> Place {
        Memo(self).place(node)
    }
}

impl<P: Transition> Drawn for Memo<'_, P> {
    fn layout(&self) -> Result<Layout> {
        Ok(Layout { figure: Figure::Graph, rooms: self.space().map(|space| vec![room(space)]) })
    }

    fn place(&self, state: &Self::State) -> Place {
        Place { name: format!("{state:?}"), level: 0, cell: None }
    }
}

impl<P: Transition> Drawn for Tabulated<'_, P> {
    fn layout(&self) -> Result<Layout> {
        Memo(self.0).layout()
    }

    fn place(&self, state: &Self::State) -> Place {
        Memo(self.0).place(state)
    }
}

fn room<S>(space: impl Space<S>) -> Room {
    let size = space.size();
    Room { size, extents: size.and_then(|_| space.extents(Private(()))).map(Vec::from) }
}

fn members<S>(space: &impl Space<S>) -> impl Iterator<Item = S> {
    (0..space.size().unwrap_or(0)).map(|index| space.state(index))
}
