name: German to English, MQM
protocol: mqm
source_language: de
language: en
# The typology and the weights can be changed, as in weights: {major: 10}
data:
  source: data/de-en/source.txt
  references: [data/de-en/reference.txt]
  documents: data/de-en/documents.txt
  systems:
    aspen: data/de-en/aspen.txt
    birch: data/de-en/birch.txt
    cedar: data/de-en/cedar.txt
