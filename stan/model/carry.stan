// Start each phase of curve j where the previous one now ends. Each pass reaches one phase further.
for (pass in 1:(phases * is_chained[j])) {
  vector[S] ending = sizes[:, (j - 1) * C + 1] + sizes[:, (j - 1) * C + 2] .* left_at_end;
  if (j == 1 && sets_aside) {
    ending = ending - set_aside[:, 1] - set_aside[:, 2] .* left_at_end;
  }
  vector[S] brought = follows .* ending[previous];
  vector[S] started = sizes[:, (j - 1) * C + 2] + (brought - carried);
  sizes[:, (j - 1) * C + 2] = started;
  carried = brought;
}
