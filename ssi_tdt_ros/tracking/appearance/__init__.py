"""What the target looks like, and what of the box is the target at all."""
