"""Batches of games, their CPU and CUDA drivers, and the PettingZoo and Gymnasium adapters."""
