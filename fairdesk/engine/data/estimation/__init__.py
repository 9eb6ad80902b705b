"""Race and sex where the file has neither: their probabilities, and the weights that give unbiased gaps."""
