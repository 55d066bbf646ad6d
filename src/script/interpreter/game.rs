//! A game as a value: what a script declares, and the position that it leaves.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use super::frozen::Frozen;
use super::{Batch, Error, Interpreter, Move, Observers, Options, State, Step};
use crate::base::diagnostic::{Code, Diagnostic, Problem};
use crate::engine::actions::ActionSpace;
use crate::engine::tensor::Tensor;
use crate::lang::check::{Role, no_such_option};
use crate::lang::ir::Tier;
use crate::model::position::Position;
use crate::script::host::{Capture, Host};
use crate::script::run::Session;

/// All that a [`Game`] is made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Script {
    /// What diagnostics call it, and the path that `use "…"` and `file()` are relative to.
    pub name: String,
    /// Its text.
    pub source: String,
    /// Values for its `option`s, as `--set` takes them.
    pub settings: BTreeMap<String, String>,
    /// Overrides every `seed` statement.
    pub seed: Option<u64>,
    /// The files that it reads. The host is asked for any others.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Script {
    /// A script with no settings and no files.
    pub fn new(name: &str, source: &str) -> Self {
        Self {
            name: name.into(),
            source: source.into(),
            ..Self::default()
        }
    }

    /// The same, from a file's bytes in any encoding that the program reads.
    pub fn decode(name: &str, bytes: Vec<u8>) -> Self {
        Self::new(name, &crate::base::encoding::decode(bytes).0)
    }
}

/// The rules of a game or a puzzle, and where it starts.
///
/// It never changes, a clone is only another handle, and threads can share it. Two games are equal
/// if their scripts are.
#[derive(Clone)]
pub struct Game(Arc<Definition>);

struct Definition {
    script: Script,
    frozen: Arc<Frozen>,
    start: Position,
    session: Session,
    actions: OnceLock<Arc<ActionSpace>>,
    tensor: OnceLock<Tensor>,
}

impl Game {
    /// Runs a script that reads no file, such as `use lagno with size = 6`. What it prints is
    /// dropped.
    pub fn new(source: &str) -> Result<Self, Error> {
        Self::load(
            Script::new("<game>", source),
            &Options::default(),
            &mut Capture::default(),
        )
    }

    /// Runs a script, leaving out its tests. The limits of `options` apply to that, and afresh to
    /// each later call.
    pub fn load(mut script: Script, options: &Options, host: &mut dyn Host) -> Result<Self, Error> {
        script.seed = script.seed.or(options.seed);
        let mut options = options.clone();
        options.seed = script.seed;
        let mut interpreter = Interpreter::with_options(
            Keeper {
                host,
                files: &mut script.files,
            },
            &options,
        );
        interpreter.set_options(script.settings.clone().into_iter().collect());
        let source = super::script(&script.name, &script.source);
        let (checked, _) = interpreter.attempt(source, Role::Script, Observers::default())?;
        if let Some(name) = script
            .settings
            .keys()
            .find(|&name| checked.options.iter().all(|known| known.name != *name))
        {
            let problem = Problem::new(
                Code::UnknownName,
                format!("this game has no option called `{name}`"),
            );
            return Err(interpreter.failure(no_such_option(problem, name, &checked.options)));
        }
        interpreter.set_options(Vec::new());
        interpreter.outcome()?;
        let frozen = Arc::new(interpreter.freeze(Vec::new()));
        let (mut start, mut session) = interpreter.into_play();
        session.forget(&mut start);
        Ok(Self(Arc::new(Definition {
            script,
            frozen,
            start,
            session,
            actions: OnceLock::new(),
            tensor: OnceLock::new(),
        })))
    }

    /// What it was made from, with every file that it read. Loading that gives an equal game.
    pub fn script(&self) -> &Script {
        &self.0.script
    }

    /// The names of the players, in turn order. A puzzle has none.
    pub fn players(&self) -> Vec<&str> {
        let world = &self.0.frozen.world;
        (0..world.players.len() as u8)
            .map(|turn| world.player_name(turn))
            .collect()
    }

