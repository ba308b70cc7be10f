"""The stages of an analysis, from files to files. Each has a module, whose imports decide what a change reruns."""
