//! How much of the memory limit the input takes: its text, and the instances that are in hand.

use super::input::Input;

/// The memory that an input may take without counting against the memory limit.
pub const FREE: usize = 6 << 20;
/// The memory of an instance for each byte of its text, unless its reader charges more.
const PARSED: usize = 8;

#[derive(Clone, Copy)]
pub struct InputBudget {
    memory_limit: usize,
    /// What is held for longer than any instance, such as the text.
    pub held: usize,
    /// The longest text of an instance so far.
    longest: usize,
    charged: usize,
}

impl InputBudget {
    pub fn new(memory_limit: usize, held: usize) -> Self {
        Self { memory_limit, held, longest: 0, charged: 0 }
    }

    /// The most that the input may take beside what is held.
    pub fn room(&self) -> usize {
        self.memory_limit.saturating_add(FREE).saturating_sub(self.held)
    }

    /// Calls `read` with the room that is left, and notes what it [charges](Input::charge).
    pub fn spend<T>(&mut self, input: &mut Input, read: impl FnOnce(&mut Input) -> T) -> T {
        let (room, start) = (self.room(), input.offset());
        input.set_room(room);
        let result = read(input);
        self.charge(room.saturating_sub(input.room()));
        self.longest = self.longest.max(input.offset().saturating_sub(start));
        result
    }

    pub fn charge(&mut self, bytes: usize) {
        self.charged = self.charged.saturating_add(bytes);
    }

    /// What has been charged since the last [release](Self::release).
    pub fn charged(&self) -> usize {
        self.charged
    }

    /// Takes note that the instances so far are done with.
    pub fn release(&mut self) {
        self.charged = 0;
    }

    /// What those instances are taken to hold.
    pub fn instances(&self) -> usize {
        self.charged.max(self.longest.saturating_mul(PARSED))
    }

    /// What the input leaves of the memory limit.
    pub fn memory_left(&self) -> usize {
        let input = self.held.saturating_add(self.instances());
        self.memory_limit.saturating_sub(input.saturating_sub(FREE))
    }
}
