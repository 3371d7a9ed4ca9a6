# A starting point for your own file. The key /** fits any namespace and node name.
# Every parameter is described in docs/ros.md.
/**:
  ros__parameters:
    image_transport: raw
    image_reliability: auto
    depth_transport: raw
    lost_timeout: 30.0
    frame_timeout: 1.0
    target_height: 0.0
    # initial_box: [129, 80, 64, 78]
