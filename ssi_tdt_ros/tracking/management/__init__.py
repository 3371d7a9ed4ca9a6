"""Which candidate is the target, how sure that is, and what may be learnt."""
