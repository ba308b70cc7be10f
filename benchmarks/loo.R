# Scores and weighs models with R's loo: Rscript loo.R FILE...   Each file holds log likelihoods as [draw, point].
scores <- lapply(commandArgs(trailingOnly = TRUE), function(file) {
  suppressWarnings(loo::loo(as.matrix(read.table(file)), r_eff = 1))
})
weights <- loo::loo_model_weights(scores, method = "stacking", optim_control = list(reltol = 1e-14))
cat(jsonlite::toJSON(digits = NA, list(
  elpd = lapply(scores, function(score) unname(score$pointwise[, "elpd_loo"])),
  k = lapply(scores, loo::pareto_k_values),
  se = sapply(scores, function(score) score$estimates["elpd_loo", "SE"]),
  weight = as.numeric(weights)
)))
