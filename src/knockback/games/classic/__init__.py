"""Classic Duels: sword, bow and rod, on open ground with cover."""
