name: News summaries, rated
protocol: summary_quality
source_language: en
language: en
data:
  items: data/summaries/articles.jsonl
  table: data/summaries/summaries.jsonl
