# Writes brms's Stan program and data for one model: Rscript brms_model.R FOLDER FAMILY
# FOLDER holds trials.csv and priors.csv, and gets model.stan and data.json.
suppressMessages(library(brms))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
trials <- read.csv("trials.csv", colClasses = c(condition = "character"))
trials$condition <- factor(as.integer(trials$condition))
stated <- read.csv("priors.csv", colClasses = "character")
priors <- Reduce(`+`, Map(set_prior, stated$prior, class = stated$class, nlpar = stated$nlpar))
model <- bf(
  y ~ a + (b - a) * exp(-log1p_exp(r) * time),
  a + b + r ~ 0 + condition + (0 + condition | participant),
  family = brmsfamily(arguments[2]), nl = TRUE
)
cat(stancode(model, trials, prior = priors), file = "model.stan")
values <- unclass(standata(model, trials, prior = priors))
vectors <- lengths(lapply(values, dim)) == 1
values[vectors] <- lapply(values[vectors], c)
cmdstanr::write_stan_json(values, "data.json")
