"""What is measured in a frame. Nothing here decides anything."""
