"""The mathematics: tensor products, graphs, embedding, classifier and improvement."""
