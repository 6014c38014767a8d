"""The hierarchical agent for the three MARLÖ tasks, its baselines, its training and its report."""
