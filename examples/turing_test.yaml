name: Headlines, person or machine
protocol: turing_test
source_language: en
language: en
# The system called human is model-written too: it stands in for your human texts.
data: data/headlines.csv
