"""Frames in, estimates out."""

from ssi_tdt_ros.tracking.estimate import Box, Estimate, Reason, State
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.tracker import Tracker

__all__ = ["Box", "Estimate", "Reason", "Settings", "State", "Tracker"]
