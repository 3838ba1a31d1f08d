name: News summaries, timed
protocol: reading_time
source_language: en
language: en
raters_per_item: 1
data:
  items: data/summaries/articles.jsonl
  table: data/summaries/summaries.jsonl
