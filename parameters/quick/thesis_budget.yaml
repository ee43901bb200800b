# A few seconds of work, for tests.
repeats: 3
fresh_games: 10
large_repeats: 2
large_generations: 3
large_population: 12
large_games_per_individual: 3
playoff_games: 10
final_games: 50
