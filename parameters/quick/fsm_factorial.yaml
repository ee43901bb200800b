# A few seconds of work, for tests.
repeats: 2
population: 6
generations: 4
games_per_individual: 2
fresh_games: 5
final_games: 20
rematch_repeats: 2
