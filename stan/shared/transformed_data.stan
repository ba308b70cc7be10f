// The parameters of a series, numbered as in asymreg/inference/steps.py.
int SHAPE = 1, RESET = 2, EXTRA = 3, R = 4, A = 5, START = 6, SIGMA_R = 7, SIGMA_A = 8, SIGMA_START = 9;
int ASYMPTOTIC = 3;
int correlations = 0, root_entries = 0;
array[9] vector[sum(K)] effect_on = rep_array(zeros_vector(sum(K)), 9);  // marks each parameter's effects
for (step in 1:steps) {
  effect_on[parameter[step], (sum(K[1:step]) - K[step] + 1):sum(K[1:step])] = ones_vector(K[step]);
  correlations += (K[step] * (K[step] - 1)) %/% 2;
  root_entries += K[step] * K[step];
}
matrix[S, M] t_continued = t + rep_matrix(elapsed, M);
matrix[S, 2] total_weight;
matrix[S, 2] total_response;
for (c in 1:2) {
  total_weight[:, c] = weight[c] * ones_vector(M);
  total_response[:, c] = weighted_response[c] * ones_vector(M);
}
array[J * max(K)] int kind;
for (k in 1:max(K)) {
  kind[(J * (k - 1) + 1):(J * k)] = rep_array(k, J);
}
