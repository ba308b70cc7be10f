/**
 * The log likelihood of single trials, up to a constant. The codes are those of asymreg/model/families.py.
 *
 * @param y outcomes; their logs for the lognormal, which is the normal here
 * @param extra the family's third parameter, unconstrained
 * @param limit attempts for the binomial; the least outcome, which bounds the shift, for the shifted lognormal
 */
real trials_density(data int family, data vector y, data vector limit, data real chance, vector mu,
                    vector log_sigma, real extra) {
  int N = rows(y);
  real total;
  if (family == 1) {         // normal
    total = -0.5 * dot_self((y - mu) .* exp(-log_sigma)) - sum(log_sigma);
  } else if (family == 2) {  // binomial, with p = chance + (1 - chance) * inv_logit(mu)
    total = -dot_product(limit, log1p_exp(mu));
    if (chance > 0) {
      total += dot_product(y, log1p_exp(mu - log(chance)));
    } else {
      total += dot_product(y, mu);
    }
  } else if (family == 3) {  // Student-t
    total = student_t_lpdf((y - mu) .* exp(-log_sigma) | exp(extra), 0, 1) - sum(log_sigma);
  } else if (family == 4) {  // shifted lognormal
    vector[N] log_y = log(y - limit * inv_logit(extra));
    total = -0.5 * dot_self((log_y - mu) .* exp(-log_sigma)) - sum(log_sigma) - sum(log_y);
  } else {                   // ex-Gaussian with mean mu; exp_mod_normal_lpdf underflows in the left tail
    vector[N] ratio = exp(log_sigma - extra);
    vector[N] z = (y - mu + exp(extra)) .* exp(-log_sigma);
    total = dot_product(ratio, 0.5 * ratio - z) + std_normal_lcdf(z - ratio) - N * extra;
  }
  return total;
}

/** The log probability of responses later than the deadline y, for the response-time families. */
real censored_density(data int family, data vector y, data vector limit, vector mu, vector log_sigma, real extra) {
  real total;
  if (family == 1) {
    total = std_normal_lcdf((mu - y) .* exp(-log_sigma));
  } else if (family == 4) {
    total = std_normal_lcdf((mu - log(y - limit * inv_logit(extra))) .* exp(-log_sigma));
  } else {
    total = exp_mod_normal_lccdf(y | mu - exp(extra), exp(log_sigma), exp(-extra));
  }
  return total;
}

/**
 * Normal errors that are AR(1) within a trial, with sigma the SD of each sample's new noise. A row stands for n
 * samples at one time of one series, which either all open a trial or all follow a sample at one earlier time.
 *
 * @param error, earlier_error the mean outcome less mu, at this time and the earlier one
 * @param opens 1 where the samples open a trial
 * @param squares columns: sums of squares and products about the means (now, earlier, both)
 */
real autoregressive_density(data vector n, data vector opens, data matrix squares, vector error,
                            vector earlier_error, vector log_sigma, real phi) {
  vector[rows(n)] lag = phi * (1 - opens);
  vector[rows(n)] noise = n .* square(error - lag .* earlier_error) + squares[:, 1]
                          + lag .* (lag .* squares[:, 2] - 2 * squares[:, 3]);
  return -0.5 * dot_product(noise .* (1 - square(phi) * opens), exp(-2 * log_sigma)) - dot_product(n, log_sigma)
         + 0.5 * dot_product(n, opens) * log1m(square(phi));
}
