//! The flags that make a command one process of a cluster, and the files that they name.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, FromArgMatches};

use super::failure::{Failure, Outcome};
use super::input::visible;
use super::text::Text;
use crate::partition::Cluster;

/// The most bytes that either file may have.
const LARGEST_FILE: usize = 1 << 20;

// A doc comment would replace the command's own.
#[derive(Args)]
#[command(next_help_heading = "Several processes")]
pub struct HostFlags {
    /// Share the layers among processes; the file has a line HOST:PORT for each
    #[arg(long, value_name = "FILE", requires = "process")]
    hosts: Option<PathBuf>,
    /// Which of those processes this is, counted from 0
    #[arg(long, value_name = "I", requires = "hosts")]
    process: Option<usize>,
    /// A secret that all processes hold; without one, only loopback addresses are allowed
    #[arg(long, value_name = "FILE", requires = "hosts")]
    secret_file: Option<PathBuf>,
}

/// The cluster that the `arguments` describe, if their command has the flags and they are given.
pub fn cluster(arguments: &ArgMatches) -> Outcome<Option<Cluster>> {
    let is_given = arguments.try_contains_id("hosts").unwrap_or(false);
    let flags = is_given.then(|| HostFlags::from_arg_matches(arguments).ok()).flatten();
    let Some(HostFlags { hosts: Some(hosts), process: Some(process), secret_file }) = flags else {
        return Ok(None);
    };
    let cluster = Cluster::new(addresses(&hosts)?, process);
    let Some(path) = secret_file else { return Ok(Some(cluster)) };
    Ok(Some(cluster.secret(secret(&path)?)))
}

/// The address on each line of a file. Blank lines and comments after `#` do not count.
fn addresses(path: &Path) -> Outcome<Vec<SocketAddr>> {
    let Text { name, lines, .. } = Text::load(path, LARGEST_FILE)?;
    let mut addresses = Vec::new();
    for (line, number) in lines.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let host = line.split('#').next().unwrap_or_default().trim();
        if host.is_empty() {
            continue;
        }
        let bad = |cause: &dyn std::fmt::Display| {
            let host = visible(host);
            Failure::bad(format!(
                "{name}, line {number}: expected HOST:PORT, found `{host}`: {cause}"
            ))
        };
        // The least address is the same in each process, whatever order the resolver gives.
        let address = host.to_socket_addrs().map_err(|cause| bad(&cause))?.min();
        addresses.push(address.ok_or_else(|| bad(&"the host has no address"))?);
    }
    Ok(addresses)
}

/// The text of a file, without the blanks around it.
fn secret(path: &Path) -> Outcome<String> {
    let Text { name, lines, .. } = Text::load(path, LARGEST_FILE)?;
    // Bytes that are not text would be replaced, and so make the secret weaker than it seems.
    if lines.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Failure::bad(format!(
            "{name} is not text; write the secret in hexadecimal or base64"
        )));
    }
    Ok(lines.trim().into())
}
