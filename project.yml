title: "spacy-docrel"
description: >
  Train, score and package a relation extraction pipeline. To change a variable, name the
  directory: `spacy project run all . --vars.corpus cdr`.

vars:
  # demo, cdr, wlp, wnut, mstg, or a folder with your own train*, dev* and test* files
  corpus: "demo"
  # auto, the name of a config in configs/, or a file
  config: "auto"
  gpu_id: -1
  name: "relations"
  version: "0.1.0"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  all: [convert, train, evaluate, package]
  cdr: [cdr-default, cdr-papers, summarise]
  wlp: [wlp-default, wlp-papers, summarise]
  wnut: [wnut-default, wnut-papers, summarise]
  mstg: [mstg-default, mstg-papers, summarise]
  studies: [data-size, distinct-lines, summarise]

commands:
  - name: convert
    help: "Fetch and verify the corpus, convert it to .spacy, and choose the config"
    script:
      - "python -m scripts.prepare '${vars.corpus}' corpus --config '${vars.config}'"
    # The project cannot see whether the user's files have changed.
    no_skip: true

  - name: train
    help: "Train the pipeline"
    script:
      - "python -m spacy train corpus/config.cfg --output training --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --gpu-id ${vars.gpu_id}"
    deps: [corpus/config.cfg, corpus/train.spacy, corpus/dev.spacy]
    outputs: [training/model-best]

  - name: evaluate
    help: "Score the pipeline on the test set"
    script:
      - "python -m spacy_docrel evaluate training/model-best corpus/test.spacy -o metrics/test.json --gpu-id ${vars.gpu_id}"
    deps: [training/model-best, corpus/test.spacy]
    outputs: [metrics/test.json]

  - name: package
    help: "Build the wheels of the pipeline and of the plugin"
    script:
      - "python -m scripts.package training/model-best packages ${vars.name} ${vars.version}"
    deps: [training/model-best]
    no_skip: true

  - name: cdr-default
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: cdr-papers
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: wlp-default
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: wlp-papers
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: wnut-default
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: wnut-papers
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: mstg-default
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: mstg-papers
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: data-size
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: distinct-lines
    help: "x"
    script:
      - "python -m scripts.summarise"

  - name: summarise
    help: "x"
    script:
      - "python -m scripts.summarise"
