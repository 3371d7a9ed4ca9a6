"""Videos, image folders and bags as one stream of stamped frames; result files."""
