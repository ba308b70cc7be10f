/**
 * What slow fluctuation adds to the log density of independent normal errors. It is constant within a stretch of
 * time, and a stationary AR(1) from one stretch to the next. Its precision is then tridiagonal, so one sweep
 * integrates it out, for all participants at once.
 *
 * @param sums, counts of the errors, each divided by its sigma: by participant, within each stretch in turn
 * @param size the fluctuation's SD, as a share of sigma
 * @param steps a stretch's length, in time constants
 */
real fluctuation_density(vector sums, data matrix counts, real size, real steps) {
  int J = rows(counts);
  real phi = exp(-steps);
  real fresh = -expm1(-2 * steps);  // the share of the variance that is new in each stretch
  real variance = square(size) * fresh;
  real inner = 1 + square(phi);
  matrix[J, cols(counts)] diagonals = rep_matrix(variance, J, cols(counts)) .* counts + inner;
  vector[J] ratio = rep_vector(phi, J);
  vector[J] carried = rep_vector(0, J);
  vector[J] explained = rep_vector(0, J);
  real log_pivots = 0;
  for (b in 1:cols(counts)) {
    vector[J] pivot = diagonals[:, b] - phi * ratio;
    vector[J] total = segment(sums, (b - 1) * J + 1, J) + carried;
    ratio = phi ./ pivot;
    carried = ratio .* total;
    explained = explained + square(total) ./ pivot;
    log_pivots += sum(log(pivot));
  }
  vector[J] last = 1 - phi * ratio;  // of an empty stretch that closes the series
  return 0.5 * (variance * sum(explained + square(carried) ./ last) - log_pivots - sum(log(last)) + J * log(fresh));
}

/**
 * The same fluctuation from the sampler's coordinates z, for errors that are not normal. It is placed where it would
 * lie if its log likelihood were sums * f - counts * f^2 / 2. Adds the prior and the Jacobian together.
 */
matrix fluctuation_jacobian(vector z, vector sums, data matrix counts, real size, real steps) {
  int J = rows(counts), B = cols(counts);
  real phi = exp(-steps);
  real fresh = -expm1(-2 * steps);
  real variance = square(size) * fresh;
  matrix[J, B] diagonals = rep_matrix(variance, J, B) .* counts + 1;
  matrix[J, B] ratios = rep_matrix(0, J, B);
  matrix[J, B] values = rep_matrix(0, J, B);
  vector[J] ratio = rep_vector(phi, J);
  vector[J] carried = rep_vector(0, J);
  real log_pivots = 0;
  for (b in 1:B) {
    vector[J] pivot = diagonals[:, b] - phi * ratio + (b < B) * square(phi);
    vector[J] total = segment(sums, (b - 1) * J + 1, J) + carried;
    vector[J] spread = variance ./ pivot;
    vector[J] own = spread .* total + sqrt(spread) .* segment(z, (b - 1) * J + 1, J);
    ratio = phi ./ pivot;
    carried = ratio .* total;
    ratios[:, b] = ratio;
    log_pivots += sum(log(pivot));
    values[:, b] = own;
  }
  real squares = 0;
  for (back in 1:(B - 1)) {
    vector[J] next = values[:, B - back + 1];
    vector[J] earlier = values[:, B - back] + ratios[:, B - back] .* next;
    values[:, B - back] = earlier;
    squares += dot_self(next - phi * earlier);
  }
  squares += fresh * dot_self(values[:, 1]);
  jacobian += 0.5 * (J * log(fresh) - log_pivots - squares / variance);
  return values;
}
