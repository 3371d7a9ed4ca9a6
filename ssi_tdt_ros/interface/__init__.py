"""What the node and the commands share: messages, drawings, and a box from a click."""
