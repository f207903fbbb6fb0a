"""Bottom-up attention: the saliency map and its fixations."""
