# The raw data of the paper's examples. An example runs on the files in data/supplied/NAME/ or, if there are none, on
# a simulated stand-in. data/README.md lists the columns that each needs. To use files that are laid out otherwise,
# add keys such as these to its section:
#
#   columns: {participant: observer, label: cue, rt: RT_ms, trial: null}   # ours: yours
#   levels: {label: {SELF: you, OTHER: stranger}}                          # our column: {your level: ours}
#   seconds: 0.001                                                         # your unit of time
format: 1

emg:
  baseline: 0.5
  epoch: 5
  bin: 0.5 # ours
  outlier_sds: 2

self_reference:
  fastest: 0.1
  slowest: 9

search:
  fastest: 0.2 # ours
  slowest: 15 # ours
  least_accuracy: 0.75
  slowest_median: 10
  slowest_present_median: 2.5 # ours: the paper removed someone at 3 s, and kept everyone under 1.25 s

capture:
  fastest: 0.08 # ours
  slowest: 1 # ours
