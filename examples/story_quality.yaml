name: Short stories
protocol: story_quality
source_language: en
language: en
data: data/stories.jsonl
