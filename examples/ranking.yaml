name: English to Arabic, ranked
protocol: ranking
source_language: en
language: ar
metrics: [bleu, chrf, ter]
data:
  source: data/en-ar/source.txt
  references: [data/en-ar/reference.txt]
  systems:
    aspen: data/en-ar/aspen.txt
    birch: data/en-ar/birch.txt
    cedar: data/en-ar/cedar.txt
