//! Connects each two processes, and has them prove that they hold the same secret and the same instance.
//!
//! A process calls those with lower numbers, and answers those with higher ones. Both sides send a greeting with
//! a fresh nonce. Then the caller sends two HMACs of the greetings under the secret, the second of which also
//! covers the run's identity. Only if the first is right does the other side send its own two.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Cluster, refusal};
use crate::error::Result;
use crate::partition::identity::Identity;
use crate::partition::records::encode;
use crate::partition::session::Alarm;

/// Its last character is the version of the protocol.
const MAGIC: &[u8; 15] = b"dp-engine mesh1";
/// The magic, the number of the process, and its nonce.
type Greeting = [u8; MAGIC.len() + 1 + 32];

/// How long a process waits for the others to start, and for those that should be running already.
const PATIENCE: Duration = Duration::from_secs(60);
const BRIEF_PATIENCE: Duration = Duration::from_secs(5);
/// The time between two looks for them.
const PAUSE: Duration = Duration::from_millis(5);
/// How long a caller may be silent. It may be a stranger, who holds up the others.
const SILENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Caller,
    Answerer,
}

/// Why a connection was not accepted.
enum Fault {
    /// The other side does not speak this protocol, or went away before it said who it is.
    Stranger,
    /// The process with this number does not belong to the run, for this reason.
    Refused(usize, String),
}

/// A connection to each process but this one. After a refusal it still meets the others briefly, so that they
/// end with it.
pub(super) fn connect_all(
    cluster: &Cluster,
    identity: &Identity,
    is_brief: bool,
    alarm: &Alarm,
) -> Result<Vec<Option<TcpStream>>> {
    let Cluster { addresses, process: own, .. } = cluster;
    let mut sockets = Vec::from_iter(addresses.iter().map(|_| None));
    let listen = || {
        let listener = TcpListener::bind(addresses[*own])?;
        listener.set_nonblocking(true).map(|()| listener)
    };
    // Nobody calls the last process.
    let listener = (own + 1 < addresses.len()).then(listen).transpose();
    let listener = listener
        .map_err(|cause| refusal(format!("cannot listen on {}: {cause}", addresses[*own])))?;
    let mut deadline = Instant::now() + if is_brief { BRIEF_PATIENCE } else { PATIENCE };
    let mut awaited = BTreeSet::from_iter((0..addresses.len()).filter(|other| other != own));
    let mut reason = None;
    while let Some(&missing) = awaited.first() {
        let (role, socket) = match &listener {
            Some(listener) if missing > *own => {
                (Role::Answerer, listener.accept().map(|(socket, _)| socket))
            }
            _ => (Role::Caller, TcpStream::connect_timeout(&addresses[missing], SILENCE)),
        };
        let met = socket.or(Err(Fault::Stranger)).and_then(|mut socket| {
            Ok((shake_hands(&mut socket, role, cluster, identity)?, socket))
        });
        let is_expected =
            |other| if role == Role::Caller { other == missing } else { awaited.contains(&other) };
        let met = met.and_then(|(other, socket)| match is_expected(other) {
            true => Ok((other, socket)),
            false => Err(Fault::Refused(
                other,
                "is not expected; give each process its own number and the same addresses".into(),
            )),
        });
        match met {
            Ok((other, socket)) => {
                awaited.remove(&other);
                sockets[other] = Some(socket);
            }
            Err(Fault::Refused(other, why)) => {
                awaited.remove(if role == Role::Caller { &missing } else { &other });
                reason.get_or_insert(format!("process {other} {why}"));
                deadline = deadline.min(Instant::now() + BRIEF_PATIENCE);
            }
            Err(Fault::Stranger) if Instant::now() > deadline => {
                reason.get_or_insert(format!(
                    "process {missing} at {} did not join in time",
                    addresses[missing]
                ));
                break;
            }
            Err(Fault::Stranger) => std::thread::sleep(PAUSE),
        }
        alarm.tick()?;
    }
    reason.map_or(Ok(sockets), |reason| Err(refusal(reason)))
}

/// The number of the process on the other side of `socket`, once each has proved itself.
fn shake_hands(
    socket: &mut TcpStream,
    role: Role,
    cluster: &Cluster,
    identity: &Identity,
) -> Result<usize, Fault> {
    let mut own: Greeting = [cluster.process as u8; _];
    own[..MAGIC.len()].copy_from_slice(MAGIC);
    getrandom::fill(&mut own[MAGIC.len() + 1..]).map_err(|cause| {
        Fault::Refused(cluster.process, format!("cannot draw a nonce: {cause}"))
    })?;
    let mut theirs: Greeting = [0; _];
    let mut greet = || {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        // The other side may be busy with strangers before it answers.
        socket.set_read_timeout(Some(if role == Role::Caller { 5 * SILENCE } else { SILENCE }))?;
        socket.write_all(&own)?;
        socket.read_exact(&mut theirs)
    };
    // A call to a closed port of this machine can meet itself.
    if greet().is_err() || !theirs.starts_with(MAGIC) || theirs == own {
        return Err(Fault::Stranger);
    }
    let other = theirs[MAGIC.len()].into();
    let refuse = |what: &str| Fault::Refused(other, what.into());

    let mut run = Vec::new();
    encode(identity, &mut run);
    let proofs = |by: Role, prover: &Greeting, verifier: &Greeting| {
        let secret = cluster.secret.as_deref().unwrap_or_default();
        let mac = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
        let of_secret = mac.chain_update([by as u8]).chain_update(prover).chain_update(verifier);
        [of_secret.clone(), of_secret.chain_update(&run)]
    };
    let prove = |socket: &mut TcpStream| {
        socket
            .write_all(&proofs(role, &own, &theirs).map(|mac| mac.finalize().into_bytes()).concat())
    };
    let mut tags = [[0; 32]; 2];
    let sent = if role == Role::Caller { prove(socket) } else { Ok(()) };
    match (sent.and_then(|()| socket.read_exact(tags.as_flattened_mut())), role) {
        (Ok(()), _) => {}
        (Err(cause), Role::Caller) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            return Err(refuse("did not accept the secret of this one, or has just ended"));
        }
        (Err(_), _) => return Err(Fault::Stranger),
    }
    let their_role = if role == Role::Caller { Role::Answerer } else { Role::Caller };
    let [of_secret, of_run] = proofs(their_role, &theirs, &own);
    of_secret.verify_slice(&tags[0]).map_err(|_| refuse("holds another secret"))?;
    if role == Role::Answerer {
        prove(socket).or(Err(Fault::Stranger))?;
    }
    of_run.verify_slice(&tags[1]).map_err(|_| {
        refuse("has another instance, question or number of processes than this one")
    })?;
    Ok(other)
}
