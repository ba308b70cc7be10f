/**
 * The share of the change from b to a that is still to come at each time, so that
 *
 *     mu(t) = a - (a - b) * remaining(t).
 *
 * The asymptotic curve is (1 - rho)^(t / t_s) with rho = inv_logit(r), which is exp(-rate * t / t_s).
 * The codes are those of asymreg/model/curves.py.
 *
 * @param t times, with a row for each element of rate and shape
 * @param rate log1p_exp(r)
 * @param shape the second parameter of APEX and Weibull curves, unconstrained
 * @param t_end the last time, at which the linear model reaches a
 */
matrix remaining(data int curve, data matrix t, vector rate, vector shape, data real t_s, data real t_end) {
  matrix[rows(t), cols(t)] share;
  if (curve == 1) {         // stationary
    share = 0 * t;
  } else if (curve == 2) {  // linear
    share = 1 - t / t_end;
  } else if (curve == 3) {  // asymptotic
    share = exp(diag_pre_multiply(rate / -t_s, t));
  } else if (curve == 4) {  // power
    share = exp(diag_pre_multiply(rate / -log1p(t_s), log1p(t)));
  } else if (curve == 5) {  // APEX: part exponential, part power
    share = exp(diag_pre_multiply(rate .* inv_logit(shape) / -t_s, t)
                + diag_pre_multiply(rate .* inv_logit(-shape) / -log1p(t_s), log1p(t)));
  } else {                  // Weibull; the tiny constant keeps the gradient finite at t = 0
    share = exp(diag_pre_multiply(-rate, exp(diag_pre_multiply(exp(shape), log(t / t_s + 1e-300)))));
  }
  return share;
}

/**
 * A partial reset at each block's start: a mixture of the curve that restarts and the one that runs on.
 *
 * @param reset the logit of the share that restarts
 */
matrix with_reset(matrix restarted, matrix continued, vector reset) {
  return continued + diag_pre_multiply(inv_logit(reset), restarted - continued);
}

/** The curve itself, from the share that remains. */
matrix curve_at(vector a, vector b, matrix share) {
  return rep_matrix(a, cols(share)) - diag_pre_multiply(a - b, share);
}
