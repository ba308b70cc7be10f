/**
 * The log likelihood of single trials, up to a constant. The codes are those of asymreg/model/families.py.
 *
 * @param y outcomes; their logs for the lognormal, which is the normal here
 * @param limit attempts for the binomial; the least outcome, which bounds the shift, for the shifted lognormal
 * @param scale, log_scale 1 / sigma, and the sum of its logs
 * @param extra the family's third parameter, unconstrained
 */
real trials_density(data int family, data vector y, data vector limit, data real chance, vector mu, vector scale,
                    real log_scale, real extra) {
  int N = rows(y);
  real total;
  if (family == 1) {         // normal
    total = log_scale - 0.5 * dot_self((y - mu) .* scale);
  } else if (family == 2) {  // binomial, with p = chance + (1 - chance) * inv_logit(mu)
    total = -dot_product(limit, log1p_exp(mu));
    if (chance > 0) {
      total += dot_product(y, log1p_exp(mu - log(chance)));
    } else {
      total += dot_product(y, mu);
    }
  } else if (family == 3) {  // Student-t, written out because log is vectorised and student_t_lpdf's log1p is not
    real nu = exp(extra);
    total = log_scale - 0.5 * (nu + 1) * sum(log(nu + square((y - mu) .* scale)))
            + N * (0.5 * nu * extra - lbeta(0.5, 0.5 * nu));
  } else if (family == 4) {  // shifted lognormal
    vector[N] shift = rep_vector(limit[1] * inv_logit(extra), N);
    vector[N] log_y = log(y - shift);
    total = log_scale - 0.5 * dot_self((log_y - mu) .* scale) - sum(log_y);
  } else {                   // ex-Gaussian with mean mu; exp_mod_normal_lpdf underflows in the left tail
    vector[N] ratio = exp(-extra) ./ scale;
    vector[N] z = (y - mu + exp(extra)) .* scale;
    vector[N] shortfall = ratio - z;
    total = dot_product(ratio, 0.5 * ratio - z) - N * extra;
    if (sum(exp(shortfall - 30)) < 1) {  // erfc is the quicker, but it too underflows, past 37
      total += sum(log(erfc(sqrt(0.5) * shortfall))) - N * log(2);
    } else {
      total += std_normal_lcdf(-shortfall);
    }
  }
  return total;
}

/** The log probability of responses later than the deadline y, for the response-time families. */
real censored_density(data int family, data vector y, data vector limit, vector mu, vector scale, real extra) {
  real total;
  if (family == 1) {
    total = std_normal_lcdf((mu - y) .* scale);
  } else if (family == 4) {
    total = std_normal_lcdf((mu - log(y - limit * inv_logit(extra))) .* scale);
  } else {
    total = exp_mod_normal_lccdf(y | mu - exp(extra), inv(scale), exp(-extra));
  }
  return total;
}

/**
 * Normal errors that are AR(1) within a trial, with sigma the SD of each sample's new noise. A pool is n samples at
 * one time of one series, which either all open a trial or all follow a sample at one earlier time.
 *
 * @param opens 1 where the samples open a trial, and are then their own earlier samples
 * @param squares columns: sums of squares and products about the means (now, earlier, both)
 * @param error, earlier_error the mean outcome less mu, at this time and the earlier one
 */
real autoregressive_density(data vector n, data vector opens, data matrix squares, vector error,
                            vector earlier_error, vector scale, real log_scale, real phi) {
  // The squared noise is now - 2 phi both + phi^2 earlier. Where a trial opens it is (1 - phi^2) now.
  vector[rows(n)] precision = square(scale);
  vector[rows(n)] weighted = precision .* error, weighted_earlier = precision .* earlier_error;
  real now = dot_product(squares[:, 1], precision) + dot_product(n, weighted .* error);
  real both = dot_product((1 - opens) .* squares[:, 3], precision)
              + dot_product((1 - opens) .* n, weighted .* earlier_error);
  real earlier = dot_product((1 - 2 * opens) .* squares[:, 2], precision)
                 + dot_product((1 - 2 * opens) .* n, weighted_earlier .* earlier_error);
  return log_scale - 0.5 * (now - 2 * phi * both + square(phi) * earlier) + 0.5 * dot_product(n, opens) * log1m(square(phi));
}
