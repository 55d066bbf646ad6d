//! What the client says that it can do, and what the server offers it.

use serde_json::{Value as Json, json};

use super::lines::Unit;

pub(super) const TOKEN_TYPES: [&str; 12] = [
    "keyword",
    "comment",
    "string",
    "number",
    "operator",
    "type",
    "variable",
    "enumMember",
    "property",
    "function",
    "method",
    "namespace",
];

/// The kinds of completion and of symbol up to this number are known to every client.
const FIRST_KINDS: usize = 18;

#[derive(Clone)]
pub(super) struct Client {
    pub unit: Unit,
    pub has_markdown: bool,
    pub has_related_information: bool,
    pub has_label_offsets: bool,
    pub has_symbol_trees: bool,
    pub has_code_actions: bool,
    prepares_renames: bool,
    pub completion_kinds: Kinds,
    pub symbol_kinds: Kinds,
}

/// A client that lists its kinds promises to cope with any other.
#[derive(Clone, Copy)]
pub(super) struct Kinds {
    are_listed: bool,
}

impl Kinds {
    pub fn or_else(self, kind: usize, plain: usize) -> usize {
        if self.are_listed || kind <= FIRST_KINDS {
            kind
        } else {
            plain
        }
    }
}

impl Client {
    /// What is missing, or makes no sense, counts as not supported.
    pub fn new(capabilities: &Json) -> Self {
        let document = &capabilities["textDocument"];
        let prefers = |list: &Json, one: &str, other: &str| {
            let mut listed = list.as_array().into_iter().flatten();
            listed
                .find(|&item| item == one || item == other)
                .is_some_and(|item| item == one)
        };
        let is_utf8 = prefers(
            &capabilities["general"]["positionEncodings"],
            "utf-8",
            "utf-16",
        );
        Self {
            unit: if is_utf8 { Unit::Utf8 } else { Unit::Utf16 },
            has_markdown: prefers(&document["hover"]["contentFormat"], "markdown", "plaintext"),
            has_related_information: document["publishDiagnostics"]["relatedInformation"] == true,
            has_label_offsets: document["signatureHelp"]["signatureInformation"]["parameterInformation"]
                ["labelOffsetSupport"]
                == true,
            has_symbol_trees: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"]
                == true,
            has_code_actions: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            prepares_renames: document["rename"]["prepareSupport"] == true,
            completion_kinds: Kinds {
                are_listed: document["completion"]["completionItemKind"]["valueSet"].is_array(),
            },
            symbol_kinds: Kinds {
                are_listed: document["documentSymbol"]["symbolKind"]["valueSet"].is_array(),
            },
        }
    }

    /// The result of `initialize`.
    pub fn offer(&self) -> Json {
        let legend = json!({ "tokenTypes": TOKEN_TYPES, "tokenModifiers": ["readonly"] });
        let rename = if self.prepares_renames {
            json!({ "prepareProvider": true })
        } else {
            json!(true)
        };
        let actions = if self.has_code_actions {
            json!({ "codeActionKinds": ["quickfix"] })
        } else {
            json!(false)
        };
        json!({
            "serverInfo": { "name": "lagno", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": if self.unit == Unit::Utf8 { "utf-8" } else { "utf-16" },
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "hoverProvider": true,
                "completionProvider": { "triggerCharacters": [" "] },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","], "retriggerCharacters": [" "] },
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": rename,
                "documentSymbolProvider": true,
                "documentFormattingProvider": true,
                "codeActionProvider": actions,
                "semanticTokensProvider": { "legend": legend, "full": true },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }
}
