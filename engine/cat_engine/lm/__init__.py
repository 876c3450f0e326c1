"""Language models: a Kneser-Ney n-gram model and a neural joint model."""
