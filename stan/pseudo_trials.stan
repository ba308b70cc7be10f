// The fast path. Each series is replaced by M weighted pseudo-trials, so a gradient costs the same however many
// trials there are. A raw trial is the case u = 1, v = y. Keep this program free of element-wise loops: one
// would cost every matrix its fast memory layout.
functions {
  #include functions/curves.stan
  #include functions/priors.stan
  #include functions/effects.stan
}
data {
  #include shared/data.stan
  matrix[S, M] u;       // square roots of the weights; 0 for padding
  matrix[S, M] v;       // u times the outcome
  matrix[S, M] spread;  // sum of squares of the outcomes about v / u
  vector[S] guide_precision;  // weight[1] / u^2, when sigma is constant
}
transformed data {
  #include shared/transformed_data.stan
  int NORMAL = 1;
  matrix[S, M] trials = square(u);
  matrix[S, M] successes = u .* v;
  vector[S] series_trials = trials * ones_vector(M);
  vector[S] series_squares = (square(v) + spread) * ones_vector(M);
}
parameters {
  #include shared/parameters.stan
}
transformed parameters {
  #include shared/results.stan
  {
    matrix[S, 9] theta = base;
    #include shared/series.stan
    vector[S] a = theta[:, A], b = theta[:, START];
    if (family == NORMAL && !sigma_curve) {
      // Here the guide is exact, and its sums already hold the squared residuals about mu = a - (a - b) * share.
      vector[S] explained = a .* (score_a + total_response[:, 1] - response_left) + b .* (score_b + response_left);
      vector[S] log_sigma = theta[:, SIGMA_A];
      log_likelihood = -0.5 * dot_product(series_squares - explained ./ guide_precision, exp(-2 * log_sigma))
                       - dot_product(series_trials, log_sigma);
    } else {
      matrix[S, M] mu = curve_at(a, b, share);
      if (family == NORMAL) {
        matrix[S, M] log_sigma = curve_at(theta[:, SIGMA_A], theta[:, SIGMA_START], sigma_share);
        log_likelihood = -0.5 * sum(rows_dot_product(square(v - u .* mu) + spread, exp(-2 * log_sigma)))
                         - sum(rows_dot_product(trials, log_sigma));
      } else {  // binomial, with p = chance + (1 - chance) * inv_logit(mu)
        log_likelihood = -sum(rows_dot_product(trials, log1p_exp(mu)));
        if (chance > 0) {
          log_likelihood += sum(rows_dot_product(successes, log1p_exp(mu - log(chance))));
        } else {
          log_likelihood += sum(rows_dot_product(successes, mu));
        }
      }
    }
  }
}
model {
  target += log_prior + log_likelihood;
}
