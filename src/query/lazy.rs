//! A result that is read after its query has returned: a table, a policy or a list of solutions.
//!
//! Reading takes memory too. If `auto` runs out then, the result is made again on the next fallback.

use std::cell::Cell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use crate::driver::{Context, Fallback, Job};
use crate::error::{Error, Result};

/// Makes the result: on the first choice of storage, or on the next if the last had this error.
type Make<'p, T> = Box<dyn FnMut(Option<Error>) -> Result<T> + 'p>;

pub(super) struct Lazy<'p, T> {
    /// `None` after every storage has failed. The next reading then begins with the first again.
    result: Option<T>,
    /// `None` if the backend has no fallback.
    make: Option<Make<'p, T>>,
    /// The places of cursors in the result, which go with it so that the next has their memory too.
    places: Vec<Weak<dyn Forget + 'p>>,
    pub context: Arc<Context<'p>>,
}

impl<'p, T> Lazy<'p, T> {
    /// Runs `query` on `job`, as it will again on each fallback.
    pub fn new(job: Job<'p>, query: impl Fn(&Job<'p>) -> Result<T> + 'p) -> Result<Self> {
        let (context, may_fall_back) = (job.context.clone(), job.is_auto());
        let mut fallback = None;
        let mut make = move |failure: Option<Error>| {
            let mut result = None;
            let query = &mut |job: &Job<'p>| query(job).map(|made| result = Some(made));
            fallback = match failure {
                None => job.attempt(query)?,
                Some(error) => {
                    let left = fallback.take().unwrap_or_else(|| Fallback::after(error, &job));
                    Some(job.fall_back(left, query)?)
                }
            };
            Ok(result.expect("an attempt that succeeds has a result"))
        };
        let result = Some(make(None)?);
        let make = may_fall_back.then(|| Box::new(make) as _);
        Ok(Self { result, make, places: Vec::new(), context })
    }

    /// Calls `read` on the result, and on the next one each time that it runs out of memory.
    pub fn read<R>(&mut self, mut read: impl FnMut(&mut T) -> Result<R>) -> Result<R> {
        let mut failure = None;
        loop {
            if let (None, Some(make)) = (&self.result, &mut self.make) {
                self.result = Some(make(failure.take())?);
            }
            let result =
                self.result.as_mut().expect("only a result that can be made again is dropped");
            match read(result) {
                Err(error) if error.is_memory() && self.make.is_some() => {
                    (self.result, failure) = (None, Some(error));
                    self.places.iter().filter_map(Weak::upgrade).for_each(|place| place.forget());
                }
                outcome => return outcome,
            }
        }
    }
}

/// A place in a result that may be dropped.
trait Forget {
    fn forget(&self);
}

impl<P> Forget for Cell<Option<P>> {
    fn forget(&self) {
        self.set(None);
    }
}

/// Reads a list from a [`Lazy`] result, and goes on from the same item when the result is made again.
/// `P` is a place in the list of one result.
pub(super) struct Cursor<P> {
    place: Rc<Cell<Option<P>>>,
    bookmark: Bookmark,
    has_ended: bool,
}

impl<P> Cursor<P> {
    /// A cursor before the first item of a list in `lazy`.
    pub fn new<'p, T>(lazy: &mut Lazy<'p, T>) -> Self
    where
        P: 'p,
    {
        let place = Rc::new(Cell::new(None));
        lazy.places.retain(|place| place.strong_count() > 0);
        lazy.places.push(Rc::downgrade(&place) as _);
        Self { place, bookmark: Bookmark::default(), has_ended: false }
    }

    /// The next item, or `None` after the last one or an error. `begin` gives the place before the
    /// first item, `advance` takes an item from a place, and `digest` tells the items apart.
    pub fn next<T, I>(
        &mut self,
        lazy: &mut Lazy<T>,
        begin: impl Fn(&mut T) -> Result<P>,
        advance: impl Fn(&mut P, &mut T) -> Result<Option<I>>,
        digest: fn(&I) -> u64,
    ) -> Option<Result<I>> {
        if self.has_ended {
            return None;
        }
        let context = lazy.context.clone();
        let item = lazy.read(|result| {
            // A place is put back only if it has given an item, so a failure frees its memory.
            let mut place = match self.place.take() {
                Some(place) => place,
                None => {
                    let mut place = begin(result)?;
                    self.bookmark.resume(&context, || advance(&mut place, result), digest)?;
                    place
                }
            };
            let item = advance(&mut place, result)?;
            self.place.set(item.is_some().then_some(place));
            Ok(item)
        });
        match &item {
            Ok(Some(item)) => self.bookmark.pass(digest(item)),
            _ => self.has_ended = true,
        }
        item.transpose()
    }
}

/// How far a list has been read.
#[derive(Clone, Copy, Default, PartialEq)]
struct Bookmark {
    items: usize,
    /// The sum of the digests of those items.
    digest: u64,
}

impl Bookmark {
    fn pass(&mut self, digest: u64) {
        (self.items, self.digest) = (self.items + 1, self.digest.wrapping_add(digest));
    }

    /// Reads a new list up to here. Another storage may order floats that tie in another way. If that
    /// would repeat or lose an item, it fails as for memory, so that the next storage is tried.
    fn resume<I>(
        self,
        context: &Context,
        mut next: impl FnMut() -> Result<Option<I>>,
        digest: fn(&I) -> u64,
    ) -> Result<()> {
        let mut again = Self::default();
        while again.items < self.items
            && let Some(item) = next()?
        {
            again.pass(digest(&item));
        }
        if again == self { Ok(()) } else { Err(context.memory.refusal(0)) }
    }
}
