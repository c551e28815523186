//! Accounting of memory against a run's limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, Result};

/// The memory of one run, shared by all its accounts.
#[derive(Debug)]
struct Budget {
    limit: usize,
    held: AtomicUsize,
    peak: AtomicUsize,
}

/// One table's account against the memory limit of its run. Dropping it returns what it holds.
///
/// **Law:** call [`grow`](Self::grow) before allocating. The limit and the reported peak are only
/// as true as these calls.
#[derive(Debug)]
pub struct Memory {
    budget: Arc<Budget>,
    used: usize,
    /// What the account has taken from the budget: a little more than `used`, so that many small
    /// charges do not each touch a counter that threads share.
    held: usize,
}

impl Memory {
    /// Charges `bytes` to the run, in constant time.
    ///
    /// # Errors
    /// [`Error::MemoryLimit`] if the run would pass its limit. Nothing is charged then.
    #[inline]
    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        let used = self.used.saturating_add(bytes);
        if used > self.held {
            self.take((used - self.held).max(self.used / 64))?;
        }
        self.used = used;
        Ok(())
    }

    /// Returns `bytes` to the run, or all that was charged if that is less.
    #[inline(never)]
    pub fn shrink(&mut self, bytes: usize) {
        self.used = self.used.saturating_sub(bytes);
        if self.held - self.used > self.used / 32 {
            self.budget.held.fetch_sub(self.held - self.used, Relaxed);
            self.held = self.used;
        }
    }

    /// The first account of a new budget.
    pub(crate) fn with_limit(limit: usize) -> Self {
        let (limit, held, peak) = (limit.min(isize::MAX as usize), 0.into(), 0.into());
        Self { budget: Arc::new(Budget { limit, held, peak }), used: 0, held: 0 }
    }

    /// An empty account on the same budget.
    #[inline(never)]
    pub(crate) fn open(&self) -> Self {
        Self { budget: self.budget.clone(), used: 0, held: 0 }
    }

    pub(crate) fn available(&self) -> usize {
        self.budget.limit - self.budget.held.load(Relaxed)
    }

    /// What this account has charged.
    pub(crate) fn used(&self) -> usize {
        self.used
    }

    pub(crate) fn peak(&self) -> usize {
        self.budget.peak.load(Relaxed)
    }

    /// Fails as `grow` would, without charging.
    #[inline(never)]
    pub(crate) fn afford(&self, bytes: usize) -> Result<()> {
        if bytes > self.available() { Err(self.refusal(bytes)) } else { Ok(()) }
    }

    /// Follows a value whose heap memory changed.
    #[inline(always)]
    pub(crate) fn adjust(&mut self, before: usize, after: usize) -> Result<()> {
        if after < before {
            self.shrink(before - after);
        }
        if after > before { self.grow(after - before) } else { Ok(()) }
    }

    /// Makes room in `vector` for exactly `capacity` items, if it has less.
    #[inline(never)]
    pub(crate) fn reserve<T>(&mut self, vector: &mut Vec<T>, capacity: usize) -> Result<()> {
        if capacity <= vector.capacity() {
            return Ok(());
        }
        let bytes = self.grow_list(vector.capacity(), capacity, size_of::<T>())?;
        match vector.try_reserve_exact(capacity.saturating_sub(vector.len())) {
            Ok(()) => Ok(()),
            Err(_) => Err(Error::OutOfMemory { bytes }),
        }
    }

    /// Charges, and returns, the bytes by which a list of items of a `size` grows.
    #[inline(never)]
    fn grow_list(&mut self, from: usize, to: usize, size: usize) -> Result<usize> {
        let bytes = to.saturating_sub(from).saturating_mul(size);
        self.grow(bytes).map(|()| bytes)
    }

    #[inline(always)]
    pub(crate) fn push<T>(&mut self, vector: &mut Vec<T>, item: T) -> Result<()> {
        if vector.len() == vector.capacity() {
            self.reserve(vector, vector.len() + vector.len() / 2 + 4)?;
        }
        vector.push(item);
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn filled<T: Clone>(&mut self, length: usize, item: T) -> Result<Vec<T>> {
        let mut vector = Vec::new();
        self.reserve(&mut vector, length)?;
        if size_of::<T>().saturating_mul(length) >= 1 << 20 {
            // The system has the room, and `vec!` leaves pages of zeros for their first user.
            drop(vector);
            return Ok(vec![item; length]);
        }
        vector.resize(length, item);
        Ok(vector)
    }

    #[inline(never)]
    fn take(&mut self, bytes: usize) -> Result<()> {
        let Budget { limit, held, peak } = &*self.budget;
        let fits = |held: usize| held.checked_add(bytes).filter(|total| total <= limit);
        let before = held.fetch_update(Relaxed, Relaxed, fits);
        peak.fetch_max(before.map_err(|_| self.refusal(bytes))? + bytes, Relaxed);
        self.held += bytes;
        Ok(())
    }

    /// The error for `bytes` that do not fit.
    #[cold]
    pub(crate) fn refusal(&self, bytes: usize) -> Error {
        let Budget { limit, held, .. } = &*self.budget;
        // Another thread may have returned memory since.
        let needed = held.load(Relaxed).saturating_add(bytes).max(limit + 1);
        Error::MemoryLimit { needed, limit: *limit }
    }
}

impl Drop for Memory {
    #[inline(never)]
    fn drop(&mut self) {
        if self.held > 0 {
            self.budget.held.fetch_sub(self.held, Relaxed);
        }
    }
}
