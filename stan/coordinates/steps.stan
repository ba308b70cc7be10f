// From the sampler's coordinates to theta and the curves' sizes, one step at a time, with the Jacobian.
//
// The steps of a curve come after those of its rates, and are centred and scaled by what the data say at those rates.
// This takes the funnels out of the posterior: a fast rate leaves the start free, and a slow one the asymptote.
// Needs `added`, what the trials' own shifts add to each series' location, if `has_added`.
vector[H] population = population_centre + population_mixing * z_population;
vector[sum(B)] z_coefficient = head(population, sum(B));
vector[sum(K)] z_sd = population[(sum(B) + 1):(sum(B) + sum(K))];
vector[sum(K)] effect_sd = sd_scale .* log1p_exp(z_sd);  // exp would make a wall of the prior's upper tail
log_sd = log(effect_sd);
jacobian += sum(log_inv_logit(z_sd) - log_sd);
vector[correlations] z_correlation = tail(population, correlations);
vector[effect_count] z_step = z_effect;
if (mixed > 0) {
  matrix[people, mixed] z_own = rep_matrix(0, people, mixed);
  for (c in 1:mixed) {
    z_own[:, c] = segment(z_effect, own_first[c], people);
  }
  matrix[people, mixed] z_mixed = z_own * own_mixing';
  for (c in 1:mixed) {
    z_step[own_first[c]:(own_first[c] + people - 1)] = z_mixed[:, c];
  }
}
matrix[linked, linked] link_root;
matrix[people, linked] novelty = rep_matrix(0, people, linked);  // of each overall effect, given those before it
if (linked > 0) {
  link_root = cholesky_factor_corr_jacobian(tail(z_correlation, links), linked);
  jacobian += lkj_density(link_root, lkj);
  correlation_root[(root_entries - linked * linked + 1):root_entries] = to_vector(link_root);
}

// A plain assignment would share the data's memory, and a rejected proposal would then leave its values in the data.
matrix[S, P] theta = theta_centre + rep_matrix(0, S, P);
matrix[S, T * C] sizes = size_centre + rep_matrix(0, S, T * C);
array[T, C] matrix[S * keeps_bases, M] bases;
array[C, C] vector[S] gram;              // of the curve in hand, as in coordinates/curve_sums.stan.jinja
array[C] vector[S] response;
array[steps, C] vector[S] cross;         // gram times a step's direction, with the later steps integrated out
matrix[S, steps] step_information;
array[steps] vector[S] step_response;
vector[S] shared;                        // the population's part of the column of theta in hand
vector[S] carried, left_at_end;          // as in model/carry.stan
real slow_size, slow_time;
// The location is placed with what passes for part of it: the trials' own shifts, and the fluctuation.
int sets_aside = has_added || fluctuation_slot[1] > 0;
matrix[S * sets_aside, C] set_aside = rep_matrix(0, S * sets_aside, C);
int coefficients_done = 0, effects_done = 0, correlations_done = 0, roots_done = 0, entries_done = 0;

