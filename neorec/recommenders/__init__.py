"""Recommenders by name, and the fitted models that answer in the user's own ids."""
