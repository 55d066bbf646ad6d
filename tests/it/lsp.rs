//! `lagno lsp`, over its protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::folder::{Folder, LAGNO, project};

struct Editor {
    folder: Folder,
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Editor {
    fn new(folder: Folder, encoding: &str) -> Self {
        Self::with_workspace(folder, encoding, &[])
    }

    fn with_workspace(folder: Folder, encoding: &str, roots: &[&str]) -> Self {
        let document = json!({
            "hover": { "contentFormat": ["markdown"] },
            "codeAction": { "codeActionLiteralSupport": {} },
            "publishDiagnostics": { "relatedInformation": true },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } },
        });
        let capabilities =
            json!({ "general": { "positionEncodings": [encoding] }, "textDocument": document });
        Self::with_capabilities(folder, encoding, roots, capabilities)
    }

    fn with_capabilities(
        folder: Folder,
        encoding: &str,
        roots: &[&str],
        capabilities: Value,
    ) -> Self {
        let mut command = folder.command(LAGNO);
        command
            .arg("lsp")
            .env("XDG_CACHE_HOME", folder.path("cache"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut editor = Self {
            folder,
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
        };
        assert_eq!(
            editor.ask("textDocument/hover", json!({}))["error"]["code"],
            -32002
        );

        let roots: Vec<Value> = roots
            .iter()
            .map(|root| json!({ "uri": editor.uri(root) }))
            .collect();
        let started = editor.ask(
            "initialize",
            json!({ "capabilities": capabilities, "workspaceFolders": roots }),
        );
        assert_eq!(
            started["result"]["capabilities"]["positionEncoding"],
            encoding
        );
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.folder.path(name).display()).replace(' ', "%20")
    }

    fn write(&mut self, body: &str) {
        write!(
            self.server.stdin.as_mut().unwrap(),
            "Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.write(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn open(&mut self, name: &str, text: &str) {
        self.tell(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "version": 1, "text": text } }),
        );
    }

    fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            let mut body = String::new();
            (0..2).for_each(|_| _ = self.output.read_line(&mut header).unwrap());
            let length = header
                .trim()
                .trim_start_matches("Content-Length: ")
                .parse()
                .unwrap();
            (&mut self.output)
                .take(length)
                .read_to_string(&mut body)
                .unwrap();
            let message = serde_json::from_str(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    /// Waits for a document to have so many.
    fn diagnostics(&mut self, name: &str, count: usize) -> Value {
        let uri = self.uri(name);
        let is_it = |message: &Value| {
            message["params"]["uri"] == uri
                && message["params"]["diagnostics"].as_array().unwrap().len() == count
        };
        self.until(is_it)["params"]["diagnostics"].take()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.write(
            &json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }).to_string(),
        );
        self.until(|message| message["id"] == 7)
    }

    fn at(&mut self, method: &str, line: u32, character: u32) -> Value {
        let position = json!({ "line": line, "character": character });
        let range = json!({ "start": position, "end": position });
        let params = json!({ "textDocument": { "uri": self.uri("a.grid") }, "position": position, "range": range, "newName": "new" });
        self.ask(&format!("textDocument/{method}"), params)["result"].take()
    }

    /// Renames the function that a document declares first. Gives each file with its number of
    /// edits, or the refusal.
    fn rename(&mut self, name: &str) -> String {
        let position = json!({ "line": 0, "character": 3 });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position, "newName": "longer" });
        let reply = self.ask("textDocument/rename", params);
        let Some(changes) = reply["result"]["changes"].as_object() else {
            return reply["error"].to_string();
        };
        let file = |(uri, edits): (&String, &Value)| {
            format!(
                "{} {}",
                uri.trim_start_matches(&self.uri("")),
                edits.as_array().unwrap().len()
            )
        };
        changes.iter().map(file).collect::<Vec<_>>().join(", ")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn range(line: u32, from: u32, to: u32) -> Value {
    json!({ "start": { "line": line, "character": from }, "end": { "line": line, "character": to } })
}

#[test]
fn places_are_counted_in_the_editors_units() {
    for (encoding, start, name) in [("utf-16", 12, 3), ("utf-8", 15, 9)] {
        let mut editor = Editor::new(Folder::new(), encoding);
        editor.open(
            "a.grid",
            "\u{feff}let 돌멩이 = 1\r\nprint\u{a0}\"😀\", 돌맹이\r\n",
        );
        assert_eq!(
            editor.diagnostics("a.grid", 1)[0]["range"],
            range(1, start, start + name)
        );
        let change = json!({ "range": range(1, start, start + name), "text": "돌멩이  " });
        editor.tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": editor.uri("a.grid") }, "contentChanges": [change] }),
        );
        editor.diagnostics("a.grid", 0);
        let first = if name == 3 { 5 } else { 7 };
        assert_eq!(
            editor.at("definition", 1, start)["range"],
            range(0, first, first + name)
        );
        assert_eq!(editor.at("formatting", 0, 0)[0]["newText"], "\r\n");
        let tokens = editor.at("semanticTokens/full", 0, 0);
        assert_eq!(tokens["data"].as_array().unwrap()[5..9], [0, 4, name, 6]);
    }
}

