//! The protocol's messages, as far as this server reads or writes them.
//!
//! What comes in asks for no field that we do not use, since clients leave out some that the
//! specification requires.

use std::collections::BTreeMap;

use lsp_server::RequestId;
use serde::{Deserialize, Serialize};

macro_rules! messages {
    ($derived:tt: $($(#[$attribute:meta])* struct $name:ident $body:tt)*) => {
        $(#[derive $derived] $(#[$attribute])* #[serde(rename_all = "camelCase")] pub(super) struct $name $body)*
    };
}

messages! { (Clone, Copy, Serialize, Deserialize):
    struct Position { pub line: usize, pub character: usize }
    struct Range { pub start: Position, pub end: Position }
}

messages! { (Deserialize):
    struct Initialize {
        #[serde(default)]
        pub capabilities: serde_json::Value,
        pub root_uri: Option<String>,
        pub workspace_folders: Option<Vec<Resource>>,
    }
    /// A document, a folder or a file that has changed.
    struct Resource { pub uri: String, pub version: Option<i64>, pub text: Option<String> }
    struct AboutDocument { pub text_document: Resource }
    struct AboutPosition { pub position: Position, pub context: Option<Context> }
    struct Context { pub trigger_character: Option<String>, pub include_declaration: Option<bool> }
    struct AboutRange { pub range: Range }
    struct Rename { pub position: Position, pub new_name: String }
    struct DidChange { pub text_document: Resource, pub content_changes: Vec<Change> }
    struct Change { pub range: Option<Range>, pub text: String }
    struct DidChangeFiles { pub changes: Vec<Resource> }
    struct DidChangeFolders { pub event: FolderChanges }
    struct FolderChanges { pub added: Vec<Resource>, pub removed: Vec<Resource> }
    struct Cancel { pub id: RequestId }
}

messages! { (Serialize):
    struct Location { pub uri: String, pub range: Range }
    struct TextEdit { pub range: Range, pub new_text: String }
    struct WorkspaceEdit { pub changes: BTreeMap<String, Vec<TextEdit>> }
    struct Hover { pub range: Range, pub contents: MarkupContent }
    struct MarkupContent { pub kind: &'static str, pub value: String }
    struct CompletionItem { pub label: String, pub kind: usize, pub detail: String, pub sort_text: String, pub text_edit: TextEdit }
    struct SignatureHelp { pub signatures: Vec<Signature>, pub active_signature: usize, pub active_parameter: usize }
    struct Signature { pub label: String, pub documentation: String, pub parameters: Vec<Parameter> }
    struct Parameter { pub label: ParameterLabel }
    struct DocumentSymbol { pub name: String, pub kind: usize, pub detail: String, pub range: Range, pub selection_range: Range }
    struct SymbolInformation { pub name: String, pub kind: usize, pub location: Location }
    struct SemanticTokens { pub data: Vec<usize> }
    struct CodeAction {
        pub title: String,
        pub kind: &'static str,
        pub is_preferred: bool,
        pub diagnostics: [Diagnostic; 1],
        pub edit: WorkspaceEdit,
    }
    struct Diagnostic {
        pub range: Range,
        pub severity: u8,
        pub code: String,
        pub source: &'static str,
        pub message: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub related_information: Vec<RelatedInformation>,
    }
    struct RelatedInformation { pub location: Location, pub message: &'static str }
    struct PublishDiagnostics {
        pub uri: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub version: Option<i64>,
        pub diagnostics: Vec<Diagnostic>,
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum ParameterLabel {
    Text(String),
    Offsets([usize; 2]),
}
