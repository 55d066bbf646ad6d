//! The designer's report: many games at several strengths, and what they show.

mod levels;
mod report;

use std::time::{Duration, Instant};

pub(crate) use levels::LevelReport;
pub(crate) use report::Report;

use crate::base::diagnostic::{Code, Problem, Sources};
use crate::engine::eval::Eval;
use crate::engine::tree::Tally;
use crate::search::{Effort, Match, MatchResults, Search};

/// Good play has the effort at which about so many games fit in its time, within these bounds.
const GAMES_WANTED: f64 = 120.0;
const EFFORTS: [u64; 10] = [20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000];
/// With fewer playouts, good play is weak.
const USEFUL_EFFORT: u64 = 100;
/// The weaker players have so many times fewer playouts.
const HANDICAP: u64 = 5;

pub(crate) struct Samples {
    /// Random games that were watched move by move, and how many were played in all with what
    /// results.
    random: MatchResults,
    many: (u64, Tally),
    /// Playouts a move in good play, and for a weaker player.
    efforts: [u64; 2],
    good: MatchResults,
    /// One good player among weaker ones. Its wins come first.
    uneven: Option<MatchResults>,
    /// That was allowed for it all.
    time: Duration,
    /// About how long it would have to be for good play to get enough games, if it did not.
    time_needed: Option<Duration>,
}

pub(crate) fn sample(
    search: &mut Search,
    time: Duration,
    seed: u64,
    sources: &Sources,
) -> Eval<Samples> {
    let settings = search.settings;
    let players = usize::from(search.evaluator.world.turns());
    search.asked = Some("assess");
    // Bounded so that adding it to the clock cannot overflow.
    let time = time.min(Duration::from_secs(u32::MAX.into()));
    let end = |search: &mut Search| {
        search
            .stats
            .take()
            .iter()
            .for_each(|stats| settings.tell(stats, sources))
    };
    if search.think(Effort::Playouts(0), seed, 1)?.moves.is_empty() {
        let problem = Problem::new(
            Code::GameOver,
            "there is no move to make, so there is no game to assess",
        );
        return Err(problem
            .help("the script needs a `rule`, and must leave the game at its start")
            .into());
    }
    end(search);
    let mut seeds = seed..;
    let mut play = |search: &mut Search, share: f64, efforts: &[u64], rotates: bool| {
        let start = Instant::now();
        let seed = seeds.next().unwrap_or(0);
        let deadlines =
            Some([share, share + share.min(0.1)].map(|share| start + time.mul_f64(share)));
        let played = search.play(Match {
            games: u64::MAX >> 1,
            seed,
            efforts,
            rotates,
            deadlines,
        })?;
        end(search);
        Eval::Ok((played, start.elapsed()))
    };

    let (random, _) = play(search, 0.1, &vec![0; players], false)?;
    let mut many = (random.games(), random.tally.clone());
    let mut taken = Duration::ZERO;
    let deadline = Instant::now() + time / 6;
    while taken < time / 25 {
        let start = Instant::now();
        let games = if taken.is_zero() {
            many.0.max(1)
        } else {
            3 * many.0
        };
        let tally = search.within(Some(deadline), |search| search.simulate(games, seed))?;
        end(search);
        let Some(tally) = tally else { break };
        many = (games, tally);
        taken = start.elapsed().max(Duration::from_nanos(1));
    }

    let share = if players == 1 { 0.7 } else { 0.42 };
    let last_batch = taken;
    let (pilot, taken) = play(search, 0.05, &vec![EFFORTS[1]; players], false)?;
    let games_at_pilot = pilot.games() as f64 * share * time.as_secs_f64() / taken.as_secs_f64();
    let fits = |effort: &u64| *effort as f64 * GAMES_WANTED <= EFFORTS[1] as f64 * games_at_pilot;
    let strong = EFFORTS.into_iter().rfind(fits).unwrap_or(EFFORTS[0]);
    let (good, taken) = play(search, share, &vec![strong; players], false)?;
    // With no game of good play to go by, one is taken to be as long as a random one, and to need
    // every playout.
    let random_game = last_batch.as_secs_f64() / many.0.max(1) as f64;
    let moves = many.1.moves as f64 / many.0.max(1) as f64;
    let good_game = match good.games() {
        0 => (random_game * moves * strong as f64).max(2.0 * taken.as_secs_f64()),
        games => taken.as_secs_f64() / games as f64,
    };
    let needed = good_game * (USEFUL_EFFORT as f64 / strong as f64).max(1.0) * GAMES_WANTED / share;
    let is_short = good.games() < report::ENOUGH || strong < USEFUL_EFFORT;
    let time_needed = Duration::try_from_secs_f64(needed)
        .ok()
        .filter(|_| is_short);
    let mut efforts = vec![strong / HANDICAP; players];
    efforts[0] = strong;
    let uneven = (players > 1)
        .then(|| play(search, 0.28, &efforts, true))
        .transpose()?
        .map(|played| played.0);
    Ok(Samples {
        random,
        many,
        efforts: [strong, strong / HANDICAP],
        good,
        uneven,
        time,
        time_needed,
    })
}
