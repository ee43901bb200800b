# Parameters of notebooks/cbr_acquisition.ipynb; docs/experiments.md explains each.
teacher: teacher
demonstrations: 33
states: [250, 200, 150, 125, 75, 50, 40, 20]  # 99, 29 and 1 are added for the claims
test_games: 200
repeats: 30

ties: time  # the paper leaves the settings in this block open
ghosts: legacy
random_start: false
rules: original  # the original maze, with fruit and full sight
readings:  # the others, each with its changes to the block above
  earliest case: {ties: earliest}
  random starts: {random_start: true}
reading_repeats: 10  # of those, and of the controls' curves

seed: 1
workers: null  # all cores
device: cpu
