"""The person preset: who is in the frame, and which of them is the target."""
