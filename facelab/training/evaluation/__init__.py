"""Measuring detectors on labelled pictures: matching, curves and mistakes."""
