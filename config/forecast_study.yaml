# How `./run forecast_study` reads and fits each study. To change it, give `--config forecast_config=FILE`.
data:
  outcome: rt
  participant: participant
  time: trial
  keep: {correct: 1}
  range: [151, 9999]
model:
  family: lognormal
