"""The Laplacian, its solvers, and fast products of sparse and dense matrices."""
