name: Inferences
protocol: classification
source_language: en
language: en
# For your own labels: labels: [positive, negative], and perhaps multiple: true
data: data/inference.csv
