# Parameters of notebooks/pacman_beyond.ipynb; docs/beyond.md explains each.
ghosts: [po_comm]
training_simulations: 16
generations: 8
population: 16
games: 12
simulations: 64
budgets: [4, 16, 64]
scripted_pacmen: [po_pacman, teacher]
final_games: 200
repeats: 3
coevolution_rules: cig2017
coevolution_simulations: 4
coevolution_generations: 15
coevolution_population: 12
coevolution_opponents: 4
coevolution_games: 1
strangers:
- {pacman: po_pacman}
- {pacman: starter, pacman_sight: full}
- {pacman: nearest_pill, pacman_sight: full}
- {pacman: evolved_machine, pacman_sight: full}
stranger_games: 400
seed: 1
rules: cig2018
workers: null
device: cpu
