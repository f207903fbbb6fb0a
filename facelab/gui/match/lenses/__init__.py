"""The Match panel's views."""
