//! What a problem over pairs gives the command line, so that one record can meet many.

use super::input::{Input, InputError};

/// The type of [`Plugin::READ_QUERY`](super::Plugin::READ_QUERY). It reads the flags and one record,
/// the query, and gives the reader of the records that the query is compared with.
pub type QueryReader<P> = fn(&mut Input) -> Result<RecordReader<P>, InputError>;

/// One record of a database, paired with the query.
#[derive(Clone, Debug)]
pub struct Record<P> {
    /// The record's name. One without a name is known by its number, from 1.
    pub name: Option<String>,
    /// The instance whose first part is the record, and whose second is the query.
    pub instance: P,
}

/// Reads one record after another, and pairs each with a query that it holds.
///
/// [The tutorial](crate::tutorial::_15_command_line#one-against-many) has an example.
pub struct RecordReader<P>(Box<dyn ReadRecord<P>>);

impl<P: 'static> RecordReader<P> {
    /// The reader that calls `read` for each record, until [`Plugin::at_end`](super::Plugin::at_end).
    ///
    /// `read` may remember what it has learnt of a file, such as its header, since each file is read
    /// by a clone of the original.
    ///
    /// **Law:** `read` reads at least one word, and its result depends on no text past the line of the
    /// word after its record. A database is streamed, so the input holds only some lines of it. A call
    /// that comes near their end is made again with more lines, on a clone from before it.
    ///
    /// **Cost:** a clone of `read` for each record.
    pub fn new(
        read: impl FnMut(&mut Input) -> Result<Record<P>, InputError> + Clone + 'static,
    ) -> Self {
        Self(Box::new(read))
    }

    /// Reads the next record.
    ///
    /// # Errors
    /// Bad input.
    pub fn read(&mut self, input: &mut Input) -> Result<Record<P>, InputError> {
        (self.0)(input)
    }

    pub(super) fn map<Q: 'static>(
        mut self,
        convert: impl Fn(P) -> Q + Clone + 'static,
    ) -> RecordReader<Q> {
        RecordReader::new(move |input| {
            let Record { name, instance } = self.read(input)?;
            Ok(Record { name, instance: convert(instance) })
        })
    }
}

impl<P> Clone for RecordReader<P> {
    fn clone(&self) -> Self {
        Self((*self.0).duplicate())
    }
}

/// A closure that can be cloned inside its box.
trait ReadRecord<P>: FnMut(&mut Input) -> Result<Record<P>, InputError> {
    fn duplicate(&self) -> Box<dyn ReadRecord<P>>;
}

impl<P, F> ReadRecord<P> for F
where
    F: FnMut(&mut Input) -> Result<Record<P>, InputError> + Clone + 'static,
{
    fn duplicate(&self) -> Box<dyn ReadRecord<P>> {
        Box::new(self.clone())
    }
}
