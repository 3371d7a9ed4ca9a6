"""CPU time a frame through each way in, on generated footage."""
