name: Chatbot replies
protocol: ssa
source_language: en
language: en
data: data/dialogues.jsonl
