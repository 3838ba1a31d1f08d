name: English to Arabic, intelligibility and fidelity
protocol: intelligibility_fidelity
source_language: en
language: ar
points: 9
data:
  source: data/en-ar/source.txt
  references: [data/en-ar/reference.txt]
  systems:
    aspen: data/en-ar/aspen.txt
    birch: data/en-ar/birch.txt
    cedar: data/en-ar/cedar.txt
