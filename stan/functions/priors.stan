/**
 * Priors as data, up to a constant. x is a coefficient, or the log of a positive quantity.
 * One form holds the normal and lognormal (first term), the gamma and exponential (second and third)
 * and the half-normal (second and fourth), each with its Jacobian.
 *
 * @param prior columns: location, precision, shape, rate, the precision of a half-normal, and 1 where x is a log
 */
real prior_density(vector x, data matrix prior) {
  vector[rows(x)] value = exp(prior[:, 6] .* x);
  return -0.5 * dot_product(prior[:, 2], square(x - prior[:, 1])) + dot_product(prior[:, 3], x)
         - dot_product(prior[:, 4], value) - 0.5 * dot_product(prior[:, 5], square(value));
}
