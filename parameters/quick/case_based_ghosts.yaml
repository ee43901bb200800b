# A few seconds of work, for tests.
generations: 1
fresh_games: 30
