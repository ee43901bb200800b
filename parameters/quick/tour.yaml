# A few seconds of work, for tests.
generations: 2
population: 10
games_per_individual: 2
fresh_games: 20
