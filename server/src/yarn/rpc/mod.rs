//! Hadoop's RPC, as far as the admin protocol needs it: one call on one connection.

mod sasl;
mod wire;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use prost::Message;

use super::admin::Fault;
use crate::kerberos::Kerberos;
use crate::pipeline::Journal;
use sasl::Session;
use wire::{Answer, Connection, frame, read_answer};

/// Version 9, the default service class, no SASL.
const SIMPLE_GREETING: &[u8] = b"hrpc\x09\x00\x00";
const PROTOCOL: &str = "org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB";
const CONTEXT_CALL_ID: i32 = -3;
const WANTS_KERBEROS: &str = "SIMPLE authentication is not enabled";

#[derive(Message)]
struct ConnectionContext {
    /// Left out once Kerberos has said who we are.
    #[prost(message, optional, tag = 2)]
    user: Option<User>,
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
struct Groups {
    #[prost(string, repeated, tag = 1)]
    names: Vec<String>,
}

/// All that a call needs besides its method.
pub struct Caller<'a> {
    pub address: &'a str,
    /// Who we say we are, where that is taken on trust.
    pub user: &'a str,
    pub kerberos: &'a Arc<Kerberos>,
    pub limit: Duration,
    pub journal: &'a Journal,
}

impl Caller<'_> {
    /// With no name, our own.
    pub fn groups(&self, of_user: Option<&str>) -> Result<Vec<String>, Fault> {
        let request = |us: &str| User { name: of_user.unwrap_or(us).into() }.encode_length_delimited_to_vec();
        self.call("getGroupsForUser", &request).map(|groups: Groups| groups.names)
    }

    /// Calls a method that takes and gives nothing.
    pub fn order(&self, method: &str) -> Result<(), Fault> {
        self.call(method, &|_| ().encode_length_delimited_to_vec())
    }

    /// `request` is given our name, which with Kerberos is known only once we have signed in.
    fn call<T: Message + Default>(&self, method: &str, request: &dyn Fn(&str) -> Vec<u8>) -> Result<T, Fault> {
        let answer = match self.kerberos.is_required() {
            true => self.with_kerberos(method, request)?,
            false => match self.on_trust(method, request)? {
                Answer::TurnedDown(why) if why.contains(WANTS_KERBEROS) => self.with_kerberos(method, request)?,
                answer => answer,
            },
        };
        match answer {
            Answer::Given(reply) => Ok(reply),
            Answer::Thrown(message) => Err(Fault::Remote(message)),
            Answer::TurnedDown(why) => {
                Err(Fault::NotSent(format!("{} turned the connection down: {why}", self.address)))
            }
        }
    }

    fn on_trust<T: Message + Default>(
        &self,
        method: &str,
        request: &dyn Fn(&str) -> Vec<u8>,
    ) -> Result<Answer<T>, Fault> {
        let mut connection = self.connect()?;
        let [context, call] = frames(Some(self.user), method, request(self.user));
        let sent = connection.send(&[SIMPLE_GREETING, &context, &call].concat());
        sent.and_then(|()| read_answer(&mut connection)).map_err(|error| Fault::Lost(self.in_words(error)))
    }

    fn with_kerberos<T: Message + Default>(
        &self,
        method: &str,
        request: &dyn Fn(&str) -> Vec<u8>,
    ) -> Result<Answer<T>, Fault> {
        let session = Session::begin(self.connect()?, self.kerberos);
        let mut session = session.map_err(|error| Fault::NotSent(self.in_words(error)))?;
        let us = self.kerberos.short_name().unwrap_or_default();
        self.journal.say(format!("signed in by Kerberos as {us}, with protection {}", session.protection));
        let sent = frames(None, method, request(&us)).iter().try_for_each(|frame| session.send(frame));
        sent.and_then(|()| read_answer(&mut session)).map_err(|error| Fault::Lost(self.in_words(error)))
    }

    fn connect(&self) -> Result<Connection, Fault> {
        Connection::open(self.address, self.limit)
            .map_err(|error| Fault::NotSent(format!("no connection to {}: {error}", self.address)))
    }

    fn in_words(&self, error: io::Error) -> String {
        let Self { address, limit, .. } = self;
        match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => format!("{address} gave no answer within {limit:?}"),
            ErrorKind::UnexpectedEof => format!("{address} closed the connection without an answer"),
            _ => format!("{address}: {error}"),
        }
    }
}

/// The connection's context, and its one call.
fn frames(user: Option<&str>, method: &str, request: Vec<u8>) -> [Vec<u8>; 2] {
    let client_id: Vec<u8> = [0, 1].iter().flat_map(|half| RandomState::new().hash_one(half).to_be_bytes()).collect();
    let context = ConnectionContext { user: user.map(|name| User { name: name.into() }), protocol: PROTOCOL.into() };
    let method = Method { name: method.into(), protocol: PROTOCOL.into(), protocol_version: 1 };
    [
        frame(CONTEXT_CALL_ID, &client_id, &[context.encode_length_delimited_to_vec()]),
        frame(0, &client_id, &[method.encode_length_delimited_to_vec(), request]),
    ]
}
