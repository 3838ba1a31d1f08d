"""A campaign's automatic scores: metrics, the model judge, and scores from elsewhere."""
