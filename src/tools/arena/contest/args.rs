//! Who is to play, and on what terms.

use std::time::Duration;

use clap::Args;

use crate::base::diagnostic::{Problem, usage};
use crate::search::Effort;
use crate::tools::arena::words::Protocol;
use crate::tools::system::dialogue::command_words;

#[derive(Args)]
pub(crate) struct MatchArgs {
    /// A script, or the name of a game in the library
    #[arg(value_name = "FILE or GAME")]
    pub game: String,
    /// `think`, `think:EFFORT`, or `ugi:`, `uci:` or `gtp:` and a command; give it twice
    #[arg(long = "player", value_name = "PLAYER", required = true)]
    pub players: Vec<String>,
    /// How many games, in pairs that swap the seats [default: 20; with --sprt, 100000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub games: Option<u64>,
    /// For each move: a time such as 2s or 50ms, or a number of nodes [default: 100ms]
    #[arg(long, value_name = "EFFORT", conflicts_with = "check_moves")]
    pub thinking: Option<Effort>,
    /// How many random moves open each pair of games [default: 2]
    #[arg(long, value_name = "N", conflicts_with = "check_moves")]
    pub opening: Option<usize>,
    /// Stop once it is settled whether the first player leads by the one Elo or by the other
    #[arg(long, value_name = "ELO,ELO", num_args = 0..=1, default_missing_value = "0,20", value_parser = bounds, allow_negative_numbers = true, conflicts_with = "check_moves")]
    pub sprt: Option<[f64; 2]>,
    /// Play no match: compare each program's legal moves with the script's, along random games
    #[arg(long)]
    pub check_moves: bool,
}

fn bounds(text: &str) -> Result<[f64; 2], String> {
    let elo = |part: &str| {
        part.trim()
            .parse::<f64>()
            .ok()
            .filter(|elo| elo.abs() < 2000.0)
    };
    let pair = text
        .split_once(',')
        .and_then(|(low, high)| Some([elo(low)?, elo(high)?]));
    pair.filter(|[low, high]| low < high)
        .ok_or_else(|| "give a lower and a higher Elo, such as 0,20".into())
}

/// A player, as the command line has it.
pub(super) struct Entrant {
    pub name: String,
    pub kind: Kind,
}

pub(super) enum Kind {
    Think(Effort),
    Program(Protocol, Vec<String>),
}

/// What a player is given for a move, and how long it may take over any answer.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub thinking: Effort,
    pub timeout: Duration,
}

impl MatchArgs {
    pub(super) fn terms(&self, timeout: Option<Duration>) -> Result<Terms, Problem> {
        let thinking = self
            .thinking
            .unwrap_or(Effort::Time(Duration::from_millis(100)));
        let time = if let Effort::Time(time) = thinking {
            time
        } else {
            Duration::ZERO
        };
        if timeout.is_some_and(|timeout| timeout <= time) {
            return Err(
                usage("--timeout would forfeit a player who takes the time of --thinking")
                    .help("raise the one, or lower the other"),
            );
        }
        Ok(Terms {
            thinking,
            timeout: timeout.unwrap_or(
                time.saturating_mul(2)
                    .saturating_add(Duration::from_secs(30)),
            ),
        })
    }

    pub(super) fn entrants(&self, terms: Terms) -> Result<Vec<Entrant>, Problem> {
        let entrant = |name: &String| {
            let (kind, rest) = name.split_once(':').unwrap_or((name, ""));
            let protocol = [Protocol::Ugi, Protocol::Uci, Protocol::Gtp]
                .into_iter()
                .find(|protocol| protocol.name() == kind);
            let unknown = || {
                usage(format!("`{name}` is not a player")).help("write `think:1000`, or `ugi:`, `uci:` or `gtp:` and a command, as in 'uci:./mine'")
            };
            let kind = match protocol {
                Some(protocol) => Kind::Program(protocol, command_words("--player", rest)?),
                None if name == "think" => Kind::Think(terms.thinking),
                None => Kind::Think(
                    rest.parse()
                        .ok()
                        .filter(|_| kind == "think")
                        .ok_or_else(unknown)?,
                ),
            };
            Ok(Entrant {
                name: name.clone(),
                kind,
            })
        };
        self.players.iter().map(entrant).collect()
    }
}
