//! States and their values as bytes, and back as the frontier's own tables.
//!
//! A record is three items in the postcard format: how many layers ahead its state is, the state, and the
//! value of some paths to it. Records of one state may be merged at any time, or never, since `join`
//! distributes over `merge`. So the hash decides how quick a run is, and never what it answers.

use std::collections::btree_map::{BTreeMap, Entry};

use ref_cast::RefCast;
use serde::{Serialize, de::DeserializeOwned};

use super::algebra::StoredAlgebra;
use crate::backend::{Interned, List, ListOf, Memory};
use crate::driver::Column;
use crate::error::{Error, Result};
use crate::state::{AnyState, hash_of};
use crate::transition::Layered;

/// Appends an item whose type is the engine's own, and so can always be written.
#[inline]
pub(super) fn encode(item: &impl Serialize, bytes: &mut Vec<u8>) {
    postcard::serialize_with_flavor(item, Append(bytes)).expect("a vector takes any bytes");
}

/// Has postcard append to a vector. Its own writers call `memcpy` for each number, which takes longer than
/// encoding it.
struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes.len() {
            ..8 => bytes.iter().for_each(|&byte| self.0.push(byte)),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Takes an item off the front of `bytes`.
#[inline]
pub(super) fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T> {
    let (item, rest) = postcard::take_from_bytes(bytes).map_err(|_| unreadable())?;
    *bytes = rest;
    Ok(item)
}

/// The bytes have passed their checksum, so it is the program that differs.
#[cold]
fn unreadable() -> Error {
    Error::usage("the stored states are not this program's; the key must change with the rules")
}

/// What needs the type of a problem's states.
pub(super) trait StateCodec: Sync {
    /// Appends `state`, and fails unless it reads back as itself.
    fn write(&self, state: &dyn AnyState, bytes: &mut Vec<u8>) -> Result<()>;

    /// Takes a state off the front of `bytes`, and returns its place among `states`, where it is interned.
    fn read(&self, bytes: &mut &[u8], states: &mut dyn List) -> Result<usize>;

    /// The hash of the state's class of dominance, or else its own.
    fn class_hash(&self, state: &dyn AnyState) -> u64;

    fn new_list(&self, memory: Memory) -> Box<dyn List>;
}

#[derive(RefCast)]
#[repr(transparent)]
pub(super) struct SerdeStates<P>(P);

impl<P: Layered<State: Serialize + DeserializeOwned>> StateCodec for SerdeStates<P> {
    fn write(&self, state: &dyn AnyState, bytes: &mut Vec<u8>) -> Result<()> {
        let state = state.typed::<P::State>();
        let start = bytes.len();
        let is_written = postcard::serialize_with_flavor(state, Append(bytes)).is_ok();
        match postcard::take_from_bytes::<P::State>(&bytes[start..]) {
            Ok((copy, [])) if is_written && copy == *state => Ok(()),
            _ => Err(Error::law(format!(
                "the state {state:?} does not read back as itself; serde must keep all of it, \
                 without `skip`, `flatten` or `untagged`"
            ))),
        }
    }

    fn read(&self, bytes: &mut &[u8], states: &mut dyn List) -> Result<usize> {
        states.typed_mut::<P::State>().place(&decode(bytes)?)
    }

    fn class_hash(&self, state: &dyn AnyState) -> u64 {
        let state = state.typed();
        self.0.dominance(state).map_or_else(|| hash_of(state), |own| hash_of(&own.class))
    }

    fn new_list(&self, memory: Memory) -> Box<dyn List> {
        ListOf::<P::State>::boxed(memory)
    }
}

/// A state, and the value of some paths to it.
pub(super) struct Record<'a, V> {
    /// Its layer, counted from the next one to be expanded.
    pub ahead: u32,
    pub state: &'a dyn AnyState,
    pub value: &'a V,
}

impl<V: Serialize> Record<'_, V> {
    #[inline]
    pub fn write(&self, codec: &dyn StateCodec, bytes: &mut Vec<u8>) -> Result<()> {
        encode(&self.ahead, bytes);
        codec.write(self.state, bytes)?;
        encode(self.value, bytes);
        Ok(())
    }
}

/// Some distinct states of one layer, with their values.
pub(super) struct Shard<V> {
    pub states: Interned,
    pub column: Column<V>,
}

impl<V> Shard<V> {
    /// The record of the state at `place`.
    pub fn record(&self, ahead: u32, place: usize) -> Record<'_, V> {
        Record { ahead, state: self.states.0.get(place), value: &self.column.values[place] }
    }

    pub fn records(&self, ahead: u32) -> impl Iterator<Item = Record<'_, V>> {
        (0..self.column.values.len()).map(move |place| self.record(ahead, place))
    }
}

/// Merged records, in a shard for each distance ahead.
pub(super) struct Merged<V> {
    pub shards: BTreeMap<u32, Shard<V>>,
}

impl<V: Clone + DeserializeOwned> Merged<V> {
    pub fn new() -> Self {
        Self { shards: BTreeMap::new() }
    }

    /// Merges in the records of `chunk`.
    pub fn absorb(
        &mut self,
        mut chunk: &[u8],
        question: &impl StoredAlgebra<Value = V>,
        codec: &dyn StateCodec,
        memory: &Memory,
    ) -> Result<()> {
        while !chunk.is_empty() {
            let Shard { states, column } = match self.shards.entry(decode(&mut chunk)?) {
                Entry::Occupied(shard) => shard.into_mut(),
                Entry::Vacant(room) => room.insert(Shard {
                    states: Interned(codec.new_list(memory.open())),
                    column: Column::new(memory.open())?,
                }),
            };
            let place = codec.read(&mut chunk, &mut *states.0)?;
            if place == column.values.len() {
                column.lengthen(question, place + 1)?;
            }
            column.merge(question, place, decode(&mut chunk)?)?;
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.shards.values().map(|shard| shard.states.0.bytes() + shard.column.memory.used()).sum()
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'_, V>> {
        self.shards.iter().flat_map(|(&ahead, shard)| shard.records(ahead))
    }
}
