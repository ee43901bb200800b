# A few seconds of work, for tests.
repeats: 2
generations: 2
population: 4
fresh_games: 5
