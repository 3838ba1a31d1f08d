"""The Judge tab: a model judge's runs and agreement, trials, and sending items to people."""
