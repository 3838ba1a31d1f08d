title: Summary quality
family: summarization
description: Five scales for how a summary reads, and one for how well it serves its purpose.
when: You want a profile of each summariser, and have no references.
citation: "Dang (2005). Overview of DUC 2005. Document Understanding Conference."
instructions: |
  The first five questions are about the summary alone, as a reader who has not seen the document would meet it. For the last one, compare it with the document.
source_label: Document
output_label: Summary
questions:
  - name: grammaticality
    type: scale
    label: Grammaticality
    prompt: Is it free of broken sentences and stray formatting?
    labels: &quality [Very poor, Poor, Passable, Good, Very good]
  - name: non_redundancy
    type: scale
    label: Non-redundancy
    prompt: Does it say each thing only once?
    labels: *quality
  - name: referential_clarity
    type: scale
    label: Referential clarity
    prompt: Is it clear who or what each name and pronoun means?
    labels: *quality
  - name: focus
    type: scale
    label: Focus
    prompt: Does every sentence belong to one topic?
    labels: *quality
  - name: structure_coherence
    type: scale
    label: Structure and coherence
    prompt: Do the sentences build on each other in a sensible order?
    labels: *quality
  - name: responsiveness
    type: scale
    label: Responsiveness
    prompt: How well does it tell a reader what they need from the document?
    labels: *quality
headline: responsiveness
