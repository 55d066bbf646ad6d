//! `lagno play`: serves the page and the native engine to this machine's user alone.
//!
//! Any site can send requests to a local port, so each must hold the secret, and name no other host
//! or origin.

mod drafts;
mod folder;
mod http;
mod merge;

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::Options;
use crate::base::diagnostic::{Problem, usage};
use crate::base::limits;
use crate::lang::library;
use crate::tools::page::{Backend, Surroundings};
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::status::{Completion, ExitStatus};
use drafts::Drafts;
use folder::Folder;
use http::{Head, Response};

const MOST_CONNECTIONS: usize = 64;

macro_rules! page {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../../web/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = page!(
    "index.html" "style.css" "page.css" "page.js" "advice.js" "board.js" "choices.js" "codemirror.js" "conflicts.js"
    "cursor.js" "dom.js" "drafts.js" "edits.js" "engine.js" "file.js" "game.js" "jobs.js" "keypad.js" "language.js"
    "levels.js" "link.js" "picker.js" "record.js" "screen.js" "settings.js" "sides.js" "source.js" "tab.js"
);

struct Server {
    host: String,
    secret: String,
    /// The name of the file or the game to start with.
    name: String,
    set: Json,
    level: Option<usize>,
    folder: Arc<Folder>,
    drafts: Drafts,
    cancel: Arc<AtomicBool>,
    engine: mpsc::Sender<Job>,
    /// Answers the editor, which an endless script must not hold up.
    analyst: mpsc::Sender<Job>,
}

/// A request, and where to send the reply.
type Job = (Vec<u8>, mpsc::Sender<String>);

pub(super) fn play(
    context: &Context,
    start: Option<&str>,
    level: Option<&str>,
    port: u16,
    opens: bool,
) -> Completion {
    let start = start.unwrap_or("lagno");
    let game = files::names_game(start)
        .then(|| library::find(start))
        .transpose()?;
    let folder = Arc::new(Folder::new(game.is_none().then_some(Path::new(start)))?);
    let source = folder
        .source()?
        .unwrap_or_else(|| game.map_or("", |game| game.source).into());
    let level = check_settings(context, start, &source, level)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) = listener.map_err(|error| {
        usage(format!("cannot listen on port {port}: {}", error.kind()))
            .help("choose another --port")
    })?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|error| usage(format!("the system gives no random numbers: {error}")))?;

    let usual = context.options();
    let cancel = Arc::new(AtomicBool::new(false));
    let readable = folder.clone();
    let options = Options {
        timeout: usual
            .timeout
            .or(Some(Duration::from_secs(limits::PAGE_TIME.most as u64))),
        ..usual
    };
    let surroundings = Surroundings {
        options,
        read_file: Arc::new(move |path| readable.read(path)),
        folder: Some(folder.root.clone()),
        cancel: cancel.clone(),
    };
    let apart = Surroundings {
        cancel: Arc::default(),
        ..surroundings.clone()
    };
    let (engine, requests) = mpsc::channel();
    let (analyst, questions) = mpsc::channel();
    let name = Path::new(start)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let server = &Server {
        host: address.to_string(),
        secret: format!("{:032x}", u128::from_le_bytes(secret)),
        drafts: Drafts::new(&name, folder.real_path.as_deref()),
        name: name.into(),
        level,
        set: context.global.set.iter().cloned().collect(),
        folder,
        cancel,
        engine,
        analyst,
    };
    context.catch_signals(crate::tools::system::signals::Policy::Piped);
    let url = format!("http://{address}/{}/", server.secret);
    context.print(&format!("{url}\nCtrl-C stops it.\n"));
    if server.folder.is_new() {
        context.print(&crate::base::escape::printable(&format!(
            "There is no {start} yet. Save, on the page, makes it.\n"
        )));
    }
    if opens && open::that_detached(&url).is_err() {
        context.print("No browser could be opened, so go to that address yourself.\n");
    }

    let open = &AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for (surroundings, jobs) in [(surroundings, requests), (apart, questions)] {
            _ = std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, move || run_engine(&surroundings, jobs));
        }
        for mut stream in listener
            .incoming()
            .flatten()
            .filter(|_| open.load(Relaxed) < MOST_CONNECTIONS)
        {
            open.fetch_add(1, Relaxed);
            let serve = move || {
                let head = Head::read(&mut stream);
                let has_body = !head.as_ref().is_ok_and(|head| head.method == "HEAD");
                let response = head.and_then(|head| server.respond(head, &mut stream));
                _ = response
                    .unwrap_or_else(|refusal| refusal)
                    .send(&mut stream, has_body);
                open.fetch_sub(1, Relaxed);
            };
            _ = std::thread::Builder::new()
                .spawn_scoped(scope, serve)
                .inspect_err(|_| _ = open.fetch_sub(1, Relaxed));
        }
    });
    Ok(ExitStatus::Success)
}

