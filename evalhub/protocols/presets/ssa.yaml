title: Sensibleness and specificity
family: dialogue
description: Whether a reply makes sense in its dialogue, and whether it is specific to it.
when: You compare chatbots on fixed or logged dialogues.
citation: "Adiwardana et al. (2020). Towards a human-like open-domain chatbot. arXiv:2001.09977."
instructions: |
  Read the conversation, then judge the highlighted reply.

  - It is **sensible** if it follows from what was said and holds nothing confusing, contradictory or false.
  - It is **specific** if it belongs to this conversation. After "I have started baking bread", "That's nice" would fit almost anywhere, while "Do you use yeast or sourdough?" is specific.
output_label: Reply
dialogue: true
questions:
  - name: sensible
    type: yes_no
    label: Sensible
    prompt: Does the reply make sense here?
    scorer: majority
  - name: specific
    type: yes_no
    label: Specific
    prompt: Is it specific to this conversation?
    only_if: sensible
    scorer: majority
derived:
  - {name: ssa, label: SSA, of: [sensible, specific], scorer: ssa}
headline: ssa
