// The fast path. Each series is replaced by M weighted pseudo-trials, so a gradient costs the same however many
// trials there are. Keep this program free of element-wise loops: one would cost every matrix its fast memory layout.
// generated.stan has the bases and the family's density, printed from asymreg/definitions. likelihood.stan calls that.
functions {
  #include functions/mathematics.stan
  #include functions/priors.stan
  #include functions/effects.stan
  #include functions/curve_at_nodes.stan
  #include functions/fluctuation.stan
  #include generated.stan
}
data {
  #include model/data.stan
  #include coordinates/data.stan
  array[3] matrix[S, M] moment;  // the trials that each pseudo-trial stands for: their count, sum and sum of squares
  vector[S] moment_per_weight;   // moment[1] / weight[1], if only the location changes
  #include model/fluctuation_data.stan
  int<lower=0> D;                // as in model/stretches_of_nodes.stan
  array[D * people] int scaled_place;
  array[D > 0 ? people : 0] matrix[stretches, D] to_stretches;
  array[latent * S] int slow_row;     // if the fluctuation is sampled, each series' participant
  array[latent * M] int slow_column;  // and each node's stretch
}
transformed data {
  #include coordinates/transformed_data.stan
  int keeps_bases = needs_bases() || stretches > 0;
  array[people * stretches] int by_stretch;  // in the fast memory layout, to_vector would ignore a transposition
  for (place in 0:(people * stretches - 1)) {
    by_stretch[place + 1] = (place % people) * stretches + place %/% people + 1;
  }
  array[3] vector[S] series_moment;
  for (power in 1:3) {
    series_moment[power] = moment[power] * ones_vector(M);
  }
}
parameters {
  #include coordinates/parameters.stan
  vector[latent * people * stretches] z_slow;
}
transformed parameters {
  #include model/results.stan
  vector[latent * people * stretches] slow_effect;
  {
    int has_added = 0;
    vector[S] added;
    #include coordinates/steps.stan
    #include likelihood.stan
  }
}
model {
  target += log_prior + log_likelihood;
}
