log_likelihood += fluctuation_density(stretch_sums, stretch_counts, slow_size, stretch / slow_time);
