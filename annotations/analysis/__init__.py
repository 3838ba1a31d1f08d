"""A campaign's study, report and exports, with its metric scores and model judges."""