#[test]
fn a_used_file_counts_as_the_editor_has_it() {
    let mut editor = Editor::new(
        Folder::new()
            .with("b b.grid", "let total = 1")
            .with("c.grid", "use \"b b.grid\"; print total"),
        "utf-16",
    );
    editor.open("a.grid", "use \"b b.grid\"\nexpect total == 1");
    editor.diagnostics("a.grid", 0);
    assert_eq!(
        editor.at("rename", 1, 8)["changes"]
            .as_object()
            .unwrap()
            .len(),
        3
    );
    editor.open("b b.grid", "let total = 2");
    assert_eq!(editor.diagnostics("a.grid", 1)[0]["code"], "expect_failed");
    editor.open("b b.grid", "let totals = 1");
    editor.diagnostics("a.grid", 1);
    assert_eq!(
        editor.at("codeAction", 1, 8)[0]["edit"]["changes"][editor.uri("a.grid")][0]["newText"],
        "totals"
    );
    editor.tell(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri("b b.grid") } }),
    );
    editor.diagnostics("a.grid", 0);
    assert_eq!(editor.at("completion", 0, 6).as_array().unwrap().len(), 2);
    assert_eq!(editor.at("definition", 0, 6)["uri"], editor.uri("b b.grid"));
}

const DECLARES: &str = "fn g() -> int { 1 }\nprint g()\n";
const USES: &str = "use \"a.grid\"\nprint g()\n";

#[test]
fn a_rename_edits_no_closed_file_that_is_not_utf8() {
    let folder = Folder::new()
        .with("b.grid", format!("\u{feff}{USES}"))
        .with("unrelated.grid", b"# d\xe9j\xe0 g\n");
    let mut editor = Editor::new(folder, "utf-16");
    editor.open("a.grid", DECLARES);
    assert_eq!(editor.rename("a.grid"), "a.grid 2, b.grid 1");
    let latin = [USES.as_bytes(), b"# d\xe9j\xe0\n"].concat();
    let utf16 = format!("\u{feff}{USES}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [latin, utf16] {
        editor.folder.write("b.grid", bytes);
        assert!(editor.rename("a.grid").contains("b.grid is not UTF-8"));
    }
    editor.open("b.grid", USES);
    assert_eq!(editor.rename("a.grid"), "a.grid 2, b.grid 1");
}

#[cfg(unix)]
#[test]
fn a_rename_edits_a_linked_file_once() {
    let folder = Folder::new()
        .with("a.grid", "# not yet saved")
        .with("b.grid", USES)
        .with("c.grid", USES.replace("a.grid", "link.grid"))
        .with("sub/d.grid", USES.replace("a.grid", "deep/../a.grid"))
        .with("other/data", "");
    folder
        .shell("ln -s b.grid alias.grid; ln b.grid hard.grid; ln -s a.grid link.grid; ln -s ../other sub/deep")
        .exits(0);
    let mut editor = Editor::with_workspace(folder, "utf-16", &[""]);
    editor.open("a.grid", DECLARES);
    assert_eq!(
        editor.rename("a.grid"),
        "a.grid 2, b.grid 1, c.grid 1, sub/d.grid 1"
    );
    editor.open("alias.grid", &format!("{USES}print g()\n"));
    assert_eq!(
        editor.rename("a.grid"),
        "a.grid 2, alias.grid 2, c.grid 1, sub/d.grid 1"
    );
    editor.open("link.grid", DECLARES);
    assert_eq!(
        editor.rename("link.grid"),
        "alias.grid 2, c.grid 1, link.grid 2, sub/d.grid 1"
    );
    editor.open("b.grid", USES);
    assert!(editor.rename("a.grid").contains("close one of them"));
}

#[test]
fn a_rename_reaches_every_folder_of_the_workspace() {
    let uses = USES.replace("a.grid", "../one/a.grid");
    let folder = Folder::new()
        .with("one/a.grid", DECLARES)
        .with("two/b.grid", &uses)
        .with("three/c.grid", &uses);
    let mut editor = Editor::with_workspace(folder, "utf-16", &["one", "two"]);
    editor.open("one/a.grid", DECLARES);
    assert_eq!(editor.rename("one/a.grid"), "one/a.grid 2, two/b.grid 1");
    let event = json!({ "added": [{ "uri": editor.uri("three") }], "removed": [{ "uri": editor.uri("two") }] });
    editor.tell(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": event }),
    );
    assert_eq!(editor.rename("one/a.grid"), "one/a.grid 2, three/c.grid 1");
}

