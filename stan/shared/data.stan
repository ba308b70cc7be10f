// The model. A series is a set of trials that share every curve parameter.
int<lower=1> S;                          // series
int<lower=1> J;                          // participants
int<lower=1> family;
int<lower=1> curve;
int<lower=0, upper=1> sigma_curve;       // log sigma follows an asymptotic curve of its own
int<lower=0, upper=1> resets;            // the curve partly resets at each block
real<lower=0> t_s;
real<lower=0> t_end;
real<lower=0, upper=1> chance;
matrix[S, 9] base;                       // each parameter's value when its coefficients are at coefficient_centre

// Steps. Each adds one parameter's population coefficients, or its participant effects, to the series.
int<lower=1> steps;
array[steps] int parameter;
array[steps] int<lower=0> B;             // coefficients in this step, or
array[steps] int<lower=0> K;             // effects for each participant
array[steps] int<lower=0, upper=1> carries;  // a's effects move b too; marks their step, and that of b's coefficients
matrix[S, sum(B)] X;
array[steps] int<lower=0> entries;       // of the sparse design of the effects; 0 when each series has its own
vector[sum(entries)] Z_value;
array[sum(entries)] int Z_column;
array[steps, S + 1] int Z_start;
vector[sum(entries)] Zt_value;           // its transpose
array[sum(entries)] int Zt_column;
array[steps, J * max(K) + 1] int Zt_start;

// Priors, in the form of functions/priors.stan.
matrix[sum(B), 6] coefficient_prior;
matrix[sum(K), 6] sd_prior;
real<lower=0> lkj;

// The guide: a normal approximation to the likelihood that shapes the sampler's coordinates, not the posterior.
int<lower=1> M;
matrix[S, M] t;                          // pseudo-trial times
vector[S] elapsed;                       // time before each series' block
array[2] matrix[S, M] weight;            // for mu, then for log sigma
array[2] matrix[S, M] weighted_response;
array[steps] int<lower=0, upper=1> follows_rate;  // the step's guide is worked out anew for each r
matrix[S, steps] fixed_information;      // otherwise it is this,
matrix[S, steps] fixed_score;            // with this score where the parameter is 0,
matrix[S, steps] fixed_pull;             // which falls by this as the parameter rises by 1
vector[steps] start_variance;            // that b's coefficients, if they are still to come, add to b
matrix[S, sum(K)] Z_squared;             // the effects' design, squared
vector[sum(K)] sd_scale;
vector[sum(B)] coefficient_centre;
vector[sum(B)] coefficient_scale;
int<lower=1> H;                          // coefficients, SDs and correlations, which are sampled as
vector[H] population_centre;             // this plus
matrix[H, H] population_mixing;          // this times z_population