for (step in 1:steps) {
  int j = curve[step], p = slot[step];
  vector[S] information, score;  // what the data say about this step's change to each series
  if (j > 0) {
    if (step == first_step[j]) {
      if (j == 1 && link_moves) {
        added = added + (typical_link - link_of(typical_outcome, theta, least, chance));
      }
      if (j == 1 && has_added) {
        vector[S] raised = sizes[:, 1] + added;
        sizes[:, 1] = raised;
        set_aside[:, 1] = added;
      }
      if (j == 1 && fluctuation_slot[1] > 0) {
        slow_size = exp(sum(theta[:, fluctuation_slot[1]]) / S);
        slow_time = exp(sum(theta[:, fluctuation_slot[2]]) / S);
      }
      if (is_chained[j]) {
        left_at_end = to_vector(basis_at_nodes(basis_code[j, 2], duration, elapsed, theta, basis_parameter[j, 2], t_s, t_end));
        carried = rep_vector(0, S);
      }
      #include model/carry.stan
      #include curve_sums.stan
    }
    information = step_information[:, step];
    score = step_response[step] - cross[step, 1] .* sizes[:, (j - 1) * C + 1];
    for (c in 2:C) {
      score = score - cross[step, c] .* sizes[:, (j - 1) * C + c];
    }
  } else if (K[step] > 0) {
    information = fixed_information[step];
    score = fixed_score[step] - fixed_pull[step] .* shared;
    if (K[step - 1] > 0) {
      score = score - fixed_information[step] .* (theta[:, p] - shared);
    }
  }

  vector[S] change, mimicked;
  if (B[step] > 0) {
    int first = coefficients_done + 1, last = coefficients_done + B[step];
    vector[B[step]] shift;
    if (j > 0) {  // coefficient_centre and coefficient_scale then stand for the prior
      vector[B[step]] precision = square(X[:, first:last])' * information + inv_square(coefficient_scale[first:last]);
      shift = z_coefficient[first:last] ./ sqrt(precision) + X[:, first:last]' * score ./ precision;
      jacobian += -0.5 * sum(log(precision));
    } else {
      shift = coefficient_scale[first:last] .* z_coefficient[first:last];
    }
    coefficient[first:last] = coefficient_centre[first:last] + shift;
    change = X[:, first:last] * shift;
    coefficients_done = last;
  } else {
    int k = K[step], count = J[step] * k, pairs = (k * (k - 1)) %/% 2;
    int first = entries_done + 1, last = entries_done + entries[step];
    matrix[k, k] root = cholesky_factor_corr_jacobian(z_correlation[(correlations_done + 1):(correlations_done + pairs)], k);
    vector[count] effect_information, effect_score;
    if (entries[step] > 0) {
      array[count + 1] int starts = Zt_start[(effects_done + step):(effects_done + step + count)];
      effect_information = csr_matrix_times_vector(count, S, square(Zt_value[first:last]), Zt_column[first:last], starts,
                                                   information);
      effect_score = csr_matrix_times_vector(count, S, Zt_value[first:last], Zt_column[first:last], starts, score);
    } else {
      effect_information = information;
      effect_score = score;
    }
    jacobian += lkj_density(root, lkj);
    correlation_root[(roots_done + 1):(roots_done + k * k)] = to_vector(root);
    vector[k] own_sd = segment(effect_sd, effects_before[step] + 1, k);
    vector[count] drawn, noise, noisy_score;
    if (slow_length[step] > 0) {
      noise = segment(slow_variance, effects_done + 1, count)
              .* rep_vector(square(slow_size) / (1 + slow_length[step] / slow_time), count);
      vector[count] dilution = 1 + effect_information .* noise;
      effect_information = effect_information ./ dilution;
      effect_score = effect_score ./ dilution;
      noisy_score = effect_score;
    }
    #include coordinates/effects.stan
    if (slow_length[step] > 0) {
      vector[count] passing = noise .* (noisy_score - effect_information .* drawn);
      if (entries[step] > 0) {
        mimicked = csr_matrix_times_vector(S, count, Z_value[first:last], Z_column[first:last], Z_start[step], passing);
      } else {
        mimicked = passing;
      }
    }
    if (entries[step] > 0) {
      change = csr_matrix_times_vector(S, count, Z_value[first:last], Z_column[first:last], Z_start[step], drawn);
    } else {
      change = drawn;
    }
    effect[(effects_done + 1):(effects_done + count)] = drawn;
    effects_done += count;
    correlations_done += pairs;
    roots_done += k * k;
    entries_done = last;
  }

  if (j > 0) {
    if (slow_length[step] > 0) {
      change = change + mimicked;
    }
    for (c in 1:C) {
      int column = (j - 1) * C + c;
      if (slow_length[step] > 0 && moves[step, c] != 0) {
        vector[S] aside = set_aside[:, c] + moves[step, c] * mimicked;
        set_aside[:, c] = aside;
      }
      if (moves[step, c] > 0) {
        vector[S] moved = sizes[:, column] + change;
        sizes[:, column] = moved;
      } else if (moves[step, c] < 0) {
        vector[S] moved = sizes[:, column] - change;
        sizes[:, column] = moved;
      }
    }
    #include model/carry.stan
  } else {
    vector[S] moved = theta[:, p] + change;
    theta[:, p] = moved;
    if (B[step] > 0) {
      shared = moved;
    }
  }
}
for (c in 1:(C * sets_aside)) {
  vector[S] lowered = sizes[:, c] - set_aside[:, c];
  sizes[:, c] = lowered;
}
log_prior = prior_density(coefficient, coefficient_prior) + prior_density(log_sd, sd_prior);
