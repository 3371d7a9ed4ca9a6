"""Labels, scores, peers, benchmark and reports."""
