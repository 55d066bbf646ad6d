//! Messages on standard input and output. One that makes no sense is answered with an error, and
//! the next is read.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value as Json, json};

use crate::base::limits;

/// If the editor has gone, the end of standard input will say so.
pub(super) fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

/// `None` at the end of the input.
pub(super) fn receive(input: &mut impl BufRead) -> Option<Message> {
    loop {
        let body = body(input)?;
        let (code, id) = match serde_json::from_slice::<Json>(&body) {
            // Taken as a notification, a request whose id is of another kind would never be
            // answered.
            Ok(json) => match serde_json::from_value::<Message>(json.clone()) {
                Ok(Message::Notification(_)) if !json["id"].is_null() => {
                    (ErrorCode::InvalidRequest, json["id"].clone())
                }
                Ok(message) => return Some(message),
                Err(_) => (ErrorCode::InvalidRequest, json["id"].clone()),
            },
            Err(_) => (ErrorCode::ParseError, Json::Null),
        };
        let error =
            json!({ "code": code as i32, "message": "this is not a message of the protocol" });
        let error = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
        let mut output = io::stdout().lock();
        _ = write!(output, "Content-Length: {}\r\n\r\n{error}", error.len())
            .and_then(|()| output.flush());
    }
}

/// Whatever stands before a `Content-Length` is passed over, so a wrong length costs only the
/// messages that it covers.
fn body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    let most = limits::SOURCE_SIZE.most as u64;
    loop {
        let mut line = Vec::new();
        input
            .take(most)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number
                .trim()
                .parse::<u64>()
                .ok()
                .filter(|&length| length <= most);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            return input.take(length).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}
