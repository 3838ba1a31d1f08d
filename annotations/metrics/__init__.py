"""The Metrics tab: choosing metrics and a model judge, and uploading scores."""
