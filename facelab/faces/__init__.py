"""What is done with detections: following them, hiding them, and running over many files."""
