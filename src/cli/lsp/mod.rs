//! `lagno lsp`: the Language Server Protocol, over the answers of [`crate::tools::editor`].
//!
//! The main thread only keeps the documents. Each job takes a copy of them to another, so that
//! neither a request that runs the script nor the diagnostics hold up anything else.

mod answer;
mod client;
mod lines;
mod pending;
mod protocol;
mod publish;
mod session;
mod wire;

use pending::Pending;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::thread::Scope;

use lsp_server::{ErrorCode, Message, Request, Response};
use serde_json::Value as Json;

use crate::tools::system::status::ExitStatus;
use session::Connection;

pub(super) fn serve() -> ExitStatus {
    let mut input = std::io::stdin().lock();
    let mut session = None::<Connection>;
    let mut is_shut = false;
    let pending = &Pending::default();
    std::thread::scope(|scope| {
        let [hovers, completions, searches, others] = [(); 4].map(|()| {
            worker(scope, |jobs| {
                jobs.into_iter()
                    .for_each(|(session, request)| respond(&session, request, pending))
            })
        });
        let diagnostics = worker(scope, publish::keep_up);
        while let Some(message) = wire::receive(&mut input) {
            let refuse = |request: Request, code: ErrorCode, why: &str| {
                wire::send(Response::new_err(request.id, code as i32, why.into()))
            };
            match (message, &mut session) {
                (Message::Notification(note), _) if note.method == "exit" => break,
                (Message::Request(request), None) if request.method == "initialize" => {
                    match answer::read(&request.params) {
                        Ok(params) => wire::send(Response::new_ok(
                            request.id,
                            session.insert(Connection::new(params)).client.offer(),
                        )),
                        Err((code, why)) => refuse(request, code, &why),
                    }
                }
                (Message::Request(request), None) => refuse(
                    request,
                    ErrorCode::ServerNotInitialized,
                    "`initialize` comes first",
                ),
                (Message::Request(request), _) if is_shut || request.method == "initialize" => {
                    refuse(request, ErrorCode::InvalidRequest, "it comes too late");
                }
                (Message::Request(request), _) if request.method == "shutdown" => {
                    is_shut = true;
                    wire::send(Response::new_ok(request.id, Json::Null));
                }
                (Message::Request(request), Some(session)) => {
                    let worker = match request.method.trim_start_matches("textDocument/") {
                        "hover" => &hovers,
                        "completion" => &completions,
                        "references" | "rename" => &searches,
                        _ => &others,
                    };
                    let mut session = session.clone();
                    session.files.cancel = pending.add(request.id.clone());
                    _ = worker.send((session, request));
                }
                (Message::Notification(note), _) if note.method == "$/cancelRequest" => {
                    if let Ok(protocol::Cancel { id }) = answer::read(&note.params)
                        && pending.take(&id)
                    {
                        wire::send(Response::new_err(
                            id,
                            ErrorCode::RequestCanceled as i32,
                            "it was cancelled".into(),
                        ));
                    }
                }
                (Message::Notification(note), Some(session)) => {
                    if let Some(changed) = session.note(&note.method, &note.params) {
                        pending.stop_runs();
                        _ = diagnostics.send((session.clone(), changed));
                    }
                }
                _ => {}
            }
        }
        pending.stop_runs();
        session.iter_mut().for_each(Connection::stop_runs);
    });
    if is_shut {
        ExitStatus::Success
    } else {
        ExitStatus::Failure
    }
}

fn worker<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce(mpsc::Receiver<T>) + Send + 's,
) -> Sender<T> {
    let (sender, receiver) = mpsc::channel();
    _ = std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn_scoped(scope, move || work(receiver));
    sender
}

fn respond(session: &Connection, Request { id, method, params }: Request, pending: &Pending) {
    if !pending.has(&id) {
        return;
    }
    let answered = catch_unwind(AssertUnwindSafe(|| {
        answer::answer(session, &method, &params)
    }));
    if !pending.take(&id) {
        return;
    }
    wire::send(
        match answered.unwrap_or(Err((
            ErrorCode::InternalError,
            "this is a fault in lagno".into(),
        ))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, why)) => Response::new_err(id, code as i32, why),
        },
    );
}
