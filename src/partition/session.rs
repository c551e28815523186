//! One process's part in a run: its folder, its peers, and the checkpoint from which they all go on.

use std::hash::{BuildHasher, Hash, RandomState};

use std::sync::{Arc, OnceLock};

use serde::{Serialize, de::DeserializeOwned};

#[cfg(feature = "cluster")]
use super::cluster::{Cluster, Dataflow};
use super::folder::{Folder, Header, refusal};
use super::identity::{Identity, fingerprint};
#[cfg(feature = "cluster")]
use super::records::{decode, encode};
use super::site::Site;
use crate::driver::{Context, lock};
use crate::error::{Error, Result};

/// Tells any thread when the run must stop.
pub(super) struct Alarm<'a> {
    pub context: &'a Context<'a>,
    /// The first process whose connection broke.
    pub lost: Arc<OnceLock<usize>>,
}

impl Alarm<'_> {
    pub fn tick(&self) -> Result<()> {
        self.context.tick().and_then(|()| self.check_peers())
    }

    /// The half of `tick` that does not read the clock.
    #[inline]
    pub fn check_peers(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |&process| Err(Error::ProcessLost { process }))
    }
}

/// The other processes of a run, of which there may be none.
pub(super) struct Peers<'a> {
    pub process: usize,
    pub processes: usize,
    #[cfg(feature = "cluster")]
    dataflow: Option<Dataflow>,
    pub alarm: &'a Alarm<'a>,
    /// The bytes that this process has sent to the others.
    pub sent: u64,
}

impl Peers<'_> {
    /// Sends one of the `messages` to each process, and returns what each has sent to this one. All must call
    /// it in step.
    pub fn exchange<T: Serialize + DeserializeOwned>(
        &mut self,
        messages: Vec<T>,
    ) -> Result<Vec<T>> {
        #[cfg(feature = "cluster")]
        if let Some(dataflow) = &mut self.dataflow {
            let encoded = Vec::from_iter(messages.into_iter().map(|message| {
                let mut bytes = Vec::new();
                encode(&message, &mut bytes);
                bytes
            }));
            let bytes = encoded.iter().map(Vec::len).sum::<usize>();
            self.sent += (bytes - encoded[self.process].len()) as u64;
            let received = dataflow.exchange(encoded, self.alarm)?;
            return received.into_iter().map(|bytes| decode(&mut &bytes[..])).collect();
        }
        Ok(messages)
    }

    /// What each process says.
    pub fn gather<T: Serialize + DeserializeOwned + Clone>(&mut self, own: T) -> Result<Vec<T>> {
        self.exchange(vec![own; self.processes])
    }

    /// The least of what the processes say.
    pub fn least<T: Serialize + DeserializeOwned + Copy + Ord>(&mut self, own: T) -> Result<T> {
        Ok(self.gather(own)?.into_iter().fold(own, T::min))
    }

    /// Takes leave of the others. Without this, they take this process for lost.
    pub fn close(self) {
        #[cfg(feature = "cluster")]
        if let Some(dataflow) = self.dataflow {
            dataflow.close(self.alarm);
        }
    }
}

pub(super) struct Session<'a> {
    pub folder: Option<Folder>,
    pub peers: Peers<'a>,
    /// What the checkpoints of this session have in common.
    pub identity: Identity,
    pub stamp: u64,
    /// The checkpoint from which the run goes on.
    pub resumed: Option<Header>,
}

impl<'a> Session<'a> {
    /// Locks the folder, and meets the other processes. `outline` is what the engine can see of the instance.
    pub fn open(
        site: &Site,
        outline: impl Hash,
        question: String,
        alarm: &'a Alarm,
    ) -> Result<Self> {
        let (process, processes) = site.place();
        let identity = Identity { instance: fingerprint((site.key, outline)), question, processes };
        #[cfg(feature = "cluster")]
        site.cluster.as_ref().map(Cluster::validate).transpose()?;
        let folder = site.open(&site.name())?;
        // A query may ask a second question, to explain the answer to its first.
        let is_stale = lock(&site.finished).pop_if(|name| *name == site.name()).is_some();
        let headers =
            folder.as_ref().map_or(Ok(Vec::new()), |folder| match site.is_trial || is_stale {
                true => folder.remove_except(None).map(|()| Vec::new()),
                false => folder.headers(&identity, process),
            });
        // A process whose checkpoints are refused still meets the others, so that they end with it.
        #[cfg(feature = "cluster")]
        let dataflow = site.cluster.as_ref().map(|cluster| {
            let is_brief = headers.is_err() || site.earlier_instances > 0;
            cluster.join(&identity, is_brief, alarm)
        });
        let headers = headers?;
        let mut peers = Peers {
            process,
            processes,
            #[cfg(feature = "cluster")]
            dataflow: dataflow.transpose()?,
            alarm,
            sent: 0,
        };
        if peers.gather(folder.is_some())?.contains(&folder.is_none()) {
            return Err(refusal("either every process has a work folder, or none".into()));
        }
        let resumed = latest_in_common(peers.gather(headers)?)?;
        if let Some(folder) = &folder {
            folder.remove_except(resumed.as_ref().map(|header| header.layer))?;
        }
        // No process passes this exchange while another still has a checkpoint that is of no use.
        let stamp = peers.gather(RandomState::new().hash_one(()))?[0];
        if let (Some(header), Some(tell)) = (&resumed, &site.on_resume) {
            tell(header.layer);
        }
        Ok(Self { folder, peers, identity, stamp, resumed })
    }
}

/// The checkpoint from which to go on, given the `headers` that each process has.
///
/// A process removes a checkpoint only once all have the next one. So they have one in common, unless the run
/// was stopped before they all had the first, or while they removed the last.
fn latest_in_common(headers: Vec<Vec<Header>>) -> Result<Option<Header>> {
    let is_common = |header: &Header| {
        let is_twin = |other: &Header| (other.layer, other.stamp) == (header.layer, header.stamp);
        headers.iter().all(|own| own.iter().any(is_twin))
    };
    let usable = headers.iter().flatten().filter(|header| header.is_last || is_common(header));
    match usable.max_by_key(|header| (header.is_last, header.layer)) {
        None if headers.iter().flatten().any(|header| header.layer > 0) => Err(refusal(
            "the processes have no checkpoint in common; give each the work folder that it had, or \
             delete their checkpoints to start over"
                .into(),
        )),
        latest => Ok(latest.cloned()),
    }
}
