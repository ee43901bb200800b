# Every claim under every reading.
readings:
  earliest case: {ties: earliest}
  random ties: {ties: random}
  random ghosts: {ghosts: random}
  random starts: {random_start: true}
reading_repeats: 30
