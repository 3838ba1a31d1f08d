"""The page, reports and exports of a study's language pairs together."""
