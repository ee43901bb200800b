rules: {sight_limit: 50, tick_limit: 200}
coevolution_rules: {tick_limit: 200}
generations: 1
population: 4
games: 1
simulations: 8
budgets: [4, 8]
final_games: 4
repeats: 2
coevolution_generations: 2
coevolution_population: 4
stranger_games: 4
