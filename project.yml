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

  # The figures of docs/results.md.
  - name: cdr-default
    help: "Score the default document graph on CDR"
    script:
      - "python -m scripts.experiment cdr-default cdr --config document_graph --with-dev --steps 6000 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: cdr-papers
    help: "Score the published document graph, and EoG, on CDR"
    script:
      - "python -m scripts.experiment cdr-paper cdr --config document_graph_paper --with-dev --steps 4000 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment cdr-eog cdr --config document_graph_paper --with-dev --steps 4000 --override components.doc_relation.model.rgcn_layers=0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: wlp-default
    help: "Score the fast model on WLP"
    script:
      - "python -m scripts.experiment wlp-default wlp --config fast_context_aware --steps 1200 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: wlp-papers
    help: "Score Context-Aware and GP-GNN on WLP"
    script:
      - "python -m scripts.experiment wlp-context-aware wlp --config context_aware --steps 1500 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wlp-gp-gnn wlp --config gp_gnn --steps 1500 --seed 0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: wnut-default
    help: "Score the fast model on WNUT-2020"
    script:
      - "python -m scripts.experiment wnut-default wnut --config fast_context_aware --steps 1200 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: wnut-papers
    help: "Score Context-Aware and GP-GNN on WNUT-2020"
    script:
      - "python -m scripts.experiment wnut-context-aware wnut --config context_aware --steps 1000 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wnut-gp-gnn wnut --config gp_gnn --steps 1000 --seed 0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: mstg-default
    help: "Score the fast model on WLP-MSTG"
    script:
      - "python -m scripts.experiment mstg-default mstg --config fast_context_aware --steps 1200 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: mstg-papers
    help: "Score Context-Aware and GP-GNN on WLP-MSTG"
    script:
      - "python -m scripts.experiment mstg-context-aware mstg --config context_aware --steps 1500 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment mstg-gp-gnn mstg --config gp_gnn --steps 1500 --seed 0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: data-size
    help: "Train on 3% to 15% of each wet-lab corpus"
    script:
      - "python -m scripts.experiment wlp-data wlp --config fast_context_aware --steps 200 --seed 0 --percent 3 --percent 6 --percent 9 --percent 12 --percent 15 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wnut-data wnut --config fast_context_aware --steps 200 --seed 0 --percent 3 --percent 6 --percent 9 --percent 12 --percent 15 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment mstg-data mstg --config fast_context_aware --steps 200 --seed 0 --percent 3 --percent 6 --percent 9 --percent 12 --percent 15 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wlp-data wlp --config fast_context_aware --steps 200 --seed 1 --seed 2 --percent 3 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: distinct-lines
    help: "Train on one copy of each repeated line"
    script:
      - "python -m scripts.experiment wlp-distinct wlp --config fast_context_aware --steps 1200 --seed 0 --distinct-lines --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wnut-distinct wnut --config fast_context_aware --steps 1200 --seed 0 --distinct-lines --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment mstg-distinct mstg --config fast_context_aware --steps 1200 --seed 0 --distinct-lines --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: summarise
    help: "Print the scores of the experiments that have run"
    script:
      - "python -m scripts.summarise"
    no_skip: true
