from pathlib import Path

PROJECT = Path(__file__).parents[2]


def pytest_generate_tests(metafunc):
    if "library_name" in metafunc.fixturenames:
        metafunc.parametrize("library_name", sorted(path.stem for path in PROJECT.glob("scripts/games/*.grid")))
