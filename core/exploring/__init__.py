"""Looking at stacks and mineral maps: histograms, composites, masks and map figures."""
