rules: {tick_limit: 400}
repeats: 2
generations: 1
population: 4
games: 1
fresh_games: 4
sight_limits: [20, 100]
champion_generations: 1
champion_population: 4
champion_games: 1
final_games: 4
search_games: 2
