# A few seconds of work, for tests.
repeats: 2
demonstrations: 3
population: 4
generations: 1
games_per_individual: 2
rounds: 2
games_per_round: 5
trial_games: 5
fresh_games: 10
