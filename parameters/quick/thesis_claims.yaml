# A few seconds of work, for tests.
repeats: 3
fresh_games: 10
creation_games: 3
