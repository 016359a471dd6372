"""From scores to lists: filters, variety, the cut and the reasons."""
