//! Diagnostics: those of checking at once, and then those of a run, unless there has been another
//! edit.

use super::protocol::{Diagnostic, PublishDiagnostics, RelatedInformation};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;

use lsp_server::Notification;

use super::lines::{LineIndex, path_of};
use super::session::Connection;
use super::wire;
use crate::Severity;
use crate::tools::editor::Finding;

/// Each job is the session after a change to the document with that URI. Only the latest session
/// counts.
pub(super) fn keep_up(jobs: Receiver<(Connection, String)>) {
    while let Ok(first) = jobs.recv() {
        let (mut sessions, uris): (Vec<Connection>, Vec<String>) =
            [first].into_iter().chain(jobs.try_iter()).unzip();
        let Some(session) = sessions.pop() else {
            continue;
        };
        for closed in uris
            .iter()
            .filter(|uri| !session.documents.contains_key(&path_of(uri)))
        {
            send(PublishDiagnostics {
                uri: closed.clone(),
                version: None,
                diagnostics: Vec::new(),
            });
        }
        // Any document may use the one that changed, which comes first.
        let mut paths: Vec<&PathBuf> = session.documents.keys().collect();
        let changed = uris.last().map(|uri| path_of(uri));
        paths.sort_by_key(|&path| Some(path) != changed.as_ref());
        for (n, path) in paths.into_iter().enumerate() {
            if n == 0 || !session.files.cancel.load(Relaxed) {
                _ = catch_unwind(AssertUnwindSafe(|| publish(&session, path, n == 0)));
            }
        }
    }
}

/// A document that is not being typed in waits for its run, so that its marks do not flicker.
fn publish(session: &Connection, path: &Path, at_once: bool) {
    let (uri, version) = &session.documents[path];
    let lines = session.lines(path);
    let analysis = session.files.analyse(path);
    let send_all = |findings: &[Finding]| {
        let diagnostics = findings
            .iter()
            .map(|finding| diagnostic(session, &lines, finding))
            .collect();
        send(PublishDiagnostics {
            uri: uri.clone(),
            version: *version,
            diagnostics,
        });
    };
    let mut findings = analysis.mistakes();
    at_once.then(|| send_all(&findings));
    let failures = analysis.failures();
    if !session.files.cancel.load(Relaxed) && (!at_once || !failures.is_empty()) {
        findings.extend(failures);
        send_all(&findings);
    }
}

fn send(params: PublishDiagnostics) {
    wire::send(Notification::new(
        "textDocument/publishDiagnostics".into(),
        params,
    ));
}

pub(super) fn diagnostic(session: &Connection, lines: &LineIndex, finding: &Finding) -> Diagnostic {
    let related = finding
        .related
        .iter()
        .filter(|_| session.client.has_related_information);
    let related = session.locations(related.cloned(), false).into_iter();
    Diagnostic {
        range: lines.range(&finding.range),
        severity: if finding.severity == Severity::Error {
            1
        } else {
            2
        },
        code: finding.code.clone(),
        source: "lagno",
        message: finding.message.clone(),
        related_information: related
            .map(|location| RelatedInformation {
                location,
                message: "see here",
            })
            .collect(),
    }
}
