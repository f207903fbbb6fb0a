"""One boosting loop, its losses and weak learners. Nothing here knows of images."""
