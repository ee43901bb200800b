# Trains the built-in champion ghosts. Whatever is not here is as in the notebook.
repeats: 5
generations: 40
population: 40

champion_hidden: 5
champion_generations: 600
champion_population: 80
champion_games: 10
search_games: 200
