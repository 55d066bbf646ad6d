"""`think` against OpenSpiel's MCTSBot, with one thread and the same time a move for each.

Usage: python3 benches/match.py [PATH TO LAGNO [GAMES [TIME A MOVE]]]. Needs `pip install open_spiel`.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from spiel_bot import GAMES
from timing import lagno

BOT = Path(__file__).resolve().with_name("spiel_bot.py")
SETTINGS = {"go": ["--set", "size=7"]}


def main() -> None:
    count, thinking = (sys.argv[2:] or ["40"])[0], (sys.argv[3:] or ["50ms"])[0]
    for game in GAMES:
        players = ["--player", "think", "--player", "ugi:" + shlex.join([sys.executable, str(BOT), game])]
        terms = ["--games", count, "--thinking", thinking, "--message-format", "json", *SETTINGS.get(game, [])]
        # The scripts of any forfeits are not wanted.
        with tempfile.TemporaryDirectory() as folder:
            result = json.loads(subprocess.check_output([Path(lagno()).resolve(), "match", game, *players, *terms], cwd=folder))
        ours, theirs = result["players"]
        print(f"{game}: {ours['points']:g} of {count}, with {theirs['forfeits']} forfeited by OpenSpiel", flush=True)


if __name__ == "__main__":
    main()
