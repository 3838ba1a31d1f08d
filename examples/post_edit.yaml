name: English to Chinese, post-edited
protocol: post_edit
source_language: en
language: zh
metrics: [bleu, chrf, ter]
data:
  source: data/en-zh/source.txt
  references: [data/en-zh/reference.txt]
  systems:
    aspen: data/en-zh/aspen.txt
    birch: data/en-zh/birch.txt
