use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use anyhow::Result;

use super::serve::ListenFlag;
use super::{Answer, tell};
use crate::yarn::http_client;

const LIMIT: Duration = Duration::from_secs(5);

/// Ask whether a server is up, for a container's health check
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    address: ListenFlag,
}

pub fn run(args: Args) -> Result<Answer> {
    let mut address = args.address.listen;
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    let url = format!("http://{address}/healthz");
    tell(match http_client().get(&url).config().timeout_global(Some(LIMIT)).build().call() {
        Ok(reply) if reply.status() == 200 => return Ok(Answer::Yes),
        Ok(reply) => format!("{url} answers {}.", reply.status()),
        Err(error) => format!("{url} does not answer: {error}."),
    });
    Ok(Answer::No)
}
