"""From the files that a lab saved to a table of trials: `locate`, then `files`, then `prepare`."""
