name: German to English, in documents
protocol: da_sqm
source_language: de
language: en
data:
  source: data/de-en/source.txt
  references: [data/de-en/reference.txt]
  documents: data/de-en/documents.txt
  systems:
    aspen: data/de-en/aspen.txt
    birch: data/de-en/birch.txt
    cedar: data/de-en/cedar.txt
