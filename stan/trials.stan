// The trial-by-trial path: every family, censoring, AR(1) errors, item effects and trial-level covariates.
functions {
  #include functions/curves.stan
  #include functions/priors.stan
  #include functions/effects.stan
  #include functions/families.stan
}
data {
  #include shared/data.stan
  int<lower=0> points;     // at which the curve is worked out: the observed rows, and then
  int<lower=0> censored;   // the censored ones. With AR(1) errors, samples that share a mean share a point
  array[points] int series;
  matrix[points, 1] time;
  vector[points] point_rows;   // observed rows at each point,
  vector[S] series_rows;       // and in each series
  int<lower=0> pools;      // of samples with AR(1) errors, as in functions/families.stan
  vector[pools > 0 ? 0 : points] y;
  vector[pools > 0 ? 0 : points] limit;
  array[2, pools] int pool_point;   // of the samples, and of those before them
  matrix[pools, 2] pool_mean;
  matrix[pools, 3] pool_squares;
  vector[pools] pool_size;
  vector[pools] opens;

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
  int<lower=0, upper=H> shift_place;   // of the shifted lognormal's shift among the coefficients, or 0
  vector[S] shift_reach;               // the least outcome, over each series' median less the guide's shift
}
transformed data {
  #include shared/transformed_data.stan
  matrix[points, 1] time_continued = time + to_matrix(elapsed[series]);
  int N = points - censored;
  int shaped = curve >= 5;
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
    // What covariates, items and a shift add to a whole series goes into theta, where the guide allows for it.
    vector[S] level = rep_vector(0, S);
    vector[C + I > 0 ? points : 0] added = rep_vector(0, C + I > 0 ? points : 0);
    if (shift_place > 0) {
      real shift_share = inv_logit(coefficient_scale[shift_place] * (population_mixing[shift_place] * z_population));
      vector[S] excess = rep_vector(shift_share - 0.5, S);
      level -= log1m(excess .* shift_reach);
    }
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

    // Spreading a parameter over the points costs as much as using it, so all that can be is done by series.
    vector[S] rate = log1p_exp(theta[:, R]), shape = theta[:, SHAPE], reset = theta[:, RESET];
    vector[S] a = theta[:, A] - level, change = theta[:, START] - theta[:, A];
    vector[S] log_sigma = theta[:, SIGMA_A], extras = theta[:, EXTRA];
    real extra = sum(extras) / S;  // one value for all

    vector[shaped * points] point_shape = shape[series[1:(shaped * points)]];
    vector[points] mu = a[series];
    if (curve > 1) {
      vector[points] point_rate = rate[series];
      matrix[points, 1] left = remaining(curve, time, point_rate, point_shape, t_s, t_end);
      if (resets) {
        left = with_reset(left, remaining(curve, time_continued, point_rate, point_shape, t_s, t_end), reset[series]);
      }
      mu += change[series] .* to_vector(left);
    }
    if (C + I > 0) {
      mu += added;
    }

    vector[S] series_scale = exp(-log_sigma);
    vector[points] scale = series_scale[series];  // 1 / sigma
    real log_scale = -dot_product(series_rows, log_sigma);  // summed over the observed rows
    if (sigma_curve) {
      rate = log1p_exp(theta[:, SIGMA_R]);
      change = log_sigma - theta[:, SIGMA_START];
      vector[points] gain = change[series] .* to_vector(remaining(ASYMPTOTIC, time, rate[series], point_shape, t_s, t_end));
      scale = scale .* exp(gain);
      log_scale += dot_product(point_rows, gain);
    }

    if (pools > 0) {
      log_likelihood = autoregressive_density(pool_size, opens, pool_squares, pool_mean[:, 1] - mu[pool_point[1]],
                                              pool_mean[:, 2] - mu[pool_point[2]], scale[pool_point[1]], log_scale,
                                              tanh(extra));
    } else {
      log_likelihood = trials_density(family, head(y, N), head(limit, N), chance, head(mu, N), head(scale, N), log_scale,
                                      extra);
      if (censored > 0) {
        log_likelihood += censored_density(family, tail(y, censored), tail(limit, censored), tail(mu, censored),
                                           tail(scale, censored), extra);
      }
    }
  }
}
model {
  target += log_prior + log_likelihood;
}
