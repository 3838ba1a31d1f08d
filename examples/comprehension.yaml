name: News summaries, understood
protocol: comprehension
source_language: en
language: en
# Nobody sees two versions of an article, so three systems need three times as many people.
raters_per_item: 1
data:
  items: data/summaries/articles.jsonl
  table: data/summaries/summaries.jsonl
