//! Where a run keeps its partitions, and what it leaves there.

use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

#[cfg(feature = "cluster")]
use super::cluster::Cluster;
use super::folder::Folder;
use super::identity::fingerprint;
use crate::driver::lock;
use crate::error::{Error, Result};

#[derive(Clone, Default)]
pub(crate) struct Site<'p> {
    /// The sum of the fingerprints of the user's keys.
    pub key: u128,
    pub folder: Option<PathBuf>,
    #[cfg(feature = "cluster")]
    pub cluster: Option<Cluster>,
    /// How many instances of a batch come before this one. They take turns in one folder.
    pub earlier_instances: usize,
    /// Whether the run is only timed, so that it neither reads nor leaves a checkpoint.
    pub is_trial: bool,
    /// Is told the layer from which a run goes on.
    pub on_resume: Option<Arc<dyn Fn(usize) + Send + Sync + 'p>>,
    /// The names of the instances whose last checkpoint is still there. That holds the answer, and so it stays
    /// until the answer has been delivered.
    pub finished: Arc<Mutex<Vec<String>>>,
}

impl Site<'_> {
    pub fn add_key(&mut self, key: impl Hash) {
        self.key = self.key.wrapping_add(fingerprint(key));
    }

    /// Removes the checkpoints of the finished instances, unless a `failure` calls for the same run again.
    pub fn tidy(&self, failure: Option<&Error>) {
        if !failure.is_some_and(Error::is_transient) {
            for name in lock(&self.finished).drain(..) {
                // A checkpoint that stays is a right one, so this must not cost the user the answer.
                drop(
                    self.open(&name)
                        .and_then(|own| own.map(|own| own.remove_except(None)).transpose()),
                );
            }
        }
    }

    /// What the checkpoints of the instance are called.
    pub(super) fn name(&self) -> String {
        if self.is_trial {
            "trial".into()
        } else {
            format!("instance-{}", self.earlier_instances + 1)
        }
    }

    /// Locks the folder, if there is one, for the instance with this `name`.
    pub(super) fn open(&self, name: &str) -> Result<Option<Folder>> {
        self.folder.as_ref().map(|path| Folder::open(path, self.place().0, name)).transpose()
    }

    /// The number of this process, and how many there are.
    pub(super) fn place(&self) -> (usize, usize) {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            return (cluster.process, cluster.addresses.len());
        }
        (0, 1)
    }
}
