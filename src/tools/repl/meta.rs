//! The REPL's own commands, which start with `:`.

use std::path::Path;

use super::{Entry, FrontEnd, Repl};
use crate::Error;
use crate::base::diagnostic::{Problem, Sources, usage};
use crate::base::{escape, wording};
use crate::lang::ir::Stuck;
use crate::tools::manual;

/// Each name, what follows it, and what it does.
pub(crate) const COMMANDS: [(&str, &str, &str); 14] = [
    (
        "help",
        "[NAME or CODE]",
        "explain a built-in, an operation, a statement or a diagnostic",
    ),
    ("rules", "", "show the rules and endings in force"),
    (
        "hint",
        "[EFFORT]",
        "list the best few moves, after thinking for a time such as 5s, or a number of playouts",
    ),
    (
        "computer",
        "[PLAYERS]",
        "let the computer play for them, or else answer you; `off` stops it; an EFFORT may follow",
    ),
    (
        "as",
        "PLAYER",
        "show only what that player sees; `off` shows everything",
    ),
    ("levels", "", "list the levels"),
    ("level", "[NAME or N]", "start a level, by default the next"),
    ("redo", "", "take back the last `undo`"),
    (
        "reset",
        "",
        "go back to the start of the level, or to the last `use` or `:load`",
    ),
    ("load", "FILE", "use a script"),
    ("reload", "", "read the files again, and replay the entries"),
    (
        "save",
        "FILE",
        "write the entries as a script that ends in `expect board`",
    ),
    ("save!", "FILE", "the same, over an existing file"),
    ("quit", "", "leave, as Ctrl-D does"),
];

const INTRODUCTION: &str = "\
An entry is a command (place B at d3), a short form (d3), an expression (count(B)) or any statement.
Try `moves()`, `why COMMAND`, `undo`, `simulate 1000` and `use GAME`.
On the board, [x] has just changed and (x) is where a legal move goes.
";

impl<F: FrontEnd> Repl<F> {
    /// Says whether to go on.
    pub(super) fn meta(&mut self, command: &str) -> bool {
        let (name, argument) = command
            .split_once(char::is_whitespace)
            .unwrap_or((command, ""));
        let argument = &path_in(argument.trim());
        let home = argument
            .strip_prefix("~/")
            .zip(self.front_end().home())
            .map(|(rest, home)| home.join(rest).display().to_string());
        let argument = home.as_deref().unwrap_or(argument);
        let done = match (name, argument) {
            ("quit" | "q" | "exit", _) => return false,
            ("help" | "h" | "?", _) => self.help(argument),
            ("load" | "save" | "save!", "") => Err(usage(format!("`:{name}` needs a file"))
                .help(format!("for example `:{name} game.grid`"))),
            ("save" | "save!", _) => self.save(Path::new(argument), name == "save!"),
            ("load", _) => return self.enter(&format!("use {}", escape::quoted(argument))),
            ("rules", "") => self.rules(),
            ("hint", _) => self.hint(argument),
            ("computer", _) => self.computer(argument),
            ("as", _) => self.change_viewer(argument),
            ("levels", "") => self.list_levels(),
            ("level", _) => self.change_level(argument),
            ("redo", "") => self.redo(),
            ("reset", "") => self.reset(),
            ("reload", "") => self.reload(),
            _ => Err(usage(format!("there is no command `:{command}`"))
                .help("`:help` lists them; `undo` has no colon")
                .suggest(name, COMMANDS.map(|known| known.0))),
        };
        done.unwrap_or_else(|problem| {
            self.interpreter
                .host_mut()
                .report(&problem.resolve(&Sources::default()))
        });
        true
    }

    fn help(&mut self, topic: &str) -> Result<(), Problem> {
        let commands = COMMANDS
            .iter()
            .filter(|command| topic.is_empty() || command.0 == topic.trim_start_matches(':'));
        let commands: String = commands
            .map(|(name, argument, doc)| format!("  {:22} {doc}\n", format!(":{name} {argument}")))
            .collect();
        let own = self.interpreter.scope().declaration_of(topic).map(|span| {
            let excerpt = self.interpreter.sources().excerpt(span);
            format!(
                "{}:{}: {}\n",
                excerpt.file,
                excerpt.line,
                excerpt.text.trim()
            )
        });
        let page = if topic.is_empty() {
            INTRODUCTION.into()
        } else {
            own.unwrap_or_default()
                + &self.rules_where(|text| text.contains(&format!("rule {topic} ")))
                + &manual::about(topic)
        };
        if page.is_empty() && commands.is_empty() {
            return Err(usage(format!("there is no help on `{topic}`"))
                .help("Tab after `:help ` lists the topics")
                .suggest(topic, manual::topics()));
        }
        self.show(&(page + &commands));
        Ok(())
    }

    fn rules(&mut self) -> Result<(), Problem> {
        let rules = Some(self.rules_where(|_| true)).filter(|rules| !rules.is_empty());
        self.show(&rules.ok_or_else(|| {
            usage("there are no rules yet").help("declare one with `rule`, or `use` a game")
        })?);
        Ok(())
    }

