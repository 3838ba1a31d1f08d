title: Interactive SSA
family: dialogue
description: A live chat of 14 to 28 turns, with every bot turn labelled sensible and specific.
when: You want SSA for bots that people talk to freely.
citation: "Adiwardana et al. (2020). Towards a human-like open-domain chatbot. arXiv:2001.09977."
instructions: |
  Chat with the bot about anything you like, and judge each of its replies as you go. Do not give personal details.

  - It is **sensible** if it follows from what was said and holds nothing confusing, contradictory or false.
  - It is **specific** if it belongs to this conversation. After "I have started baking bread", "That's nice" would fit almost anywhere, while "Do you use yeast or sourdough?" is specific.
blank: true
chat: {min_turns: 14, max_turns: 28}
questions:
  - name: sensible
    type: yes_no
    each: turn
    label: Sensible
    prompt: Does the reply make sense here?
  - name: specific
    type: yes_no
    each: turn
    label: Specific
    prompt: Is it specific to this conversation?
    only_if: sensible
derived:
  - {name: ssa, label: SSA, of: [sensible, specific]}
headline: ssa
