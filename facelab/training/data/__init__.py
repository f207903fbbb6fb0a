"""What training learns from: labels in every format, and the data sets made of them."""
