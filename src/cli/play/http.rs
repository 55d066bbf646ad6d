//! As much of HTTP as one page needs: one bounded request on each connection.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::base::limits;

const MOST_HEAD: usize = 16 << 10;
/// For the whole of a request to arrive.
const PATIENCE: Duration = Duration::from_secs(10);

/// Nothing but the page's own files may run or load, and its address, which holds the secret, is
/// told to nobody.
const POLICY: &str = "Content-Security-Policy: default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'\r\n\
    Referrer-Policy: same-origin\r\nX-Content-Type-Options: nosniff\r\nCross-Origin-Resource-Policy: same-origin\r\n\
    Cache-Control: no-store\r\nConnection: close\r\n";

pub(super) struct Head {
    pub method: String,
    pub path: String,
    /// With their names in lower case.
    headers: Vec<(String, String)>,
    /// What has been read of the body.
    rest: Vec<u8>,
    deadline: Instant,
}

pub(super) struct Response {
    pub status: &'static str,
    pub kind: &'static str,
    pub body: String,
}

impl Response {
    pub fn refusal(status: &'static str, why: &str) -> Self {
        Self {
            status,
            kind: "text/plain",
            body: why.into(),
        }
    }

    pub fn send(&self, stream: &mut TcpStream, has_body: bool) -> io::Result<()> {
        let Self { status, kind, body } = self;
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n{POLICY}\r\n",
            body.len()
        );
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.write_all((head + if has_body { body } else { "" }).as_bytes())
    }
}

fn read_more(
    stream: &mut TcpStream,
    bytes: &mut Vec<u8>,
    deadline: Instant,
) -> Result<(), Response> {
    let mut chunk = [0; 1 << 14];
    let read = stream
        .set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))
        .and_then(|()| stream.read(&mut chunk));
    let length = read
        .ok()
        .filter(|&length| length > 0)
        .ok_or_else(|| Response::refusal("408 Request Timeout", "the request broke off"))?;
    bytes.extend(&chunk[..length]);
    Ok(())
}

impl Head {
    pub fn read(stream: &mut TcpStream) -> Result<Self, Response> {
        let mut bytes = Vec::new();
        let deadline = Instant::now() + PATIENCE;
        while bytes.len() <= MOST_HEAD {
            read_more(stream, &mut bytes, deadline)?;
            let mut headers = [httparse::EMPTY_HEADER; 64];
            let mut request = httparse::Request::new(&mut headers);
            let parsed = request
                .parse(&bytes)
                .map_err(|error| Response::refusal("400 Bad Request", &error.to_string()))?;
            if let httparse::Status::Complete(length) = parsed {
                let header = |header: &httparse::Header| {
                    (
                        header.name.to_ascii_lowercase(),
                        String::from_utf8_lossy(header.value).into(),
                    )
                };
                let [method, path] =
                    [request.method, request.path].map(|part| part.unwrap_or("").to_owned());
                return Ok(Self {
                    method,
                    path,
                    headers: request.headers.iter().map(header).collect(),
                    rest: bytes[length..].into(),
                    deadline,
                });
            }
        }
        Err(Response::refusal(
            "431 Request Header Fields Too Large",
            "the request is too large",
        ))
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers
            .iter()
            .filter(move |header| header.0 == name)
            .map(|header| header.1.as_str())
    }

    pub fn body(mut self, stream: &mut TcpStream) -> Result<Vec<u8>, Response> {
        let length = self
            .values("content-length")
            .next()
            .and_then(|length| length.parse::<usize>().ok());
        let length = length
            .ok_or_else(|| Response::refusal("411 Length Required", "the request has no length"))?;
        limits::PAGE_REQUEST
            .check(length)
            .map_err(|problem| Response::refusal("413 Content Too Large", problem.message()))?;
        if self
            .values("expect")
            .any(|expected| expected.eq_ignore_ascii_case("100-continue"))
        {
            // If this fails, so will the reading.
            _ = stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n");
        }
        while self.rest.len() < length {
            read_more(stream, &mut self.rest, self.deadline)?;
        }
        self.rest.truncate(length);
        Ok(self.rest)
    }
}

/// Whether a `Host`, or an origin without its scheme, names the address. The usual port is left out.
pub(super) fn names(written: &str, address: &str) -> bool {
    written == address || address.strip_suffix(":80") == Some(written)
}

#[test]
fn only_port_80_may_be_left_out() {
    assert!(names("127.0.0.1", "127.0.0.1:80") && names("127.0.0.1:80", "127.0.0.1:80"));
    assert!(!names("127.0.0.1", "127.0.0.1:8080") && !names("127.0.0.1:8", "127.0.0.1:80"));
}
