name: Headlines, quality and diversity
protocol: huse
source_language: en
language: en
# The system called human is model-written too, and the log-probabilities are made up.
# A real study needs about 100 items and 20 raters for each.
data: data/headlines.csv
