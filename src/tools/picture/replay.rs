//! Records a run, and writes it as one page that needs nothing else.

use serde_json::{Value, json};

use super::Catalogue;
use super::scene::{Glyphs, Ground, ground};
use crate::base::diagnostic::{Diagnostic, Problem, Source, SourceId};
use crate::base::{escape, limits, wording};
use crate::model::grid::Index;
use crate::script::run::Event;

/// The page stays a size that a browser opens at once.
const MOST_CHANGES: usize = 1_000_000;
/// A glyph takes as much room as this many changes.
const GLYPH: usize = 25;
const MOST_LINES: usize = 20_000;

pub(crate) struct Replay {
    script: SourceId,
    /// Each holds what changed, or a new board and all that is on it.
    steps: Vec<Value>,
    changes: usize,
    glyphs: Glyphs,
    boards: Catalogue<Ground>,
    /// The board being shown, and the glyph in each of its cells, from 1.
    shown: Option<(usize, Vec<usize>)>,
    too_large: bool,
}

impl Replay {
    pub fn new(script: SourceId) -> Self {
        Self {
            script,
            steps: Vec::new(),
            changes: 0,
            glyphs: Glyphs::new(),
            boards: Catalogue::new(),
            shown: None,
            too_large: false,
        }
    }

    pub fn has_room(&self) -> bool {
        self.steps.len() < limits::REPLAY_STEPS.most
            && self.changes + GLYPH * self.glyphs.all().len() < MOST_CHANGES
            && !self.too_large
    }

    /// The warning that the page will not hold the whole run.
    pub fn shortfall(&self) -> Option<Problem> {
        let (limit, help) = match () {
            _ if self.too_large => (
                limits::PICTURE_CELLS,
                "the replay stops before the first board that is too large",
            ),
            _ if !self.has_room() => (
                limits::REPLAY_STEPS,
                "the replay skips to the end; `--trace` gives every step",
            ),
            _ => return None,
        };
        Some(limit.exceeded().help(help).warning())
    }

    /// `printed` is the output since the last step.
    pub fn record(&mut self, event: &Event, printed: &str) {
        let world = event.world;
        let position = event.position;
        let geometry = event.position.geometry();
        if geometry.size() > limits::PICTURE_CELLS.most {
            self.too_large = true;
            return;
        }
        let board = self.boards.number(ground(world, position));
        let cells = self.glyphs.of(world, position);
        let before = self
            .shown
            .take()
            .filter(|shown| shown.0 == board)
            .map(|shown| shown.1);
        let new_board = before.is_none().then_some(board);
        let has_changed = |&(index, &now): &(usize, &usize)| {
            now != before.as_ref().map_or(0, |before| before[index])
        };
        let set: Vec<[usize; 2]> = cells
            .iter()
            .enumerate()
            .filter(has_changed)
            .map(|(index, &now)| [index, now])
            .collect();
        self.shown = Some((board, cells));
        self.changes += set.len();
        let marked: Vec<Index> = event.cells.iter().take(1024).collect();
        let line = (event.span.source == self.script && !event.span.range().is_empty())
            .then(|| event.sources.line_number(event.span));
        let (kind, detail) = match &event.refusal {
            Some((reason, skipped)) => {
                (if *skipped { "skipped" } else { "refused" }, reason.clone())
            }
            None => ("", event.changes.join("; ")),
        };
        self.steps.push(json!({
            "line": line, "title": event.title, "kind": kind, "detail": detail, "caption": event.caption.brief, "table": event.caption.table,
            "board": new_board, "set": set, "marked": marked, "printed": printed,
            "target": event.target.and_then(|cell| geometry.index(cell)),
        }));
    }

    /// `end` is the final position, if the script got to have one.
    pub fn finish(
        mut self,
        script: &Source,
        end: Option<&Event>,
        printed: &str,
        errors: &[Diagnostic],
    ) -> String {
        let cut = !self.has_room();
        let recorded = self.steps.len();
        let is_needed = cut || self.steps.is_empty();
        if let Some(end) = end.filter(|_| is_needed || errors.is_empty()) {
            // A `style` is no step, so one after the last step shows only here.
            self.record(end, "");
            self.steps
                .pop_if(|step| !is_needed && step["board"].is_null() && step["set"] == json!([]));
        }
        if let Some(error) = errors.first().filter(|_| {
            self.steps
                .last()
                .is_none_or(|last| last["kind"] != "refused")
        }) {
            let line = error.line().filter(|_| error.file() == Some(&script.name));
            // The board stays as the last step left it, even if that has been taken back.
            let last = self.steps.last().cloned().unwrap_or_default();
            self.steps.push(json!({
                "line": line, "title": "the script stops", "kind": "failed", "detail": error.message(),
                "caption": last["caption"], "table": last["table"], "set": [], "marked": [], "printed": "",
            }));
        }
        let notice = match () {
            _ if self.too_large => {
                format!(
                    "The replay stops here: it draws boards of at most {} cells.",
                    limits::PICTURE_CELLS.most
                )
            }
            _ if cut => format!(
                "The replay keeps the first {recorded} steps of this run, and then skips to its end."
            ),
            _ => String::new(),
        };
        let error = errors.first().map(|first| {
            let report: String = errors.iter().map(ToString::to_string).collect();
            json!({ "line": first.line().filter(|_| first.file() == Some(&script.name)), "report": report })
        });
        let lines: Vec<String> = script
            .text
            .lines()
            .take(MOST_LINES)
            .map(|line| escape::printable(&wording::clip(line, 2000)))
            .collect();
        let name = if script.path.is_none() && script.name == "<code>" {
            "lagno -e"
        } else {
            &script.name
        };
        let run = json!({
            "name": name, "lines": lines, "steps": self.steps, "glyphs": self.glyphs.all(), "boards": self.boards.items,
            "printed": printed, "error": error, "notice": notice,
        });
        let code = [
            include_str!("../../../web/board.js"),
            include_str!("../../../web/replay.js"),
        ]
        .concat();
        let code: String = code
            .split_inclusive('\n')
            .filter(|line| !line.starts_with("import "))
            .collect();
        let page = include_str!("../../../web/replay.html")
            .replace("/*style*/", include_str!("../../../web/style.css"));
        let page = page.replace("/*code*/", &code);
        // With no `<` in it, the data cannot close its element or open another.
        let (before, after) = page.split_once("{{run}}").unwrap_or_default();
        format!("{before}{}{after}", run.to_string().replace('<', "\\u003c"))
    }
}