#[test]
fn the_library_can_be_opened_and_a_scripts_text_stays_text() {
    let mut editor = Editor::new(Folder::new(), "utf-16");
    editor.open(
        "a.grid",
        "use lagno\nplace B at d3\nprint \"```\\n![x](y)\"",
    );
    let found = editor.at("definition", 1, 0);
    let copy =
        std::fs::read_to_string(found["uri"].as_str().unwrap().trim_start_matches("file://"))
            .unwrap();
    assert!(
        copy.lines()
            .nth(found["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .starts_with("rule place")
    );
    assert!(
        editor.at("hover", 2, 8)["contents"]["value"]
            .as_str()
            .unwrap()
            .starts_with("````text\n```\n![x](y)\n````")
    );
}

#[test]
fn odd_messages_and_endless_scripts_are_survived() {
    let mut editor = Editor::new(Folder::new(), "utf-16");
    editor.open("a.grid", "let n = 1\nwhile true { }\nplace B at d3");
    for (body, code) in [
        ("{", -32700),
        ("[]", -32600),
        (r#"{"id":1.5,"method":"x"}"#, -32600),
        (r#"{"id":"a","method":"x"}"#, -32601),
    ] {
        editor.write(body);
        editor.until(|message| message["error"]["code"] == code);
    }
    for method in [
        "textDocument/didOpen",
        "textDocument/didChange",
        "$/cancelRequest",
    ] {
        editor.tell(
            method,
            json!({ "textDocument": { "uri": 1 }, "contentChanges": [{ "range": 3 }] }),
        );
    }
    assert_eq!(
        editor.ask("textDocument/hover", json!([]))["error"]["code"],
        -32602
    );
    assert!(editor.at("completion", 99, 99).is_array());
    assert!(!editor.at("hover", 2, 0).to_string().contains("[B]"));
    assert_eq!(editor.at("documentSymbol", 0, 0)[0]["name"], "n");
    assert!(editor.ask("shutdown", Value::Null).get("error").is_none());
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
#[ignore = "needs `nvim` on the path; .ci/run runs it"]
fn neovim_attaches_and_gets_a_diagnostic_a_hover_and_a_format() {
    let folder = Folder::new().with("a.grid", "use lagno\nplace  B at d3\nplace W at a1\n");
    let mut neovim = folder.command("nvim");
    neovim.args([
        "--headless",
        "-i",
        "NONE",
        "-u",
        &project("editors/neovim.lua"),
        "a.grid",
        "-l",
        &project("tests/neovim.lua"),
    ]);
    let ran = neovim.stdin(Stdio::null()).output().unwrap();
    assert!(
        ran.status.success(),
        "{}",
        String::from_utf8_lossy(&ran.stderr)
    );
    assert_eq!(
        folder.read("a.grid"),
        "use lagno\nplace B at d3\nplace W at a1\n"
    );
}

#[test]
fn a_client_gets_only_what_it_says_that_it_can_take() {
    let mut editor = Editor::with_capabilities(Folder::new(), "utf-16", &[], json!({}));
    editor.open("a.grid", "let total = 1\nprint pow(total, 2)");
    assert_eq!(editor.at("hover", 1, 11)["contents"]["kind"], "plaintext");
    assert_eq!(
        editor.at("documentSymbol", 0, 0)[0]["location"]["uri"],
        editor.uri("a.grid")
    );
    assert!(
        editor.at("signatureHelp", 1, 10)["signatures"][0]["parameters"][0]["label"].is_string()
    );
    let offers = editor.at("completion", 1, 7);
    assert!(
        offers
            .as_array()
            .unwrap()
            .iter()
            .all(|offer| offer["kind"].as_u64().unwrap() <= 18)
    );
}

#[test]
fn a_cancelled_request_is_answered_once_as_cancelled() {
    let mut editor = Editor::new(Folder::new(), "utf-16");
    editor.open("a.grid", "while true { }\nplace B at d3");
    let params = json!({ "textDocument": { "uri": editor.uri("a.grid") }, "position": { "line": 1, "character": 0 } });
    // Each would run for as long as a preview may, so the last is still waiting.
    for id in 100..200 {
        editor.write(&json!({ "jsonrpc": "2.0", "id": id, "method": "textDocument/hover", "params": params }).to_string());
    }
    for id in (100..200).rev() {
        editor.tell("$/cancelRequest", json!({ "id": id }));
    }
    let answers: Vec<Value> = (0..100)
        .map(|_| editor.until(|message| message["id"].is_u64()))
        .collect();
    let mut ids: Vec<u64> = answers
        .iter()
        .map(|answer| answer["id"].as_u64().unwrap())
        .collect();
    ids.sort_unstable();
    assert_eq!(ids, (100..200).collect::<Vec<_>>());
    assert!(
        answers
            .iter()
            .any(|answer| answer["id"] == 199 && answer["error"]["code"] == -32800)
    );
}
