// One step's effects. Those of a linked step are normal about what the earlier linked steps lead one to expect.
int l = link[step];
vector[l > 0 ? people : 0] expected_overall;  // in SDs
vector[l > 0 ? count : 0] expected;
real overall_sd, left;                        // and the share of that SD that is left, given the earlier steps
if (l > 0) {
  vector[k] along = root' * (own_sd .* overall[(effects_before[step] + 1):(effects_before[step] + k)]);
  overall_sd = sqrt(dot_self(along));
  vector[k] unit = along / overall_sd;
  vector[linked] lefts = diagonal(link_root);
  left = sum(lefts[l:l]);
  if (l > 1) {
    expected_overall = novelty * link_root[l]';
  } else {  // The data say least of the first, a rate. It is placed by a guess at the others, which is undone below.
    expected_overall = link_guess * link_root[:, 1];
    left = inv_sqrt(1 + 1.5 * dot_self(expected_overall) / people);
  }
  expected = to_vector(expected_overall * (own_sd .* (root * unit))');
  effect_score = effect_score - effect_information .* expected;
  root = root * cholesky_decompose(identity_matrix(k) - (1 - square(left)) * (unit * unit'));
}
drawn = effects_jacobian(segment(z_step, effects_done + 1, count), effect_information, effect_score,
                         kind[(effects_done + 1):(effects_done + count)], own_sd, root);
if (l > 0) {
  vector[people] surprise = overall[effects_before[step] + 1] * head(drawn, people);
  for (c in 2:k) {
    surprise = surprise + overall[effects_before[step] + c] * segment(drawn, (c - 1) * people + 1, people);
  }
  surprise = surprise / (overall_sd * left);
  if (l == 1) {
    jacobian += 0.5 * dot_self(surprise) + people * log(left);
    surprise = expected_overall + left * surprise;
    jacobian += -0.5 * dot_self(surprise);
  }
  novelty[:, l] = surprise;
  drawn = drawn + expected;
}
