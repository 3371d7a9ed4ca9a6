"""The ssi-tdt command and the demo."""
