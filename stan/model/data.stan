// The model. A series is a set of trials that share every parameter. In each, a parameter of the family is either
// constant, and is a column of theta, or follows a curve: the sum over C components of size x basis(t; theta).
// The first component is the level, whose basis is 1. For the paper's curve the sizes are a and b - a.
int<lower=1> S;                          // series
int<lower=0> P;                          // columns of theta: the family's constant parameters, then the bases' own
int<lower=1> T;                          // curves, of which the first is the location's
int<lower=2> C;
int<lower=1> U;                          // the most parameters that a basis has
array[T, C] int basis_code;              // its branch in generated.stan
array[T, C, U] int basis_parameter;      // and where its parameters are in theta
vector[S] elapsed;                       // time before each series' block
real<lower=0> t_s;
real<lower=0> t_end;
real<lower=0, upper=1> chance;
real least;

// A phase starts from where the participant's previous one ended: that value is added to its second size.
int<lower=0> phases;                     // the most that come before a series
array[T] int<lower=0, upper=1> is_chained;
array[S] int previous;
vector[S] follows;                       // 1 if there is a previous series
matrix[S, 1] duration;

// Each step adds one parameter's population coefficients, or its effects for one grouping, to the series.
int<lower=1> steps;
array[steps] int<lower=0> curve;         // whose sizes it moves, in the direction
array[steps, C] int moves;               // given here; or 0, if it moves
array[steps] int<lower=0> slot;          // this column of theta
array[steps] int<lower=0> B;             // coefficients in this step, or
array[steps] int<lower=0> K;             // effects for each of
array[steps] int<lower=0> J;             // this many participants, labs or the like
matrix[S, sum(B)] X;
array[steps] int<lower=0> entries;       // of the sparse design of the effects; 0 when each series has its own
vector[sum(entries)] Z_value;
array[sum(entries)] int Z_column;
array[steps, S + 1] int Z_start;

// A participant's overall effect in a step is the mean over conditions. Those of the linked steps are correlated.
int<lower=1> people;
int<lower=0> linked;
array[steps] int<lower=0> link;          // each step's place among them, or 0
vector[sum(K)] overall;                  // each effect's weight in that mean

// Priors, in the form of functions/priors.stan.
matrix[sum(B), 6] coefficient_prior;
matrix[sum(K), 6] sd_prior;
real<lower=0> lkj;
