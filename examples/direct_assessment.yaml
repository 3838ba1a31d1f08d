name: German to English, scored
protocol: direct_assessment
source_language: de
language: en
show: [source, reference]
metrics: [bleu, chrf, ter]
data:
  source: data/de-en/source.txt
  references: [data/de-en/reference.txt]
  systems:
    aspen: data/de-en/aspen.txt
    birch: data/de-en/birch.txt
    cedar: data/de-en/cedar.txt
    dogwood: data/de-en/dogwood.txt
