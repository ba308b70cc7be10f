// Builds theta, the curve parameters of every series, one step at a time, and works out their priors.
//
// Given r, the curve is linear in its two ends. So the steps for a and b come after those for r, and are centred
// and scaled by what the data say at that r. This takes the funnels out of the posterior: a fast rate leaves b
// free, and a slow one leaves a free.
vector[H] population = population_centre + population_mixing * z_population;
vector[sum(B)] z_coefficient = head(population, sum(B));
vector[sum(K)] z_sd = population[(sum(B) + 1):(sum(B) + sum(K))];
vector[sum(K)] effect_sd = sd_scale .* log1p_exp(z_sd);  // exp would make a wall of the prior's upper tail
log_sd = log(effect_sd);
jacobian += sum(log_inv_logit(z_sd) - log_sd);
vector[correlations] z_correlation = tail(population, correlations);
matrix[S, M] share;        // of the change in mu that remains
matrix[S, M] sigma_share;
vector[S] aa, ab, bb;      // the guide's information on the two ends of the curve in hand
vector[S] score_a, score_b;  // and its gradient at theta
vector[S] response_left;
vector[S] variance_a, variance_b;  // that participants' effects add to each end
int coefficients_done = 0, effects_done = 0, correlations_done = 0, roots_done = 0, entries_done = 0;

for (step in 1:steps) {
  int p = parameter[step];
  int is_asymptote = p == A || p == SIGMA_A;
  int on_curve = p == A || p == START || (sigma_curve && p >= SIGMA_A);

  if (on_curve && is_asymptote && B[step] > 0) {
    int c = 1 + (p == SIGMA_A);
    vector[S] rate = log1p_exp(theta[:, p - 1]);
    matrix[S, M] left = remaining(p == A ? curve : ASYMPTOTIC, t, rate, theta[:, SHAPE], t_s, t_end);
    if (p == A) {
      if (resets) {
        left = with_reset(left, remaining(curve, t_continued, rate, theta[:, SHAPE], t_s, t_end), theta[:, RESET]);
      }
      share = left;
    } else {
      sigma_share = left;
    }
    vector[S] weight_left = rows_dot_product(weight[c], left);
    response_left = rows_dot_product(weighted_response[c], left);
    bb = rows_dot_product(weight[c], square(left));
    ab = weight_left - bb;
    aa = total_weight[:, c] - weight_left - ab;
    score_a = total_response[:, c] - response_left - aa .* theta[:, p] - ab .* theta[:, p + 1];
    score_b = response_left - ab .* theta[:, p] - bb .* theta[:, p + 1];
    variance_a = Z_squared * (square(effect_sd) .* effect_on[p]);
    variance_b = Z_squared * (square(effect_sd) .* effect_on[p + 1]);
  }

  // What the data say about this step's change to each series, with the other end's later steps integrated out.
  vector[S] information, score;
  if (!follows_rate[step]) {
    if (K[step] > 0) {
      information = fixed_information[:, step];
      score = fixed_score[:, step] - fixed_pull[:, step] .* theta[:, p];
    }
  } else if (is_asymptote && carries[step]) {
    vector[S] cross = ab + bb;
    vector[S] lost = cross .* variance_b ./ (1 + bb .* variance_b);
    information = aa + ab + cross - lost .* cross;
    score = score_a + score_b - lost .* score_b;
  } else if (is_asymptote) {
    vector[S] pending = variance_b + start_variance[step];
    vector[S] lost = ab .* pending ./ (1 + bb .* pending);
    information = aa - lost .* ab;
    score = score_a - lost .* score_b;
  } else if (carries[step]) {
    vector[S] cross = ab + bb;
    vector[S] lost = cross .* variance_a ./ (1 + (aa + ab + cross) .* variance_a);
    information = bb - lost .* cross;
    score = score_b - lost .* (score_a + score_b);
  } else if (B[step] > 0) {
    vector[S] lost = ab .* variance_a ./ (1 + aa .* variance_a);
    information = bb - lost .* ab;
    score = score_b - lost .* score_a;
  } else {
    information = bb;
    score = score_b;
  }

  vector[S] change;
  if (B[step] > 0) {
    int first = coefficients_done + 1, last = coefficients_done + B[step];
    vector[B[step]] shift = coefficient_scale[first:last] .* z_coefficient[first:last];
    if (follows_rate[step]) {  // coefficient_centre and coefficient_scale then stand for the prior
      vector[S] dilution;
      if (is_asymptote) {
        dilution = 1 + information .* variance_a;
      } else {
        dilution = 1 + information .* variance_b;
      }
      vector[B[step]] precision = square(X[:, first:last])' * (information ./ dilution)
                                  + inv_square(coefficient_scale[first:last]);
      shift = z_coefficient[first:last] ./ sqrt(precision) + X[:, first:last]' * (score ./ dilution) ./ precision;
      jacobian += -0.5 * sum(log(precision));
    }
    coefficient[first:last] = coefficient_centre[first:last] + shift;
    change = X[:, first:last] * shift;
    coefficients_done = last;
  } else {
    int k = K[step], pairs = (k * (k - 1)) %/% 2, first = entries_done + 1, last = entries_done + entries[step];
    matrix[k, k] root = cholesky_factor_corr_jacobian(z_correlation[(correlations_done + 1):(correlations_done + pairs)], k);
    vector[J * k] effect_information, effect_score;
    if (entries[step] > 0) {
      effect_information = csr_matrix_times_vector(J * k, S, square(Zt_value[first:last]), Zt_column[first:last],
                                                   Zt_start[step, 1:(J * k + 1)], information);
      effect_score = csr_matrix_times_vector(J * k, S, Zt_value[first:last], Zt_column[first:last],
                                             Zt_start[step, 1:(J * k + 1)], score);
    } else {
      effect_information = information;
      effect_score = score;
    }
    vector[J * k] drawn = effects_jacobian(segment(z_effect, J * effects_done + 1, J * k), effect_information,
                                           effect_score, kind[1:(J * k)], segment(effect_sd, effects_done + 1, k),
                                           root, lkj);
    if (entries[step] > 0) {
      change = csr_matrix_times_vector(S, J * k, Z_value[first:last], Z_column[first:last], Z_start[step], drawn);
    } else {
      change = drawn;
    }
    effect[(J * effects_done + 1):(J * (effects_done + k))] = drawn;
    correlation_root[(roots_done + 1):(roots_done + k * k)] = to_vector(root);
    effects_done += k;
    correlations_done += pairs;
    roots_done += k * k;
    entries_done = last;
  }

  vector[S] moved = theta[:, p] + change;
  theta[:, p] = moved;
  if (carries[step] && is_asymptote) {
    moved = theta[:, p + 1] + change;
    theta[:, p + 1] = moved;
    score_a -= (aa + ab) .* change;
    score_b -= (ab + bb) .* change;
  } else if (on_curve && is_asymptote) {
    score_a -= aa .* change;
    score_b -= ab .* change;
  } else if (on_curve) {
    score_a -= ab .* change;
    score_b -= bb .* change;
  }
}
log_prior = prior_density(coefficient, coefficient_prior) + prior_density(log_sd, sd_prior);
