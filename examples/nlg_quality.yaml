name: Facts in words
protocol: nlg_quality
source_language: en
language: en
data: data/facts.jsonl
