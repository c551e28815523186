//! The processes of a run, and how they reach each other.
//!
//! [`handshake`] opens a connection between each two and has them prove who they are. Timely dataflow then takes
//! the connections over in [`dataflow`], through a [`link`] that turns a broken one into an error.

mod dataflow;
mod handshake;
mod link;

use std::net::SocketAddr;

pub(super) use dataflow::Dataflow;

use super::identity::Identity;
use super::piles::PARTITIONS;
use super::session::Alarm;
use crate::error::{Error, Result};

/// The processes that share a run, and which of them this one is: see [`Run::cluster`](crate::Run::cluster).
///
/// A process listens only on its own address, and only until the others have connected. They prove to each
/// other that they hold the same secret and the same instance before any state is sent. **The traffic is not
/// encrypted**, and after that proof it is not authenticated, so the network must be one that you trust.
#[derive(Clone)]
pub struct Cluster {
    pub(super) addresses: Vec<SocketAddr>,
    pub(super) process: usize,
    secret: Option<Vec<u8>>,
}

impl Cluster {
    /// The process with the number `process`, counted from 0, among those at `addresses`.
    ///
    /// # Errors
    /// Queries fail with [`Error::Cluster`] unless there are 1 to 256 distinct addresses, each of one machine
    /// and with a port. Without a [`secret`](Self::secret), all must be loopback addresses.
    pub fn new(addresses: impl IntoIterator<Item = SocketAddr>, process: usize) -> Self {
        Self { addresses: addresses.into_iter().collect(), process, secret: None }
    }

    /// What each process must prove that it knows. Make it long and random, since whoever sees a proof can test
    /// guesses against it. An empty one is refused.
    #[must_use]
    pub fn secret(self, secret: impl Into<Vec<u8>>) -> Self {
        Self { secret: Some(secret.into()), ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Self { addresses, process, secret } = self;
        let count = addresses.len();
        if !(1..=PARTITIONS).contains(&count) {
            return Err(refusal(format!("a cluster has 1 to {PARTITIONS} processes, not {count}")));
        } else if *process >= count {
            let last = count - 1;
            return Err(refusal(format!("there is no process {process}; they are 0 to {last}")));
        } else if secret.as_ref().is_some_and(Vec::is_empty) {
            return Err(refusal("the secret is empty".into()));
        }
        for (process, address) in addresses.iter().enumerate() {
            let ip = address.ip().to_canonical();
            let fault = if ip.is_unspecified() || ip.is_multicast() || address.port() == 0 {
                "does not name one machine and a port"
            } else if addresses[..process].contains(address) {
                "is also that of an earlier one"
            } else if secret.is_none() && !ip.is_loopback() {
                "is not a loopback address, so the cluster needs a secret"
            } else {
                continue;
            };
            return Err(refusal(format!("the address {address} of process {process} {fault}")));
        }
        Ok(())
    }

    /// Connects to the other processes, which must have the same `identity`. If it `is_brief`, it waits only seconds for them.
    pub(super) fn join(
        &self,
        identity: &Identity,
        is_brief: bool,
        alarm: &Alarm,
    ) -> Result<Dataflow> {
        let sockets = handshake::connect_all(self, identity, is_brief, alarm)?;
        Dataflow::over(sockets, self.process, alarm)
            .map_err(|cause| refusal(format!("cannot start the dataflow: {cause}")))
    }
}

fn refusal(reason: String) -> Error {
    Error::Cluster { reason }
}
