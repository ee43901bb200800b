# Every claim under every reading.
readings:
  shared sighting: {shared_sighting: true}
  random move: {random_if_illegal: true}
  shared sighting and random move: {shared_sighting: true, random_if_illegal: true}
  random move under cig2018: {random_if_illegal: true, rules: cig2018}
  looking only at choices: {looks_only_at_choices: true}
  three runs pooled: {pooled_runs: 3}
