"""Answering questions: recommendations, explanations and similar movies."""
