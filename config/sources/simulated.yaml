# What generates every simulated data set. The designs are the paper's. The values are ours: plausible round
# numbers, not fitted to any published result.
format: 1
seed: 1

stand_ins:
  emg: # log ratio to the baseline, over seconds
    groups: {placebo: 40, drug A: 45, drug B: 45}
    trials: 96
    conditions:
      "CS:angry to happy": {a: -0.15, b: 0, half_life: 1.5}
      "CS:happy to angry": {a: 0.1, b: 0, half_life: 1}
      "ZM:angry to happy": {a: 0.25, b: 0, half_life: 1.5}
      "ZM:happy to angry": {a: -0.1, b: 0, half_life: 0.75}
    sd_a: 0.08
    sd_b: 0
    sd_log_half_life: 0.3
    correlation: 0.3
    log_sigma: {a: -1.6, b: -1.6, half_life: 1}
    sd_log_sigma: 0.3
    phi: 0.7
  self_reference: # log seconds, over trials
    groups: {all: 25}
    trials: 176
    conditions:
      "match:you": {a: -0.45, b: 0.25, half_life: 12}
      "match:stranger": {a: -0.25, b: 0.4, half_life: 12}
      "nomatch:you": {a: -0.2, b: 0.4, half_life: 15}
      "nomatch:stranger": {a: -0.2, b: 0.35, half_life: 15}
    sd_a: 0.15
    sd_b: 0.2
    sd_log_half_life: 0.3
    correlation: 0.7
    log_sigma: {a: -1.4, b: -0.8, half_life: 15}
    sd_log_sigma: 0.1
  search: # log seconds, over the trials of a block
    groups: {short-long: 18, long-short: 18, long-long: 14}
    trials: 96
    conditions:
      "long first:absent": {a: 0.5, b: 1.5, half_life: 15}
      "long after long:absent": {a: 0.5, b: 1, half_life: 8}
      "long after short:absent": {a: 0.3, b: 1, half_life: 20}
      "long first:present": {a: -0.15, b: 0.05, half_life: 12}
      "long after long:present": {a: -0.15, b: -0.1, half_life: 12}
      "long after short:present": {a: -0.2, b: -0.1, half_life: 12}
    sd_a: 0.2
    sd_b: 0.25
    sd_log_half_life: 0.3
    log_sigma: {a: -1.2, b: -1.2, half_life: 1}
  capture: # log odds of landing on the target, over seconds from a latency of 80 ms
    groups: {all: 12}
    trials: 400
    conditions:
      all: {a: 2, b: -2.5, half_life: 0.1}
    sd_a: 0.5
    sd_b: 0.5
    sd_log_half_life: 0.3

series:
  no_trend: {points: 200, start: 1, sd: 0.5} # Figure 9 and Table 3
  linear_trend: {points: 200, step: 0.01, start: 1.5, slope: -1, sd: 0.5} # Figure 10
  asymptotic_trend: {points: 500, curve: {a: 1, b: 3, half_life: 15}, sd: 0.3} # Figure 2
