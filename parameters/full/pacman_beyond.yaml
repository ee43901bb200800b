# Trains the built-in champion Pac-Man. Whatever is not here is as in the notebook.
training_simulations: 24
generations: 25
population: 24
games: 24
simulations: 128
budgets: [4, 16, 64, 256]

repeats: 5
coevolution_generations: 40
