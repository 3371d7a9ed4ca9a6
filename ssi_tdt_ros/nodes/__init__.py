"""The ROS 2 nodes: adapters between rclpy and the plain objects of `runtime`."""
