# A starting point for your own file. Every parameter is described in docs/following.md.
/**:
  ros__parameters:
    distance: 1.5
    max_speed: 0.6
    max_reverse_speed: 0.2
    max_turn_rate: 1.0
    footprint_radius: 0.22
    base_frame: base_link
    stamped: auto
