name: News summaries, by content
protocol: pyramid
source_language: en
language: en
# One article comes with content units. For the others, annotators write them first.
data:
  items: data/summaries/articles.jsonl
  table: data/summaries/summaries.jsonl
