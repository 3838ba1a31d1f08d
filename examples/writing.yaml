name: German to English, new references
protocol: writing
source_language: de
language: en
raters_per_item: 1
source_label: Source
instructions: Translate each sentence into English, without machine translation.
data:
  source: data/de-en/source.txt