    /// The players who win together. One who is in no `team` is alone in one.
    pub fn teams(&self) -> Vec<Vec<&str>> {
        let world = &self.0.frozen.world;
        let teams = world.teams().filter(|_| !world.players.is_empty());
        teams
            .map(|team| {
                world
                    .members(team)
                    .map(|player| world.player_name(player))
                    .collect()
            })
            .collect()
    }

    /// Whether it has a `chance rule`.
    pub fn has_chance(&self) -> bool {
        self.0.frozen.world.has(Tier::Chance)
    }

    /// Whether it has a `hide` or a `secret rule`.
    pub fn has_secrets(&self) -> bool {
        self.0.frozen.world.has_secrets
    }

    /// Whether it declares a `payoff`. Without one, each is 1, 0 or -1.
    pub fn has_payoff(&self) -> bool {
        self.0.frozen.world.payoff.is_some()
    }

    /// The position that the script leaves.
    pub fn start(&self) -> State {
        State::new(
            self.clone(),
            self.0.frozen.clone(),
            self.0.start.clone(),
            self.0.session.clone(),
        )
    }

    /// The state that has this [history](State::history).
    pub fn replay(&self, history: &[Step]) -> Result<State, Error> {
        let mut state = self.start();
        for step in history {
            state.take(step)?;
        }
        Ok(state)
    }

    /// `count` games from the start. The seed decides their chance, and their random actions.
    pub fn batch(&self, count: usize, seed: u64) -> Result<Batch, Error> {
        self.batch_on(count, seed, NonZeroUsize::MIN)
    }

    /// The same games, shared out among so many threads.
    pub fn batch_on(&self, count: usize, seed: u64, threads: NonZeroUsize) -> Result<Batch, Error> {
        Batch::on(
            self,
            count,
            seed,
            threads,
            self.0.frozen.settings.search.isa,
        )
    }

    /// How many actions there are. They are numbered from 0, by rule and then by the values of its
    /// `in` slots.
    ///
    /// One number means one move in every position. It is an error if nothing bounds the values of
    /// some slot.
    pub fn action_count(&self) -> Result<u32, Error> {
        Ok(self.actions()?.count())
    }

    /// The action that makes a move. A move of chance has none.
    pub fn action(&self, one: &Move) -> Result<Option<u32>, Error> {
        let is_ours = self.0.frozen.world.has_rule_of(&one.one);
        Ok(self.actions()?.action(&one.one.pick()).filter(|_| is_ours))
    }

    pub(super) fn tensor(&self) -> Result<&Tensor, Error> {
        if let Some(tensor) = self.0.tensor.get() {
            return Ok(tensor);
        }
        let plan = |evaluator: &mut crate::engine::eval::Evaluator| {
            let tensor = Tensor::new(evaluator.world, evaluator.machine);
            // An analysis that was cut short would have given other planes.
            evaluator.machine.budget.settle()?;
            Ok(tensor)
        };
        let tensor = self.start().interpreter().question("planes", plan)?;
        Ok(self.0.tensor.get_or_init(|| tensor))
    }

    pub(super) fn actions(&self) -> Result<&Arc<ActionSpace>, Error> {
        if let Some(actions) = self.0.actions.get() {
            return Ok(actions);
        }
        let number = |evaluator: &mut crate::engine::eval::Evaluator| {
            Ok(ActionSpace::new(evaluator.world, evaluator.machine)?)
        };
        let actions = self.start().interpreter().question("actions", number)?;
        Ok(self.0.actions.get_or_init(|| Arc::new(actions)))
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.script() == other.script()
    }
}

impl Eq for Game {}

impl Hash for Game {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.script().hash(hasher);
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Game").field(&self.script().name).finish()
    }
}

/// Keeps each file that its host reads.
struct Keeper<'k> {
    host: &'k mut dyn Host,
    files: &'k mut BTreeMap<PathBuf, Vec<u8>>,
}

/// It gives no standard input, which could not be read a second time.
impl Host for Keeper<'_> {
    fn print(&mut self, text: &str) -> io::Result<()> {
        self.host.print(text)
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.host.warn(warning);
    }

    fn debug(&mut self, text: &str) {
        self.host.debug(text);
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        if !self.files.contains_key(path) {
            self.files.insert(path.into(), self.host.read_file(path)?);
        }
        Ok(self.files[path].clone())
    }
}
