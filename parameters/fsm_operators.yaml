# Parameters of notebooks/fsm_operators.ipynb; docs/experiments.md explains each.
replacement: [worst, random, tournament, parents]
mutation: [one_gene, interchange]
crossover: [one_point, multi_point, plain, blx, arithmetic, uniform]
selection: [ranking, tournament]
population: 100
generations: 500
games_per_individual: 10
gene_scale: 100

offspring: 2  # the paper leaves the settings in this block open
crossover_rate: 0.9
mutation_rate: 0.1
tournament_size: 3
pill_radius: 60  # steps; without one, she counts the whole level
use_edible_time: false
ghosts: starter
rules: classic
readings:  # the others, each with its changes to the block above
  edible time used: {use_edible_time: true}
  pills of the whole level: {pill_radius: null}
reading_repeats: 5  # of each of those
stage_readings: []  # those of them that also repeat the four stages, at 11 times the cost

paper_chromosome: [120, 14, 324, 75]
repeats: 10
seed: 1
fresh_games: 500  # to score each run's champion again
final_games: 2000  # to score the best of those once more
workers: null  # all cores
device: cpu
