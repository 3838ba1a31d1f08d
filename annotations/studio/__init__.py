"""The frame of the researcher's pages and API, and the tabs that every campaign has."""
