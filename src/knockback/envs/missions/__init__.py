"""Malmo missions as environments: the simulation, its frames, the batch and the PettingZoo adapter."""
