# For Nav2's following server, fed by tracker/pose. The wiring is in docs/following.md.
/**/following_server:
  ros__parameters:
    # On silence it drives on toward the last pose for this long, and silence means "not TRACKING".
    detection_timeout: 0.3
    # The pose is a point: its orientation means nothing.
    skip_orientation: true
    search_by_rotating: false
    desired_distance: 1.5
    base_frame: base_link
    fixed_frame: odom
    # Its own default, 0.25 m/s, is slower than a walk.
    controller:
      v_linear_max: 0.6
