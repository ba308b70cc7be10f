# The public data of `./run open_data`. data/README.md credits them. A source with no `url` is read from the folder
# that ASYMREG_DATA_MIRROR names, and is skipped if it is not there.
format: 1

self_reference:
  url: https://raw.githubusercontent.com/Chuan-Peng-Lab/SPE_Database/36ffb9c40c30599501ae4c20dbffe957be6c3fbe/1_Clean_Data/Haciahmet_2023_Psy
  checksums:
    self-reference/Haciahmet_2023_Psy_Exp1_Clean.csv: 5f0861c6ae79121d307b023a4e6a14a6de54dbed91c8b1974f60a92700bd0e0f
  columns: {participant: Subject, trial: null, match: Matching, label: Label, rt: RT_ms, correct: ACC}
  levels:
    match: {Matching: match, Nonmatching: nomatch}
    label: {Ich: you, Fremder: stranger}
  seconds: 0.001
  fastest: 0.1
  slowest: 9

emg:
  url: https://raw.githubusercontent.com/GNilsonne/Data-and-analysis-code-Oxazepam-and-emotion-2/f02337bd0b563f59cb9d128a2312d2ddc1716b90/FMOV
  checksums:
    emg/raw/10_FMOV_preprocessed.txt: fbfe4febd2e0c4c45c64aa91bb4c2b3b8ca09caae87483048809b6aef0cf59a7
    emg/raw/15_FMOV_preprocessed.txt: 97cf024fe247e142e7173c751a8f2f1b4b989dcbbcbf4240c9420d8bca7add20
    emg/raw/16_FMOV_preprocessed.txt: 12eb3d9ba3da4e093d2899758df372a070d12fd30ddb89cb13328dbfff667810
    emg/raw/18_FMOV_preprocessed.txt: 348a5b62fddcb52d6e8178e401ce65653c1c9cb03549576fd18381f6825b9422
    emg/raw/21_FMOV_preprocessed.txt: ebbb805eb7a1e930dcb2db399322fb9dbfcbbdb72d8c92af534c708bb2e99b97
    emg/raw/23_FMOV_preprocessed.txt: 583245b301a4037b857916c96d0353ecd427eb5f5db050a2a4d23c291d7c4918
    emg/raw/25_FMOV_preprocessed.txt: e4b08e7011343e2b7f397e5189a91cf135e30ea99a7096eca9b8f40958c9bf4a
    emg/raw/27_FMOV_preprocessed.txt: ae949283dd69ccb6ebfd6967d9b54fce3089c6954159231c53601c50c68800de
    emg/raw/28_FMOV_preprocessed.txt: 294e51d71a369a20d7978e0ae255b7b9a457147ca16df298988d457188584cf8
    emg/raw/31_FMOV_preprocessed.txt: 7931dd895b2290c6181e0371dc9599856898691e576c4ac54c15cfe63c5a1456
    emg/raw/32_FMOV_preprocessed.txt: 54418654fec1ed1368df50b1f4293ce2c960d0635134ab43be8a68335d1da4f8
    emg/raw/35_FMOV_preprocessed.txt: b26931dba3fa39158bcc76ba549331343f66225a9b96b10b6f444595f3792f55
    emg/raw/38_FMOV_preprocessed.txt: 7bd96004d2d86e5370728d91b86b6430a908d561836306ad09b41f8e6417bf80
    emg/raw/40_FMOV_preprocessed.txt: a444b2c9e6007db63cc2830a4408c1ef9f070fb6e97fb5cd469ce686c4a58cb9
    emg/raw/42_FMOV_preprocessed.txt: 3f65edfa8aef9ee3ad2466ae2fd75fe0c8ae049d4107a56b9fb5126362d7883c
    emg/raw/45_FMOV_preprocessed.txt: b9c3ed92910aec9e3911e762064917c54f267624ad0ec3a0ea39ca87379ce84b
    emg/raw/46_FMOV_preprocessed.txt: 007b3757f1e956997b5953e4940c3dcb7699ac2f5164db64c2d80ff9b3d8a80e
  baseline: 2
  epoch: 6

emg_drug:
  files: emg/binned.csv
  rows: {included: "True"}
  columns: {drug: treatment, time: bin_end_s, emg: log_ratio}
  levels:
    drug: {Placebo: placebo, Oxazepam: oxazepam}
  signal: log_ratio
  onset: 0.25 # so that each bin is timed at its middle
  epoch: 6

search:
  files: search/jspsych.csv
  rows: {trial_type: p5vs_yn}
  columns:
    {participant: subject_identifier, target: target_present, rt: RT, trial: null, block: null, duration: null, difficulty: null}
  levels:
    target: {0: absent, 1: present}
  seconds: 0.001
  fastest: 0.2
  slowest: 15

capture:
  files: capture/trials.csv
  rows: {distractor: [high, low]}
  columns: {participant: sub, trial: null, on_target: to_target}
  seconds: 0.001
  fastest: 0.08
  slowest: 1
