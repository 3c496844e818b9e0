//! Hadoop's RPC with simple authentication, as far as the admin protocol needs it: one call on one connection.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use prost::Message;
use queuewright_core::workbench::remote_message;

use super::admin::Fault;

/// Version 9, the default service class, no SASL.
const GREETING: &[u8] = b"hrpc\x09\x00\x00";
const PROTOCOL: &str = "org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB";
const CONTEXT_CALL_ID: i32 = -3;
const MAX_REPLY_BYTES: usize = 16 << 20;
const CONNECT_LIMIT: Duration = Duration::from_secs(10);

#[derive(Message)]
struct CallHeader {
    /// 2 is protocol buffers.
    #[prost(int32, required, tag = 1)]
    kind: i32,
    #[prost(int32, required, tag = 2)]
    operation: i32,
    #[prost(sint32, required, tag = 3)]
    call_id: i32,
    #[prost(bytes, required, tag = 4)]
    client_id: Vec<u8>,
    #[prost(sint32, required, tag = 5)]
    retry_count: i32,
}

#[derive(Message)]
struct ConnectionContext {
    #[prost(message, required, tag = 2)]
    user: User,
    #[prost(string, required, tag = 3)]
    protocol: String,
}

#[derive(Message)]
struct User {
    #[prost(string, required, tag = 1)]
    name: String,
}

#[derive(Message)]
struct Method {
    #[prost(string, required, tag = 1)]
    name: String,
    #[prost(string, required, tag = 2)]
    protocol: String,
    #[prost(uint64, required, tag = 3)]
    protocol_version: u64,
}

#[derive(Message)]
struct ReplyHeader {
    /// 0 is success, 1 an exception of the call, 2 a refusal of the connection.
    #[prost(int32, optional, tag = 2)]
    status: Option<i32>,
    #[prost(string, tag = 4)]
    class: String,
    #[prost(string, tag = 5)]
    trace: String,
}

#[derive(Message)]
struct Groups {
    #[prost(string, repeated, tag = 1)]
    names: Vec<String>,
}

pub fn groups(address: &str, user: &str, of_user: &str, limit: Duration) -> Result<Vec<String>, Fault> {
    let groups: Groups = call(address, user, "getGroupsForUser", &User { name: of_user.into() }, limit)?;
    Ok(groups.names)
}

/// Calls a method that takes and gives nothing.
pub fn order(address: &str, user: &str, method: &str, limit: Duration) -> Result<(), Fault> {
    call(address, user, method, &(), limit)
}

fn call<T: Message + Default>(
    address: &str,
    user: &str,
    method: &str,
    request: &impl Message,
    limit: Duration,
) -> Result<T, Fault> {
    let deadline = Instant::now() + limit;
    let stream = connect(address, limit.min(CONNECT_LIMIT))
        .map_err(|error| Fault::NotSent(format!("no connection to {address}: {error}")))?;
    let reply = exchange(Timed { stream, deadline }, &encode_call(user, method, request)).map_err(|error| {
        Fault::Lost(match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => format!("{address} gave no answer within {limit:?}"),
            ErrorKind::UnexpectedEof => format!("{address} closed the connection without an answer"),
            _ => format!("{address}: {error}"),
        })
    })?;
    let garbled = || Fault::Lost(format!("the answer of {address} is not Hadoop RPC"));
    let mut rest = &reply[..];
    let header = ReplyHeader::decode_length_delimited(&mut rest).map_err(|_| garbled())?;
    let message = remote_message(if header.trace.is_empty() { &header.class } else { &header.trace });
    match header.status.ok_or_else(garbled)? {
        0 => T::decode_length_delimited(rest).map_err(|_| garbled()),
        1 => Err(Fault::Remote(message)),
        _ => Err(Fault::NotSent(format!("{address} turned the connection down: {message}"))),
    }
}

fn connect(address: &str, limit: Duration) -> io::Result<TcpStream> {
    let mut last = Err(ErrorKind::AddrNotAvailable.into());
    for socket in address.to_socket_addrs()? {
        last = last.or_else(|_| TcpStream::connect_timeout(&socket, limit));
    }
    last
}

fn encode_call(user: &str, method: &str, request: &impl Message) -> Vec<u8> {
    let client_id: Vec<u8> = [0, 1].iter().flat_map(|half| RandomState::new().hash_one(half).to_be_bytes()).collect();
    let header = |call_id, retry_count| {
        CallHeader { kind: 2, operation: 0, call_id, client_id: client_id.clone(), retry_count }
            .encode_length_delimited_to_vec()
    };
    let frame = |messages: &[Vec<u8>]| {
        let body = messages.concat();
        [&(body.len() as u32).to_be_bytes()[..], &body].concat()
    };
    let context = ConnectionContext { user: User { name: user.into() }, protocol: PROTOCOL.into() };
    let method = Method { name: method.into(), protocol: PROTOCOL.into(), protocol_version: 1 };
    [
        GREETING,
        &frame(&[header(CONTEXT_CALL_ID, -1), context.encode_length_delimited_to_vec()]),
        &frame(&[header(0, 0), method.encode_length_delimited_to_vec(), request.encode_length_delimited_to_vec()]),
    ]
    .concat()
}

fn exchange(mut connection: Timed, call: &[u8]) -> io::Result<Vec<u8>> {
    connection.stream.set_write_timeout(Some(connection.time_left()?))?;
    connection.stream.write_all(call)?;
    let mut length = [0; 4];
    connection.read_exact(&mut length)?;
    let length = u32::from_be_bytes(length) as usize;
    if length > MAX_REPLY_BYTES {
        return Err(io::Error::other("this is not a ResourceManager's admin port"));
    }
    let mut reply = vec![0; length];
    connection.read_exact(&mut reply)?;
    Ok(reply)
}

/// A connection whose limit is on the whole call, however slowly the bytes come.
struct Timed {
    stream: TcpStream,
    deadline: Instant,
}

impl Timed {
    fn time_left(&self) -> io::Result<Duration> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(left) }
    }
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.set_read_timeout(Some(self.time_left()?))?;
        self.stream.read(buffer)
    }
}
