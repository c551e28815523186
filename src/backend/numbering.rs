//! Numbers for states: their indices in a space, or the order in which they were met.
//!
//! The drivers keep values in arrays, by these numbers. So a backend is one way to number states.

use std::num::NonZeroU32;
use std::ops::Range;

use super::paged::Paged;
use super::{AnySpace, List, Memory, Table};
use crate::error::{Error, Result};
use crate::state::{Map, Vertex};

/// A one-to-one map from states to small numbers. Only [`ByLevel`] reads the level of a vertex.
pub trait Numbering: Send + Sync {
    /// One more than the greatest number in use.
    fn len(&self) -> usize;

    /// The number of `vertex`, which is given one if it has none.
    fn number(&mut self, vertex: Vertex) -> Result<usize>;

    /// The number of `vertex`, if it has one.
    fn find(&self, vertex: Vertex) -> Option<usize>;

    /// Appends the states with these `numbers` to a list.
    fn copy(&self, numbers: Range<usize>, into: &mut dyn List) -> Result<()>;

    /// The level of the state with this number, if the numbering knows it.
    fn level(&self, _number: usize) -> usize {
        0
    }

    /// Writes down the [`number`](Self::number) of each of `states`.
    fn number_all(&mut self, states: &dyn List, numbers: &mut [u32]) -> Result<()> {
        for (state, number) in states.iter().zip(numbers) {
            *number = self.number(Vertex::of(state))? as u32;
        }
        Ok(())
    }

    /// Prepares for about so many states.
    fn expect(&mut self, _states: usize) -> Result<()> {
        Ok(())
    }

    /// Forgets all states but keeps their room, if the numbering can. It says whether it did.
    fn clear(&mut self) -> bool {
        false
    }

    /// The list, if the numbers are the places at which it interns the states.
    fn as_list(&mut self) -> Option<&mut dyn List> {
        None
    }
}

/// Numbers states by their space.
pub struct Indexed<'p>(pub Box<dyn AnySpace + 'p>);

impl Numbering for Indexed<'_> {
    fn len(&self) -> usize {
        self.0.size().unwrap_or(usize::MAX)
    }

    fn number(&mut self, vertex: Vertex) -> Result<usize> {
        self.find(vertex).ok_or_else(|| Error::outside(vertex.state))
    }

    fn find(&self, vertex: Vertex) -> Option<usize> {
        self.0.index(vertex.state)
    }

    fn copy(&self, numbers: Range<usize>, into: &mut dyn List) -> Result<()> {
        self.0.list(numbers, into)
    }
}

/// Numbers states in order of arrival, in a list that [interns](List::intern) them.
pub struct Interned(pub Box<dyn List>);

impl Numbering for Interned {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn number(&mut self, vertex: Vertex) -> Result<usize> {
        self.0.intern(vertex.state, usize::MAX)
    }

    fn find(&self, vertex: Vertex) -> Option<usize> {
        self.0.find(vertex.state)
    }

    fn copy(&self, numbers: Range<usize>, into: &mut dyn List) -> Result<()> {
        into.extend(&*self.0, numbers)
    }

    fn number_all(&mut self, states: &dyn List, numbers: &mut [u32]) -> Result<()> {
        self.0.intern_all(states, numbers)
    }

    fn expect(&mut self, states: usize) -> Result<()> {
        self.0.expect(states)
    }

    fn as_list(&mut self) -> Option<&mut dyn List> {
        Some(&mut *self.0)
    }
}

/// Gives each arrival a number of its own, without comparing it with the others.
pub struct Listed(pub Box<dyn List>);

impl Numbering for Listed {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn number(&mut self, vertex: Vertex) -> Result<usize> {
        self.0.push(vertex.state).map(|()| self.0.len() - 1)
    }

    fn find(&self, _: Vertex) -> Option<usize> {
        None
    }

    fn copy(&self, numbers: Range<usize>, into: &mut dyn List) -> Result<()> {
        into.extend(&*self.0, numbers)
    }

    fn number_all(&mut self, states: &dyn List, numbers: &mut [u32]) -> Result<()> {
        let first = next_cell(self.0.len() + numbers.len())?.get() - 1 - numbers.len() as u32;
        numbers.iter_mut().zip(first..).for_each(|(own, number)| *own = number);
        self.0.extend(states, 0..numbers.len())
    }

