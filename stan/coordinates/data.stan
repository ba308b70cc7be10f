// A normal approximation to the likelihood. It shapes the sampler's coordinates, and not the posterior.
matrix[S, P] theta_centre;               // the series' values when the coefficients are at coefficient_centre
matrix[S, T * C] size_centre;
int<lower=1> M;
array[T] matrix[S, M] t;                 // each curve's pseudo-trials: their times,
array[T] matrix[S, M] weight;            // their information,
array[T] matrix[S, M] weighted_response; // and that times their value
array[steps] real step_precision;        // of what a step of coefficients adds to a series
matrix[S, sum(K)] effect_variance;       // the variance that each effect adds, for an SD of 1
array[steps] vector[S] fixed_information;  // of a step that moves theta,
array[steps] vector[S] fixed_score;        // with this score where the column is 0,
array[steps] vector[S] fixed_pull;         // which falls by this as the population's value rises by 1
vector[sum(entries)] Zt_value;           // the transpose of the effects' design
array[sum(entries)] int Zt_column;
int<lower=0> effect_count;
array[effect_count + steps] int Zt_start;
vector[sum(K)] sd_scale;
vector[sum(B)] coefficient_centre;
vector[sum(B)] coefficient_scale;
int<lower=1> H;                          // coefficients, SDs and correlations, which are sampled as
vector[H] population_centre;             // this plus
matrix[H, H] population_mixing;          // this times z_population
int<lower=0> mixed;                      // each participant's effects, if their coordinates are first multiplied by
matrix[mixed, mixed] own_mixing;         // this
array[mixed] int own_first;              // where the first participant's are in z_effect
int<lower=0, upper=1> link_moves;        // whether theta enters the link, as a shift does. Curves then move with it, to
vector[S] typical_outcome;               // keep these outcomes, which were at
vector[S] typical_link;                  // this on the link scale
matrix[people, linked] link_guess;       // times their correlations with the first, these foretell the first overall effect
array[2] int fluctuation_slot;           // where the logs of its size and its time constant are in theta, or 0
array[steps] real slow_length;           // A fluctuation mimics the location's effects. It does so fully if it outlasts this,
vector[effect_count] slow_variance;      // and then, at a size of 1, adds this variance to each effect's estimate
matrix[S, steps] slow_series_variance;   // and this to each series, in the manner of effect_variance
