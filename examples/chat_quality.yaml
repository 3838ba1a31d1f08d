name: Live chat, as a whole
protocol: chat_quality
language: en
# Put your own chat-completions endpoints here, and allow their hosts on the server.
bots:
  aspen: {url: "https://bots.example/v1", model: aspen}
  birch: {url: "https://bots.example/v1", model: birch}
