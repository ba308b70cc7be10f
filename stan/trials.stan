// The trial-by-trial path: every family, censoring, AR(1) errors, item effects and trial-level covariates.
functions {
  #include functions/curves.stan
  #include functions/priors.stan
  #include functions/effects.stan
  #include functions/families.stan
}
data {
  #include shared/data.stan
  int<lower=0> N;          // observed rows, then
  int<lower=0> censored;   // censored ones, then, with AR(1) errors, the sample before each observed row
  int<lower=0, upper=1> autoregressive;
  int<lower=0> points;     // all of these together
  array[points] int series;
  matrix[points, 1] time;
  vector[points] y;
  vector[points] limit;
  vector[autoregressive * N] n;
  vector[autoregressive * N] opens;
  matrix[autoregressive * N, 3] squares;

  int<lower=0> C;          // trial-level covariates, which shift mu
  matrix[C > 0 ? points : 0, C] covariates;
  int<lower=0> I;          // items, which shift mu too
  array[I > 0 ? points : 0] int item;
  matrix[C, 6] slope_prior;
  matrix[I > 0, 6] item_sd_prior;
  vector[C] slope_centre;
  vector[C] slope_scale;
  vector[I] item_information;       // the guide for the items
  vector[I] item_score;
  matrix[S, C] series_covariates;   // each series' mean covariates
  int<lower=0> shares;              // and, as a sparse matrix, the share of its trials that each item has
  vector[shares] share_value;
  array[shares] int share_column;
  array[S + 1] int share_start;
}
transformed data {
  #include shared/transformed_data.stan
  matrix[points, 1] time_continued = time + to_matrix(elapsed[series]);
  row_vector[9] both_ends = one_hot_row_vector(9, A) + one_hot_row_vector(9, START);
}
parameters {
  #include shared/parameters.stan
  vector[C] z_slope;
  vector[I > 0] log_item_sd;
  vector[I] z_item;
}
transformed parameters {
  #include shared/results.stan
  vector[C] slope = slope_centre + slope_scale .* z_slope;
  vector[I] item_effect;
  {
    // What covariates and items add to a whole series goes into theta, where the guide allows for it.
    vector[S] level = rep_vector(0, S);
    vector[points] added = rep_vector(0, points);
    if (C > 0) {
      level += series_covariates * slope;
      added += covariates * slope;
    }
    if (I > 0) {
      vector[I] drawn_items = effects_jacobian(z_item, item_information, item_score, rep_array(1, I), exp(log_item_sd),
                                               rep_matrix(1, 1, 1), 1.0);
      item_effect = drawn_items;
      level += csr_matrix_times_vector(S, I, share_value, share_column, share_start, drawn_items);
      added += drawn_items[item];
    }
    matrix[S, 9] theta = base + level * both_ends;
    #include shared/series.stan
    log_prior += prior_density(slope, slope_prior) + prior_density(log_item_sd, item_sd_prior);

    vector[S] rate = log1p_exp(theta[:, R]), shape = theta[:, SHAPE], reset = theta[:, RESET];
    vector[S] a = theta[:, A] - level, b = theta[:, START] - level;
    vector[S] sigma_a = theta[:, SIGMA_A], sigma_b = theta[:, SIGMA_START], extras = theta[:, EXTRA];
    real extra = sum(extras) / S;  // one value for all

    vector[points] point_rate = rate[series], point_shape = shape[series];
    matrix[points, 1] point_share = remaining(curve, time, point_rate, point_shape, t_s, t_end);
    if (resets) {
      point_share = with_reset(point_share, remaining(curve, time_continued, point_rate, point_shape, t_s, t_end),
                               reset[series]);
    }
    vector[points] mu = to_vector(curve_at(a[series], b[series], point_share));
    vector[points] log_sigma = sigma_a[series];
    if (sigma_curve) {
      rate = log1p_exp(theta[:, SIGMA_R]);
      log_sigma = to_vector(curve_at(log_sigma, sigma_b[series],
                                     remaining(ASYMPTOTIC, time, rate[series], point_shape, t_s, t_end)));
    }
    if (C + I > 0) {
      mu += added;
    }

    if (autoregressive) {
      vector[points] error = y - mu;
      log_likelihood = autoregressive_density(n, opens, squares, head(error, N), tail(error, N), head(log_sigma, N),
                                              tanh(extra));
    } else {
      log_likelihood = trials_density(family, head(y, N), head(limit, N), chance, head(mu, N), head(log_sigma, N), extra);
      if (censored > 0) {
        log_likelihood += censored_density(family, tail(y, censored), tail(limit, censored), tail(mu, censored),
                                           tail(log_sigma, censored), extra);
      }
    }
  }
}
model {
  target += log_prior + log_likelihood;
}
