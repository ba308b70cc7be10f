// Trial by trial: any family, with censoring, items and trial-level covariates.
// generated.stan has the bases and the family's density, printed from asymreg/definitions. likelihood.stan calls that.
functions {
  #include functions/mathematics.stan
  #include functions/priors.stan
  #include functions/effects.stan
  #include functions/fluctuation.stan
  #include generated.stan
  #include functions/curve_at_points.stan
}
data {
  #include model/data.stan
  #include model/trial_data.stan
  int<lower=0> N;               // the observed trials, which come before the censored
  vector[N] outcome;            // transformed, if no parameter enters the transform
  vector[N] attempts;
  vector[points - N] deadline;  // transformed alike
  array[2] vector[S] counts;    // of the attempts in each series: observed, and censored
  #include model/fluctuation_data.stan
  array[latent * points] int slow_place;  // if the fluctuation is sampled, each trial's element of it
  #include coordinates/data.stan
  #include coordinates/trial_data.stan
}
transformed data {
  #include coordinates/transformed_data.stan
  int keeps_bases = 0;
  array[N] int observed_series = head(series, N);
  array[points - N] int censored_series = tail(series, points - N);
}
parameters {
  #include coordinates/parameters.stan
  vector[latent * people * stretches] z_slow;
  #include coordinates/trial_parameters.stan
}
transformed parameters {
  #include model/results.stan
  vector[latent * people * stretches] slow_effect;
  vector[V] slope = slope_centre + slope_scale .* z_slope;
  vector[I] shift_effect;
  {
    #include coordinates/trial_shifts.stan
    #include coordinates/steps.stan
    #include model/trial_curves.stan
    #include likelihood.stan
  }
}
model {
  target += log_prior + log_likelihood;
}
