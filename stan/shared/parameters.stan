// The sampler's coordinates. shared/series.stan maps them to coefficients and effects.
vector[H] z_population;
vector[J * sum(K)] z_effect;
