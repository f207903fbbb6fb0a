"""Picture files, video and cameras, and the pixel operations that OpenCV does for us."""
