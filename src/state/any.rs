//! States and labels whose types are hidden, so that code which handles them is compiled once.

use std::any::Any;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

use super::{State, hash_of, heap_bytes};

/// A [`State`] of any type. A label is one too.
pub trait AnyState: Any + Debug + Send + Sync {
    /// The same number as [`hash_of`] gives for the state.
    fn digest(&self) -> u64;

    fn equals(&self, other: &dyn AnyState) -> bool;

    fn boxed(&self) -> Box<dyn AnyState>;

    /// The memory that a [boxed](Self::boxed) copy takes.
    fn bytes(&self) -> usize;
}

impl<S: State> AnyState for S {
    fn digest(&self) -> u64 {
        hash_of(self)
    }

    fn equals(&self, other: &dyn AnyState) -> bool {
        self == other.typed::<S>()
    }

    fn boxed(&self) -> Box<dyn AnyState> {
        Box::new(self.clone())
    }

    fn bytes(&self) -> usize {
        size_of::<S>() + heap_bytes(self)
    }
}

impl dyn AnyState {
    /// The state in its own type, which the caller knows from its plugin.
    #[inline(always)]
    pub fn typed<S: State>(&self) -> &S {
        (self as &dyn Any).downcast_ref().expect("a plugin has one type of state and of label")
    }
}

/// A state of a problem's hypergraph.
#[derive(Clone, Copy)]
pub struct Vertex<'a> {
    /// The layer of a layered problem, the anti-diagonal of a lattice, and otherwise 0.
    pub level: usize,
    pub state: &'a dyn AnyState,
}

impl<'a> Vertex<'a> {
    /// The vertex of a state of a problem that has no levels, or of a label.
    #[inline(always)]
    pub fn of(state: &'a dyn AnyState) -> Self {
        Self { level: 0, state }
    }

    pub fn owned(self) -> OwnedVertex {
        OwnedVertex { level: self.level, state: self.state.boxed() }
    }
}

/// A [`Vertex`] that owns its state. It is for tables that are small.
pub struct OwnedVertex {
    pub level: usize,
    pub state: Box<dyn AnyState>,
}

impl OwnedVertex {
    pub fn vertex(&self) -> Vertex<'_> {
        Vertex { level: self.level, state: &*self.state }
    }
}

impl Clone for OwnedVertex {
    fn clone(&self) -> Self {
        self.vertex().owned()
    }
}

impl PartialEq for OwnedVertex {
    fn eq(&self, other: &Self) -> bool {
        self.level == other.level && self.state.equals(&*other.state)
    }
}

impl Eq for OwnedVertex {}

impl Hash for OwnedVertex {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.level, self.state.digest()).hash(hasher);
    }
}

impl Debug for OwnedVertex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state.fmt(formatter)
    }
}
