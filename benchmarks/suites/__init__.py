"""One module of jobs for each group of features."""
