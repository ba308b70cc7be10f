// Each participant's slow fluctuation, as in functions/fluctuation.stan.
int<lower=0> stretches;                  // 0 if there is none
real<lower=0> stretch;                   // the length of one
int<lower=0, upper=1> latent;            // whether it is sampled, and not integrated out
matrix[stretches > 0 ? people : 0, stretches] stretch_counts;  // of trials or, if it is sampled, their information
int<lower=0> placed;                     // the points in each stretch, as a sparse matrix
array[placed] int stretch_column;
array[people * stretches + 1] int stretch_start;
vector[latent * placed] slow_weight;     // as in coordinates/slow.stan
vector[latent * people * stretches] slow_response;
