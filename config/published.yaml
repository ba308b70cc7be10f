# What Clarke and Hunt (2025) report. It is shown beside results from supplied data and from the simulated series.
format: 1
table_1:
  three_models: {stationary: 0.071, linear: 0.042, asymptotic: 0.887}
  four_models: {stationary: 0.087, linear: 0.022, asymptotic: 0.285, asymptotic_sigma: 0.606}
table_2:
  a: {"match:stranger": "> .99", "nomatch:you": "> .99", "nomatch:stranger": "> .99"}
  b: {"match:stranger": ".97", "nomatch:you": ".82", "nomatch:stranger": ".80"}
  r: {"match:stranger": ".87", "nomatch:you": ".67", "nomatch:stranger": ".63"}
table_3:
  1: {a: [0.9, 1.08], b: [0.79, 1.33], r: [-2.43, 2.68]}
  5: {a: [-1.46, 2.50], b: [0.139, 1.11], r: [-13, 11.8]}
figure_2_crossing: 100
examples:
  emg: {participants: "40"}
  emg_drug: {participants: "130"}
  self_reference:
    participants: "25"
    too_fast: "12"
    too_slow: "14"
    errors: "295"
    kept: "4,079"
    dropped: "26"
    sd: "0.45"
    sigma: "[0.26, 0.34]"
  search:
    participants: "43"
    extreme: "167"
    dropped: "6"
    asymptotic: ".846"
    linear: ".091"
    stationary: ".063"
