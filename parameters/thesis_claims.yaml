# Parameters of notebooks/thesis_claims.ipynb; docs/experiments.md explains each.
shared_sighting: false  # this block holds our reading of section 4.2.3
random_if_illegal: false
looks_only_at_choices: false
pooled_runs: 1  # that a row of the thesis's tables summarises
rules: cig2017  # a preset, or options such as {tick_limit: 4000}
readings:  # the others, each with its changes to the block above
  shared sighting and random move: {shared_sighting: true, random_if_illegal: true}
  random move under cig2018: {random_if_illegal: true, rules: cig2018}
  three runs pooled: {pooled_runs: 3}

repeats: 30
seed: 1
fresh_games: 100  # to score each run's best table again
creation_games: 20  # to score each table of its first generation again
pacman: po_pacman

games_per_individual: 1
selection: inverse_proportional
crossover: two_point
mutation: one_gene
elites: 0

workers: null  # all cores
device: cpu
