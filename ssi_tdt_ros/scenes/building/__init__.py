"""A 3-D world for the follower. Places on the floor are complex, in metres; z is up."""
