//! A connection that never fails in timely's hands.
//!
//! Timely panics when a connection breaks, which would abort the program. A [`Link`] notes the loss instead, and
//! shows timely the end that it expects: whole messages, and then a header without a body.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

/// The time between two probes of an idle connection, and how many may go unanswered. A machine that vanishes
/// closes nothing, so only these reveal it.
const PROBE_INTERVAL: Duration = Duration::from_secs(2);
const PROBES: u32 = 3;
/// The bytes that one call asks of the system.
const READ_SIZE: usize = 1 << 16;

pub(super) struct Link {
    socket: TcpStream,
    /// The process on the other side, and where to note that it is lost.
    process: usize,
    lost: Arc<OnceLock<usize>>,
    /// The bytes that have come. Those in `whole` are the rest of a message that has all come.
    buffer: Vec<u8>,
    whole: std::ops::Range<usize>,
    has_ended: bool,
}

impl Link {
    pub fn new(socket: TcpStream, process: usize, lost: Arc<OnceLock<usize>>) -> io::Result<Self> {
        socket.set_read_timeout(None)?;
        let keepalive = TcpKeepalive::new().with_time(PROBE_INTERVAL).with_interval(PROBE_INTERVAL);
        SockRef::from(&socket).set_tcp_keepalive(&keepalive.with_retries(PROBES))?;
        // Data that is not acknowledged holds back the probes, so it gets the same time.
        #[cfg(target_os = "linux")]
        SockRef::from(&socket).set_tcp_user_timeout(Some((PROBES + 1) * PROBE_INTERVAL))?;
        Ok(Self { socket, process, lost, buffer: Vec::new(), whole: 0..0, has_ended: false })
    }

    /// Reads until the buffer begins with a whole message.
    fn await_message(&mut self) -> io::Result<MessageHeader> {
        loop {
            if let Some(header) = MessageHeader::try_read(&self.buffer) {
                return Ok(header);
            }
            let length = self.buffer.len();
            self.buffer.resize(length + READ_SIZE, 0);
            match self.socket.read(&mut self.buffer[length..]) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {
                    self.buffer.truncate(length)
                }
                Ok(read @ 1..) => self.buffer.truncate(length + read),
                Ok(0) | Err(_) => {
                    self.lost.get_or_init(|| self.process);
                    self.buffer.clear();
                    let end = MessageHeader {
                        channel: 0,
                        source: 0,
                        target_lower: 0,
                        target_upper: 0,
                        length: 0,
                        seqno: 0,
                    };
                    end.write_to(&mut self.buffer)?;
                }
            }
        }
    }
}

impl Read for Link {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.whole.is_empty() && !self.has_ended {
            self.buffer.drain(..self.whole.end);
            let header = self.await_message()?;
            self.whole = 0..header.required_bytes();
            self.has_ended = header.length == 0;
        }
        let read = (&self.buffer[self.whole.clone()]).read(into)?;
        self.whole.start += read;
        Ok(read)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.socket.write_all(bytes).is_err() {
            self.lost.get_or_init(|| self.process);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Self::new(self.socket.try_clone()?, self.process, self.lost.clone())
    }

    /// The handshake has left the socket blocking, which is all that timely asks for.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        // It fails only if the connection is gone already.
        drop(self.socket.shutdown(how));
        Ok(())
    }
}
