"""The ROS 2 nodes, and the plain objects that they call."""
