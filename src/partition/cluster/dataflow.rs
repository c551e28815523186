//! One timely dataflow, in which each process sends a message to each other in every round.

use std::cell::RefCell;
use std::io;
use std::net::{Shutdown, TcpStream};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::{
    CommsGuard, initialize_networking_from_sockets,
};
use timely::communication::{Allocator, Hooks};

use timely::dataflow::operators::{Exchange, Input, Inspect, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::worker::{Config, Worker};

use super::link::Link;
use crate::error::Result;
use crate::partition::session::Alarm;

/// The longest that a waiting process sleeps before it looks at its limits and its peers.
const NAP: Duration = Duration::from_millis(20);

#[derive(Clone, Serialize, Deserialize)]
struct Letter {
    round: u64,
    from: usize,
    to: usize,
    body: ByteBuf,
}

/// Its fields are dropped in order: the connections are cut, the worker ends, and then so do timely's threads.
pub(in crate::partition) struct Dataflow {
    connections: Connections,
    input: InputHandleVec<u64, Letter>,
    probe: ProbeHandle<u64>,
    /// The letters that have come, some of which may be for the next round.
    inbox: Rc<RefCell<Vec<Letter>>>,
    worker: Worker,
    _threads: Threads,
}

impl Dataflow {
    /// Starts the dataflow of `process`, which has one of the `sockets` to each other.
    pub(super) fn over(
        sockets: Vec<Option<TcpStream>>,
        process: usize,
        alarm: &Alarm,
    ) -> io::Result<Self> {
        let connections =
            sockets.iter().flatten().map(TcpStream::try_clone).collect::<Result<_, _>>()?;
        let link = |(other, socket): (usize, Option<TcpStream>)| {
            socket.map(|socket| Link::new(socket, other, alarm.lost.clone())).transpose()
        };
        let links = sockets.into_iter().enumerate().map(link).collect::<Result<_, _>>()?;
        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, guard) =
            initialize_networking_from_sockets(local, links, process, 1, hooks)?;
        let allocator = Allocator::Tcp(builders.pop().expect("a process has one worker").build());
        let mut worker = Worker::new(Config::default(), allocator, None);
        let mut input = InputHandleVec::new();
        let probe = ProbeHandle::new();
        let inbox = Rc::<RefCell<Vec<Letter>>>::default();
        let delivered = inbox.clone();
        worker.dataflow(|scope| {
            scope
                .input_from(&mut input)
                .exchange(|letter: &Letter| letter.to as u64)
                .inspect(move |letter| delivered.borrow_mut().push(letter.clone()))
                .probe_with(&probe);
        });
        Ok(Self {
            connections: Connections { sockets: connections, lost: alarm.lost.clone() },
            input,
            probe,
            inbox,
            worker,
            _threads: Threads(Some(guard)),
        })
    }

    /// Sends one of the `bodies` to each process, and returns the one that each has sent here.
    pub fn exchange(&mut self, bodies: Vec<Vec<u8>>, alarm: &Alarm) -> Result<Vec<Vec<u8>>> {
        let round = *self.input.time();
        let from = self.worker.index();
        for (to, body) in bodies.into_iter().enumerate() {
            self.input.send(Letter { round, from, to, body: body.into() });
        }
        self.input.advance_to(round + 1);
        while self.probe.less_equal(&round) {
            alarm.tick()?;
            self.worker.step_or_park(Some(NAP));
        }
        let mut inbox = self.inbox.borrow_mut();
        let mut letters = Vec::from_iter(inbox.extract_if(.., |letter| letter.round == round));
        letters.sort_by_key(|letter| letter.from);
        Ok(letters.into_iter().map(|letter| letter.body.into_vec()).collect())
    }

    /// Ends the dataflow in step with the others. The answer is known by now, so a failure no longer matters.
    pub fn close(mut self, alarm: &Alarm) {
        self.input = InputHandleVec::new();
        while self.worker.has_dataflows() && alarm.tick().is_ok() {
            self.worker.step_or_park(Some(NAP));
        }
        if !self.worker.has_dataflows() {
            self.connections.sockets.clear();
        }
    }
}

/// Connections that are cut when this is dropped, so that the others learn of a failure at once.
struct Connections {
    sockets: Vec<TcpStream>,
    lost: Arc<OnceLock<usize>>,
}

impl Drop for Connections {
    fn drop(&mut self) {
        if self.lost.get().is_some() {
            // The others get time to notice the same loss, or they might blame this process.
            std::thread::sleep(10 * NAP);
        }
        self.sockets.iter().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }
}

/// Timely's threads, which are joined when this is dropped.
struct Threads(Option<CommsGuard>);

impl Drop for Threads {
    fn drop(&mut self) {
        // A plugin's panic spreads to those threads, and joining them would then abort the program.
        if std::thread::panicking() {
            std::mem::forget(self.0.take());
        }
    }
}
