name: Assistant answers, best and worst
protocol: best_worst
source_language: en
language: en
markdown: true
data: data/answers.jsonl