    /// The source of the rules, endings and score that are wanted.
    fn rules_where(&self, wanted: impl Fn(&str) -> bool) -> String {
        let world = self.interpreter.world();
        let sources = self.interpreter.sources();
        let spans = world
            .rules
            .iter()
            .map(|rule| rule.span)
            .chain(world.endings.iter().map(|ending| ending.condition.span));
        let spans = spans.chain(world.constraints.iter().map(|constraint| constraint.span));
        let formulas = world
            .outs
            .iter()
            .chain(&world.estimates)
            .chain(&world.score)
            .chain(&world.payoff)
            .chain(&world.advantage)
            .chain(world.caption.as_ref().map(|caption| &caption.0));
        let spans = spans
            .chain(formulas.map(|formula| formula.span))
            .chain(world.hides.iter().map(|hide| hide.span));
        let texts = spans.map(|span| sources.text(span).to_owned());
        let stuck = (!world.players.is_empty()).then(|| match &world.stuck {
            Stuck::Pass(Some(body)) => sources.text(body.span).into(),
            Stuck::Depends(condition, _) => sources.text(condition.span).into(),
            Stuck::Pass(None) => "when stuck pass".into(),
            Stuck::Ends(verdict) => format!("when stuck {verdict:?}").to_lowercase(),
        });
        texts
            .chain(stuck)
            .filter(|text| wanted(text))
            .map(|text| escape::printable(&text) + "\n")
            .collect()
    }

    fn redo(&mut self) -> Result<(), Problem> {
        let (savepoint, entries) = self.undone.pop().ok_or_else(|| {
            usage("there is nothing to redo").help("`:redo` works straight after `undo`")
        })?;
        let before = self.interpreter.position().snapshot();
        self.interpreter.go_back(savepoint);
        self.entries.truncate(entries);
        self.draw(Some(&before));
        Ok(())
    }

    /// How many entries there are up to the last `use` or level.
    fn base(&self) -> usize {
        self.entries
            .iter()
            .rposition(|entry| entry.is_use() || entry.code.starts_with(super::levels::OPENING))
            .map_or(0, |last| last + 1)
    }

    fn reset(&mut self) -> Result<(), Problem> {
        let entries = self.entries[..self.base()].to_vec();
        self.replay(&entries, entries.len()).map(drop)
    }

    fn reload(&mut self) -> Result<(), Problem> {
        let entries = [&self.entries[..], &self.unplayed].concat();
        let base = self.base();
        match self.replay(&entries, base)? {
            played if played == entries.len() => self.say(&format!(
                "reloaded, and replayed {}",
                entries_counted(played - base)
            )),
            played => {
                let code = escape::printable(&wording::clip(&entries[played].code, 60));
                let later = entries_counted(entries.len() - played - 1);
                self.say(&format!(
                    "entry {}, `{code}`, is now refused; it and {later} after it wait for the next :reload",
                    played + 1 - base
                ));
                self.unplayed = entries[played..].to_vec();
            }
        }
        Ok(())
    }

    /// Starts again and makes the entries, up to one that fails; says how many were made. If one of
    /// the first `needed` fails, everything stays as it was.
    pub(super) fn replay(&mut self, entries: &[Entry], needed: usize) -> Result<usize, Problem> {
        let kept = (
            self.interpreter.snapshot(),
            std::mem::take(&mut self.entries),
            std::mem::take(&mut self.unplayed),
            std::mem::take(&mut self.undone),
        );
        self.interpreter.restore(self.start.clone());
        self.set_replaying(true);
        let failure: Option<(usize, Error)> = entries
            .iter()
            .enumerate()
            .find_map(|(n, entry)| Some((n, self.accept(&entry.code).err()?)));
        self.set_replaying(false);
        let played = failure.map_or(entries.len(), |(n, error)| {
            self.report(&error);
            n
        });
        if played < needed {
            self.interpreter.restore(kept.0);
            self.entries = kept.1;
            self.unplayed = kept.2;
            self.undone = kept.3;
            return Err(
                usage("the game cannot be loaded again, so nothing has changed")
                    .help("mend the file, and try once more"),
            );
        }
        let commands = self.interpreter.commands_made();
        self.unasked.retain(|&command| command < commands);
        if played == entries.len() {
            self.begin()
        } else {
            self.draw(None)
        }
        Ok(played)
    }

    pub(super) fn set_replaying(&mut self, replaying: bool) {
        self.replaying = replaying;
        self.interpreter.host_mut().mute(replaying);
    }
}

fn entries_counted(count: usize) -> String {
    if count == 1 {
        "1 entry".into()
    } else {
        format!("{count} entries")
    }
}

/// A path as it is typed, in quotes or not, or as Tab completes it.
fn path_in(argument: &str) -> String {
    // The characters that completion puts a backslash before.
    let (path, escaped) = match argument.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let path = &argument[1..];
            (
                path.strip_suffix(quote).unwrap_or(path),
                if quote == '"' { "\"$\\`" } else { "" },
            )
        }
        _ => (argument, " \t\"\\'`@$><=;|&{("),
    };
    let mut chars = path.chars().peekable();
    let mut unescaped = String::new();
    while let Some(c) = chars.next() {
        unescaped.push(
            chars
                .next_if(|&next| c == '\\' && cfg!(unix) && escaped.contains(next))
                .unwrap_or(c),
        );
    }
    unescaped
}
