# Parameters of notebooks/cbr_learning.ipynb; docs/experiments.md explains each.
teacher: teacher
ghosts: legacy
rules: original  # the original maze, with fruit and full sight
demonstrations: 33
replay_files: []  # to learn from instead of the teacher, such as the Java framework's

ties: time  # which of equally similar cases wins
k: 5
population: 30  # of the GA that evolves the weights
generations: 20
games_per_individual: 30
rounds: 12  # of the learning cycle
games_per_round: 100
trial_games: 200  # to try each change to the case base

fresh_games: 1000
repeats: 5
seed: 1
workers: null  # all cores
device: cpu
