"""Bayesian personalised ranking, plain and content-aware, with their compiled kernels."""
