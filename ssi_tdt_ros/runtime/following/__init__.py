"""The follower, without ROS. Places on the ground are complex: x ahead, and y to the left."""
