# A few seconds of work, for tests.
generations: 2
games: 2
fresh_games: 30