/// Gives the number of the level. A script that does not check may have any options and levels, and
/// the page will show its errors.
fn check_settings(
    context: &Context,
    path: &str,
    source: &str,
    level: Option<&str>,
) -> Result<Option<usize>, Problem> {
    let console = super::console::Console::new(context, super::console::StandardInput::Nothing);
    let source = crate::base::diagnostic::Source::new(path, Some(path.into()), source.into());
    let mut interpreter = console.into_interpreter();
    let checked = interpreter.review(source, crate::lang::check::Role::Script, None);
    if checked.problems.iter().any(Problem::is_error) {
        return Ok(level.and_then(|level| level.parse().ok()));
    }
    context.check_settings(&checked.options)?;
    level
        .map(|level| interpreter.scope().level_called(level))
        .transpose()
}

fn run_engine(surroundings: &Surroundings, requests: mpsc::Receiver<Job>) {
    let mut engine = Backend::new(surroundings.clone());
    for (request, sender) in requests {
        surroundings.cancel.store(false, Relaxed);
        let reply =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| engine.reply(&request)));
        if reply.is_err() {
            engine = Backend::new(surroundings.clone());
        }
        _ =
            sender
                .send(reply.unwrap_or_else(|_| {
                    json!({ "fault": "this is a fault in lagno" }).to_string()
                }));
    }
}

impl Server {
    fn respond(&self, head: Head, stream: &mut TcpStream) -> Result<Response, Response> {
        let (secret, name) = head
            .path
            .trim_start_matches('/')
            .split_once('/')
            .unwrap_or_default();
        // Every byte is compared, so that the time taken tells nothing.
        let differences = secret
            .bytes()
            .zip(self.secret.bytes())
            .fold(secret.len() ^ self.secret.len(), |all, (a, b)| {
                all | usize::from(a ^ b)
            });
        let is_ours = |written: &str| http::names(written, &self.host);
        let is_own = head.values("host").map(is_ours).eq([true])
            && head
                .values("origin")
                .all(|origin| origin.strip_prefix("http://").is_some_and(is_ours));
        if differences != 0 || !is_own {
            return Err(Response::refusal(
                "403 Forbidden",
                "Use the address that `lagno play` printed.",
            ));
        }
        let json = |body: String| {
            Ok(Response {
                status: "200 OK",
                kind: "application/json",
                body,
            })
        };
        let failed = |problem: Problem| Response::refusal("409 Conflict", problem.message());
        match (head.method.as_str(), name.split('?').next().unwrap_or("")) {
            ("GET" | "HEAD", "file") => {
                let source = self.folder.source().map_err(failed)?;
                let path = self.folder.real_path.as_deref().map(Path::to_string_lossy);
                let stamp = self.folder.stamp();
                let file = json!({
                    "name": self.name, "path": path, "source": source, "set": self.set, "level": self.level,
                    "stamp": stamp, "isNew": self.folder.is_new(),
                });
                json(file.to_string())
            }
            ("POST", "file") => {
                let texts: [String; 2] =
                    serde_json::from_slice(&head.body(stream)?).map_err(|_| {
                        Response::refusal("400 Bad Request", "it needs the old text and the new")
                    })?;
                self.folder.save(&texts[0], &texts[1]).map_err(failed)?;
                json("null".into())
            }
            ("POST", "merge") => {
                let (base, ours, theirs): (Option<String>, String, String) =
                    serde_json::from_slice(&head.body(stream)?).map_err(|_| {
                        Response::refusal(
                            "400 Bad Request",
                            "it needs the base, our text and theirs",
                        )
                    })?;
                json(json!(merge::merge(base.as_deref(), &ours, &theirs)).to_string())
            }
            ("POST", "drafts") => {
                let change = serde_json::from_slice(&head.body(stream)?).map_err(|_| {
                    Response::refusal(
                        "400 Bad Request",
                        "it needs the drafts to add and to remove",
                    )
                })?;
                let drafts = self.drafts.update(change).map_err(failed)?;
                json(json!(drafts).to_string())
            }
            ("POST", "stop") => {
                self.cancel.store(true, Relaxed);
                json("null".into())
            }
            ("POST", name @ ("ask" | "analyse")) => {
                let engine = if name == "ask" {
                    &self.engine
                } else {
                    &self.analyst
                };
                let (sender, reply) = mpsc::channel();
                _ = engine.send((head.body(stream)?, sender));
                json(reply.recv().map_err(|_| {
                    Response::refusal("500 Internal Server Error", "the engine has stopped")
                })?)
            }
            ("GET" | "HEAD", name)
                if let Some((name, text)) = PAGE
                    .iter()
                    .find(|file| file.0 == if name.is_empty() { "index.html" } else { name }) =>
            {
                let kind = [(".html", "text/html"), (".css", "text/css")]
                    .into_iter()
                    .find(|kind| name.ends_with(kind.0));
                Ok(Response {
                    status: "200 OK",
                    kind: kind.map_or("text/javascript", |kind| kind.1),
                    body: (*text).into(),
                })
            }
            _ => Err(Response::refusal("404 Not Found", "There is no such page.")),
        }
    }
}
