"""What scoring leaves behind: lists, their runs, and the model and fingerprints of each run."""
