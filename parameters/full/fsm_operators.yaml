# Every claim under every reading.
readings:
  edible time used: {use_edible_time: true}
  pills within 40: {pill_radius: 40}
  pills of the whole level: {pill_radius: null}
  ten children: {offspring: 10}
stage_readings: [edible time used, pills within 40, pills of the whole level, ten children]
reading_repeats: 10
