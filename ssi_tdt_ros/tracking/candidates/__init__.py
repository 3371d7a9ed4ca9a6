"""Where the target may be, and the searches that score those places."""
