"""Image messages to arrays; a box and depth to a 3-D point."""
