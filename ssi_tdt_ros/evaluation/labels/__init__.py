"""Label files to a recording's truth. What fits no known form, or not the frames, is refused."""
