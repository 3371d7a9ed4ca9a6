"""What the nodes do, as plain objects that need no ROS."""
