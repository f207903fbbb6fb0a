"""Measurements beside the peers, and the recipes that rebuild the shipped models."""
