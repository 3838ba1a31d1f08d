name: Customer service chats
protocol: task_dialogue
source_language: en
language: en
data: data/goals.jsonl
# Put your own chat-completions endpoints here, and allow their hosts on the server.
bots:
  aspen: {url: "https://bots.example/v1", model: aspen, system: You work in customer service.}
  birch: {url: "https://bots.example/v1", model: birch, system: You work in customer service.}