    fn clear(&mut self) -> bool {
        self.0.truncate(0);
        true
    }
}

/// The cell in which a table keeps the number of the next state after so many. It counts from 1, so
/// that an empty cell takes no more room than a full one.
pub fn next_cell(states: usize) -> Result<NonZeroU32> {
    let cell = u32::try_from(states + 1).ok().and_then(NonZeroU32::new);
    cell.ok_or(Error::TooLarge { what: "states in one table", limit: u32::MAX as usize })
}

/// Numbers states in order of arrival, in pages over their space.
pub struct InPages<'p> {
    space: Box<dyn AnySpace + 'p>,
    cells: Paged<NonZeroU32, Range<usize>>,
    /// The index in the space of each numbered state.
    indices: Vec<usize>,
    memory: Memory,
}

impl<'p> InPages<'p> {
    pub fn new(space: Box<dyn AnySpace + 'p>, memory: Memory) -> Result<Self> {
        let cells = Paged::new(Some(0..space.size().unwrap_or(usize::MAX)), memory.open())?;
        Ok(Self { space, cells, indices: Vec::new(), memory })
    }
}

impl Numbering for InPages<'_> {
    fn len(&self) -> usize {
        self.indices.len()
    }

    fn number(&mut self, Vertex { state, .. }: Vertex) -> Result<usize> {
        let index = self.space.index(state).ok_or_else(|| Error::outside(state))?;
        let next = next_cell(self.indices.len())?;
        let cell = *self.cells.cell(&index, || next)?;
        if cell == next {
            self.memory.push(&mut self.indices, index)?;
        }
        Ok(cell.get() as usize - 1)
    }

    fn find(&self, vertex: Vertex) -> Option<usize> {
        Some(self.cells.get(&self.space.index(vertex.state)?)?.get() as usize - 1)
    }

    fn copy(&self, numbers: Range<usize>, into: &mut dyn List) -> Result<()> {
        self.indices[numbers].iter().try_for_each(|&index| self.space.list(index..index + 1, into))
    }
}

/// Makes the numbering of one level.
pub type NewLevel<'p> = Box<dyn Fn(usize) -> Result<Box<dyn Numbering + 'p>> + Send + Sync + 'p>;

/// Numbers the states of all levels together, in order of arrival, with a numbering for each level.
pub struct ByLevel<'p> {
    new_level: NewLevel<'p>,
    levels: Map<usize, OneLevel<'p>>,
    members: Vec<Member>,
    memory: Memory,
}

struct OneLevel<'p> {
    own: Box<dyn Numbering + 'p>,
    /// For each of the level's own numbers, the number among all levels.
    numbers: Vec<usize>,
}

/// A state of one level.
struct Member {
    level: usize,
    own_number: usize,
}

impl<'p> ByLevel<'p> {
    /// About what an empty level takes.
    const LEVEL_BYTES: usize = 512;

    pub fn new(new_level: NewLevel<'p>, memory: Memory) -> Self {
        Self { new_level, levels: Map::default(), members: Vec::new(), memory }
    }
}

impl Numbering for ByLevel<'_> {
    fn len(&self) -> usize {
        self.members.len()
    }

    fn number(&mut self, vertex @ Vertex { level, .. }: Vertex) -> Result<usize> {
        if !self.levels.contains_key(&level) {
            self.memory.grow(Self::LEVEL_BYTES)?;
            self.levels
                .insert(level, OneLevel { own: (self.new_level)(level)?, numbers: Vec::new() });
        }
        let OneLevel { own, numbers } = self.levels.get_mut(&level).expect("the level was added");
        let own_number = own.number(vertex)?;
        if own_number == numbers.len() {
            self.memory.push(numbers, self.members.len())?;
            self.memory.push(&mut self.members, Member { level, own_number })?;
        }
        Ok(numbers[own_number])
    }

    fn find(&self, vertex: Vertex) -> Option<usize> {
        let OneLevel { own, numbers } = self.levels.get(&vertex.level)?;
        Some(numbers[own.find(vertex)?])
    }

    fn copy(&self, numbers: Range<usize>, into: &mut dyn List) -> Result<()> {
        self.members[numbers].iter().try_for_each(|&Member { level, own_number }| {
            self.levels[&level].own.copy(own_number..own_number + 1, into)
        })
    }

    fn level(&self, number: usize) -> usize {
        self.members[number].level
    }
}
