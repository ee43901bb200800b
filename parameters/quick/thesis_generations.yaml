# A few seconds of work, for tests.
repeats: 3
fresh_games: 10
