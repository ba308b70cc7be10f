// A fluctuation that is sampled, placed by what the curve leaves of a normal approximation to the outcomes.
vector[people * stretches] unexplained = slow_response - csr_matrix_times_vector(people * stretches, placed, slow_weight,
                                                                                 stretch_column, stretch_start, location);
matrix[people, stretches] slow = fluctuation_jacobian(z_slow, unexplained, stretch_counts, slow_size, stretch / slow_time);
slow_effect = to_vector(slow);
