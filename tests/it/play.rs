//! The server of `lagno play`. The page itself is tested in a browser, by `web/tests/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::json;

use crate::folder::{Folder, LAGNO};

struct Server {
    process: Child,
    host: String,
    path: String,
}

impl Server {
    fn new(folder: &Folder, start: &str) -> Self {
        let mut process = folder
            .command(LAGNO)
            .args(["play", start, "--no-open"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let address = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let (host, path) = address
            .strip_prefix("http://")
            .unwrap()
            .split_once('/')
            .unwrap();
        Self {
            process,
            host: host.into(),
            path: format!("/{path}"),
        }
    }

    fn send(&self, request: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let mut reply = String::new();
        _ = stream.write_all(
            request
                .replace("HOST", &self.host)
                .replace("OWN/", &self.path)
                .replace('\n', "\r\n")
                .as_bytes(),
        );
        _ = stream.read_to_string(&mut reply);
        reply
    }

    fn post(&self, name: &str, body: &serde_json::Value) -> String {
        let body = body.to_string();
        self.send(&format!(
            "POST OWN/{name} HTTP/1.1\nHost: HOST\nOrigin: http://HOST\nContent-Length: {}\n\n{body}",
            body.len()
        ))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn it_answers_its_own_page_alone() {
    let folder = Folder::new();
    let server = Server::new(&folder, "chess");
    assert!(server.host.starts_with("127.0.0.1:"));
    assert_ne!(server.path, Server::new(&folder, "chess").path);
    for (request, status) in [
        ("GET OWN/ HTTP/1.1\nHost: HOST\n\n", "200"),
        ("GET / HTTP/1.1\nHost: HOST\n\n", "403"),
        ("GET /0123/file HTTP/1.1\nHost: HOST\n\n", "403"),
        ("GET OWN/ HTTP/1.1\nHost: other.example\n\n", "403"),
        ("GET OWN/ HTTP/1.1\n\n", "403"),
        (
            "POST OWN/stop HTTP/1.1\nHost: HOST\nOrigin: http://other.example\n\n",
            "403",
        ),
        (
            "POST OWN/stop HTTP/1.1\nHost: HOST\nOrigin: null\n\n",
            "403",
        ),
        ("GET OWN/../Cargo.toml HTTP/1.1\nHost: HOST\n\n", "404"),
        (
            "POST OWN/ask HTTP/1.1\nHost: HOST\nContent-Length: 99999999\n\n",
            "413",
        ),
        (
            "POST OWN/file HTTP/1.1\nHost: HOST\nContent-Length: 7\n\n[\"\",\"\"]",
            "409",
        ),
        ("\0\n\n", "400"),
    ] {
        assert!(
            server
                .send(request)
                .starts_with(&format!("HTTP/1.1 {status}")),
            "{request}"
        );
    }
    folder
        .run(&["play", "--port", server.host.split(':').nth(1).unwrap()])
        .exits(2)
        .says("cannot listen");
    folder.run(&["play", "absent/a.grid"]).exits(2);
    folder
        .run(&["play", "go", "--set", "sise=5"])
        .exits(2)
        .says("size");
}

#[cfg(unix)]
#[test]
fn scripts_read_only_under_the_folder_and_a_save_loses_nothing() {
    let folder = Folder::new()
        .with("private", "hidden")
        .with("own/a.grid", "print 1")
        .with("own/sub/open", "shown");
    std::os::unix::fs::symlink(folder.path("private"), folder.path("own/link")).unwrap();
    let server = Server::new(&folder, "own/a.grid");
    let read = |path: &str| {
        server.post(
            "ask",
            &json!({ "ask": "look", "script": { "name": "a.grid", "source": format!("print file({path:?})") } }),
        )
    };
    assert!(read("sub/open").contains("shown"));
    for path in [
        "../private",
        "link",
        "sub/../../private",
        "../absent",
        folder.path("private").to_str().unwrap(),
    ] {
        assert!(read(path).contains("outside the game's folder"), "{path}");
    }
    assert!(
        server
            .post("file", &json!(["print 0", "print 2"]))
            .contains("has changed")
    );
    assert_eq!(folder.read("own/a.grid"), "print 1");
}

#[cfg(unix)]
#[test]
fn a_draft_outlasts_the_server_and_belongs_to_one_file() {
    let folder = Folder::new()
        .with("one/a.grid", "print 1")
        .with("two/a.grid", "print 2");
    std::os::unix::fs::symlink("one/a.grid", folder.path("link.grid")).unwrap();
    let update = |start: &str, add: serde_json::Value, remove: &[u64]| {
        let reply =
            Server::new(&folder, start).post("drafts", &json!({ "add": add, "remove": remove }));
        serde_json::from_str::<serde_json::Value>(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    };
    let draft = |id: u64, name: &str| json!({ "id": id, "name": name, "base": "print 1", "text": "print 3", "time": 5 });
    update(
        "one/a.grid",
        json!([draft(1, "a.grid"), draft(2, "go.grid")]),
        &[],
    );
    assert_eq!(
        update("two/a.grid", json!([]), &[1]),
        json!([draft(2, "go.grid")])
    );
    assert_eq!(
        update("link.grid", json!([]), &[2]),
        json!([draft(1, "link.grid")])
    );
    assert_eq!(
        update("one/a.grid", json!([draft(3, "a.grid")]), &[1]),
        json!([draft(3, "a.grid")])
    );
    let outside = json!({ "add": [], "remove": ["../../history"] });
    assert!(
        Server::new(&folder, "go")
            .post("drafts", &outside)
            .starts_with("HTTP/1.1 400")
    );
}

#[test]
fn it_answers_head_and_a_client_that_waits_to_send_its_body() {
    let folder = Folder::new();
    let server = Server::new(&folder, "chess");
    let head = server.send("HEAD OWN/ HTTP/1.1\nHost: HOST\n\n");
    assert!(
        head.starts_with("HTTP/1.1 200") && head.ends_with("\r\n\r\n"),
        "{head}"
    );

    let mut stream = TcpStream::connect(&server.host).unwrap();
    let body = json!([null, "a", "a"]).to_string();
    let headers = format!(
        "Host: {}\r\nExpect: 100-continue\r\nContent-Length: {}",
        server.host,
        body.len()
    );
    write!(
        stream,
        "POST {}merge HTTP/1.1\r\n{headers}\r\n\r\n",
        server.path
    )
    .unwrap();
    let mut lines = BufReader::new(stream.try_clone().unwrap())
        .lines()
        .map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "HTTP/1.1 100 Continue");
    stream.write_all(body.as_bytes()).unwrap();
    assert_eq!(lines.nth(1).unwrap(), "HTTP/1.1 200 OK");
}

#[test]
fn a_new_file_is_made_by_saving_and_never_over_another() {
    let folder = Folder::new();
    let server = Server::new(&folder, "new.grid");
    assert!(!folder.path("new.grid").exists());
    assert!(
        server
            .post("file", &json!(["", "use go\n"]))
            .starts_with("HTTP/1.1 200")
    );
    assert_eq!(folder.read("new.grid"), "use go\n");

    let server = Server::new(&folder, "other.grid");
    folder.write("other.grid", "use hex\n");
    assert!(
        server
            .post("file", &json!(["", "use go\n"]))
            .starts_with("HTTP/1.1 409")
    );
    assert_eq!(folder.read("other.grid"), "use hex\n");
}
