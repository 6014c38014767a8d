"""Games as tensors, on the CPU or a GPU; CUDA graphs; and the ranks of a run on several devices."""
