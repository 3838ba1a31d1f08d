name: English to Chinese, adequacy and fluency
protocol: adequacy_fluency
source_language: en
language: zh
points: 5
data:
  source: data/en-zh/source.txt
  references: [data/en-zh/reference.txt]
  systems:
    aspen: data/en-zh/aspen.txt
    birch: data/en-zh/birch.txt
