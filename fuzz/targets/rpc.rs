//! Any bytes as a ResourceManager's answer: one frame is taken and no more, and what was sent is what is read.

#![no_main]

// The server is a binary, so its reader comes in by its path. The connection is not used.
#[allow(dead_code)]
#[path = "../../server/src/yarn/rpc/wire.rs"]
mod wire;

use libfuzzer_sys::fuzz_target;
use prost::Message;
use wire::{Answer, read_answer};

/// Has a field of each kind that the admin protocol and SASL send.
#[derive(Clone, PartialEq, Message)]
struct Reply {
    #[prost(string, repeated, tag = 1)]
    names: Vec<String>,
    #[prost(int32, required, tag = 2)]
    state: i32,
    #[prost(bytes, optional, tag = 3)]
    token: Option<Vec<u8>>,
    #[prost(message, repeated, tag = 4)]
    offers: Vec<Reply>,
}

/// A header whose status is success, after its length.
const SUCCESS: [u8; 3] = [2, 0x10, 0];

fuzz_target!(|bytes: &[u8]| {
    takes_one_frame(bytes);
    takes_one_frame(&framed(bytes));
});

fn framed(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_be_bytes(), body].concat()
}

fn takes_one_frame(bytes: &[u8]) {
    let mut rest = bytes;
    let Ok(answer) = read_answer::<Reply>(&mut rest) else { return };
    let frame = &bytes[..bytes.len() - rest.len()];
    assert_eq!(framed(&frame[4..]), frame, "a frame is as long as it says");
    assert!(read_answer::<Reply>(&mut &frame[..frame.len() - 1]).is_err(), "a frame that is cut short is no answer");
    match answer {
        Answer::Given(reply) => {
            let again = framed(&[&SUCCESS[..], &reply.encode_length_delimited_to_vec()].concat());
            assert!(matches!(read_answer::<Reply>(&mut &again[..]), Ok(Answer::Given(same)) if same == reply));
        }
        Answer::Thrown(message) | Answer::TurnedDown(message) => {
            assert!(!message.contains('\n'), "a fault is one line")
        }
    }
}
