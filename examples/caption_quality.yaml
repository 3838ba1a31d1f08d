name: Picture captions
protocol: caption_quality
language: en
data: data/captions/captions.csv
