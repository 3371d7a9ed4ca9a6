"""The optional trained networks: their files, their one runtime, and arrays in and out."""
