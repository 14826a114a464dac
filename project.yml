title: "spacy-docrel"
description: >
  Train, score and package a relation extraction pipeline. To change a variable, name the
  directory: `spacy project run all . --vars.corpus cdr`.

vars:
  # demo, cdr, biored, wlp, wnut, mstg, or a folder with your own train*, dev* and test* files
  corpus: "demo"
  # auto, the name of a config in configs/, or a file
  config: "auto"
  gpu_id: -1
  name: "relations"
  version: "0.1.0"
  # GDA's folder, which has training_data and testing_data
  gda: "downloads/gda"
  # The running text that the bundled vectors and encoders learn from
  text: "downloads/text"
  # The share of their data that the stages of `biomed` read. Lower it for a trial.
  share: 1.0
  # The teacher of `biomed`: DeBERTaV3 after training on entailment, so that it knows a denial.
  teacher: "cross-encoder/nli-deberta-v3-base"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  all: [convert, train, evaluate, package]
  cdr: [cdr-alone, cdr-papers, summarise]
  cdr-init: [cdr-from-biomed, summarise]
  biored: [biored-default, summarise]
  gda: [gda-default, summarise]
  gda-folds: [gda-cross-validation, summarise]
  wlp: [wlp-default, wlp-papers, summarise]
  wnut: [wnut-default, wnut-papers, summarise]
  mstg: [mstg-default, mstg-papers, summarise]
  ablations: [cdr-alone, ablate-default, ablate-paper, summarise]
  pretraining: [spellings, vectors, encoder]
  # wetlab stands on the encoder of biomed, and so is rebuilt after it.
  biomed: [linker, train-biomed, bundle-biomed, reread-biomed, brands, score-biomed, bundle-wetlab]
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
  - name: cdr-alone
    help: "Score document_graph on CDR, with no other labelled data"
    script:
      - "python -m scripts.experiment cdr-alone-dev cdr --config document_graph --split dev --steps 400 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment cdr-alone cdr --config document_graph --with-dev --calibrated-by cdr-alone-dev --steps 800 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: cdr-from-biomed
    help: "Score the config that init writes for CDR"
    script:
      - "python -m scripts.experiment cdr-auto-dev cdr --split dev --steps 300 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment cdr-auto cdr --with-dev --calibrated-by cdr-auto-dev --steps 450 --seed 0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: cdr-papers
    help: "Score the published document graph, and EoG, on CDR"
    script:
      - "python -m scripts.experiment cdr-paper cdr --config document_graph_paper --with-dev --threshold 0.35 --steps 4000 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment cdr-eog cdr --config document_graph_paper --with-dev --threshold 0.35 --steps 4000 --override components.doc_relation.model.rgcn_layers=0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: wlp-default
    help: "Score the fast model on WLP"
    script:
      - "python -m scripts.experiment wlp-default wlp --config fast_context_aware --threshold 0.5 --steps 1200 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: wlp-papers
    help: "Score Context-Aware and GP-GNN on WLP"
    script:
      - "python -m scripts.experiment wlp-context-aware wlp --config context_aware --threshold 0.4 --steps 1500 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wlp-gp-gnn wlp --config gp_gnn --threshold 0.4 --steps 1500 --seed 0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: wnut-default
    help: "Score the fast model on WNUT-2020"
    script:
      - "python -m scripts.experiment wnut-default wnut --config fast_context_aware --threshold 0.5 --steps 1200 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: wnut-papers
    help: "Score Context-Aware and GP-GNN on WNUT-2020"
    script:
      - "python -m scripts.experiment wnut-context-aware wnut --config context_aware --threshold 0.4 --steps 1000 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wnut-gp-gnn wnut --config gp_gnn --threshold 0.4 --steps 1000 --seed 0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: mstg-default
    help: "Score the fast model on WLP-MSTG"
    script:
      - "python -m scripts.experiment mstg-default mstg --config fast_context_aware --threshold 0.5 --steps 1200 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: mstg-papers
    help: "Score Context-Aware and GP-GNN on WLP-MSTG"
    script:
      - "python -m scripts.experiment mstg-context-aware mstg --config context_aware --threshold 0.4 --steps 1500 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment mstg-gp-gnn mstg --config gp_gnn --threshold 0.4 --steps 1500 --seed 0 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: data-size
    help: "Train on 3% to 15% of each wet-lab corpus"
    script:
      - "python -m scripts.experiment wlp-data wlp --config fast_context_aware --threshold 0.5 --steps 200 --seed 0 --percent 3 --percent 6 --percent 9 --percent 12 --percent 15 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wnut-data wnut --config fast_context_aware --threshold 0.5 --steps 200 --seed 0 --percent 3 --percent 6 --percent 9 --percent 12 --percent 15 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment mstg-data mstg --config fast_context_aware --threshold 0.5 --steps 200 --seed 0 --percent 3 --percent 6 --percent 9 --percent 12 --percent 15 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wlp-data wlp --config fast_context_aware --threshold 0.5 --steps 200 --seed 1 --seed 2 --percent 3 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: distinct-lines
    help: "Train on one copy of each repeated line"
    script:
      - "python -m scripts.experiment wlp-distinct wlp --config fast_context_aware --threshold 0.5 --steps 1200 --seed 0 --distinct-lines --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment wnut-distinct wnut --config fast_context_aware --threshold 0.5 --steps 1200 --seed 0 --distinct-lines --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment mstg-distinct mstg --config fast_context_aware --threshold 0.5 --steps 1200 --seed 0 --distinct-lines --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: biored-default
    help: "Score document_graph on BioRED"
    script:
      - "python -m scripts.experiment biored biored --config biored --steps 450 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: gda-default
    help: "Score document_graph on the whole of GDA"
    script:
      - "python -m scripts.experiment gda '${vars.gda}' --config gda --steps 12000 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: gda-cross-validation
    help: "Cross-validate on GDA's 1,000 test abstracts"
    script:
      - "python -m scripts.experiment gda-folds gda-fold-0 --config gda --steps 400 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment gda-folds gda-fold-1 --config gda --steps 400 --seed 1 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment gda-folds gda-fold-2 --config gda --steps 400 --seed 2 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment gda-folds gda-fold-3 --config gda --steps 400 --seed 3 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment gda-folds gda-fold-4 --config gda --steps 400 --seed 4 --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: evidence
    help: "Score the evidence sentences on Re-DocRED"
    script:
      - "python -m scripts.experiment redocred redocred --config document_graph --steps 350 --seed 0 --override components.doc_relation.model.encoder.adversarial=0 --override training.batcher.size=4 --override 'components.doc_relation.segmentation=\"lines\"' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.evidence training/redocred/seed-0/model-last"
    no_skip: true

  - name: long-documents
    help: "Score the bundled cdr on CDR's test abstracts joined together"
    script:
      - "python -m scripts.joined cdr"
    no_skip: true

  - name: ablate-default
    help: "Take each addition out of document_graph, on CDR dev"
    script:
      - "python -m scripts.experiment ablate-adversarial cdr --config document_graph --split dev --steps 300 --seed 0 --override components.doc_relation.model.encoder.adversarial=0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment ablate-statements cdr --config document_graph --split dev --steps 300 --seed 0 --override components.doc_relation.model.encoder.adversarial=0 --override 'components.doc_relation.model.statements=false' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment ablate-salience cdr --config document_graph --split dev --steps 300 --seed 0 --override components.doc_relation.model.encoder.adversarial=0 --override 'components.doc_relation.model.salience=false' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment ablate-rivals cdr --config document_graph --split dev --steps 300 --seed 0 --override components.doc_relation.model.encoder.adversarial=0 --override 'components.doc_relation.model.rival_layers=0' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment ablate-mention-dropout cdr --config document_graph --split dev --steps 400 --seed 0 --override 'components.doc_relation.model.encoder.mention_dropout=0' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.pretrain '${vars.text}/ade-v2.txt.gz' -o training/untrained.safetensors --steps 0"
      - "python -m scripts.experiment ablate-pretraining cdr --config document_graph --split dev --steps 300 --seed 0 --override components.doc_relation.model.encoder.adversarial=0 --override 'components.doc_relation.model.encoder.weights=\"training/untrained.safetensors\"' --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: ablate-paper
    help: "Run the ablations of the published document graph, on CDR dev"
    script:
      - "python -m scripts.experiment paper-all cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-no-MM cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.edge_types=[\"ME\",\"MS\",\"ES\",\"SS\"]' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-no-ME cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.edge_types=[\"MM\",\"MS\",\"ES\",\"SS\"]' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-no-MS cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.edge_types=[\"MM\",\"ME\",\"ES\",\"SS\"]' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-no-ES cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.edge_types=[\"MM\",\"ME\",\"MS\",\"SS\"]' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-no-SS cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.edge_types=[\"MM\",\"ME\",\"MS\",\"ES\"]' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-rgcn-0 cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.rgcn_layers=0' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-rgcn-1 cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.rgcn_layers=1' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-rgcn-3 cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.rgcn_layers=3' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-walk-1 cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.walk_steps=1' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-walk-2 cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.walk_steps=2' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-walk-3 cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.walk_steps=3' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-complete cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.complete=true' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-complete-longer cdr --config document_graph_paper --split dev --steps 4000 --seed 0 --override 'components.doc_relation.model.complete=true' --gpu-id ${vars.gpu_id}"
      - "python -m scripts.experiment paper-no-vectors cdr --config document_graph_paper --split dev --steps 2000 --seed 0 --override 'components.doc_relation.model.encoder.vectors=null' --override 'components.doc_relation.model.encoder.spelling_width=128' --gpu-id ${vars.gpu_id}"
    no_skip: true

  # These replace the files in spacy_docrel/data.
  - name: vectors
    help: "Train the bundled word vectors"
    script:
      - "python -m spacy_docrel vectors '${vars.text}' -o spacy_docrel/data/biomedical.npz"
    no_skip: true

  - name: encoder
    help: "Pretrain the bundled encoder"
    script:
      - "python -m scripts.pretrain -o spacy_docrel/data/encoder.safetensors '${vars.text}/ade-v2.txt.gz' '${vars.text}/alzheimer-pubmed.txt.gz' '${vars.text}/bannach-brown.txt.gz' '${vars.text}/chemdisgene.txt.gz' '${vars.text}/cohen-drug-reviews.txt.gz' '${vars.text}/drug-combo.txt.gz' '${vars.text}/gene-review-pubs.txt.gz' '${vars.text}/ner-corpora.txt.gz' '${vars.text}/ohsumed.txt.gz'"
    no_skip: true

  - name: spellings
    help: "List how the frequent words are capitalised"
    script:
      - "python -m scripts.spellings '${vars.text}' -o spacy_docrel/data/spellings.txt.gz"
    no_skip: true

  - name: linker
    help: "Build the bundled linker, and one that has not seen the dev sets"
    script:
      - "python -m scripts.linking.build training/linker-dev.bin"
      - "python -m scripts.linking.build spacy_docrel/data/linker.bin --with-dev"
      - "python -m scripts.linking.hypernyms spacy_docrel/data/hypernyms.txt.gz"
    no_skip: true

  - name: brands
    help: "List the brand names that the running text explains"
    script:
      - "python -m scripts.linking.brands '${vars.text}' -o spacy_docrel/data/brands.tsv"
    no_skip: true

  - name: train-biomed
    help: "Train the teachers, and then biomed and cdr on what they label. This wants a GPU"
    script:
      - "python -m scripts.biomed.library training --text '${vars.text}' --share ${vars.share}"
      - "python -m scripts.biomed.train training ${vars.teacher} --gpu-id ${vars.gpu_id}"
    no_skip: true

  - name: bundle-biomed
    help: "Calibrate biomed and cdr, and put them in the package"
    script:
      - "python -m scripts.biomed.bundle training training/linker-dev.bin biomed cdr"
    no_skip: true

  - name: reread-biomed
    help: "Teach the bundled biomed to read denials on a CPU, and put it in the package"
    script:
      - "python -m scripts.linking.build training/linker-dev.bin"
      - "python -m scripts.biomed.reread training/reread --text '${vars.text}' --share ${vars.share} --gpu-id ${vars.gpu_id}"
      - "python -m scripts.biomed.bundle training/reread training/linker-dev.bin biomed"
    no_skip: true

  - name: bundle-cdr
    help: "Distil cdr from the bundled pipelines on a CPU, put it in the package and score it"
    script:
      - "python -m scripts.linking.build training/linker-dev.bin"
      - "python -m scripts.biomed.library training/cdr --text '${vars.text}' --share ${vars.share}"
      - "python -m scripts.biomed.shrink training/cdr --gpu-id ${vars.gpu_id}"
      - "python -m scripts.biomed.bundle training/cdr training/linker-dev.bin cdr"
      - "python -m scripts.score_bundle cdr"
      - "python -m scripts.statements cdr"
    no_skip: true

  - name: score-biomed
    help: "Score the bundled biomed and cdr"
    script:
      - "python -m scripts.score_bundle biomed"
      - "python -m scripts.score_bundle cdr"
      - "python -m scripts.statements biomed"
      - "python -m scripts.statements cdr"
      - "python -m scripts.agreement biomed"
      - "python -m scripts.agreement cdr"
      - "python -m scripts.linking.accuracy spacy_docrel/data/linker.bin --split test"
    no_skip: true

  - name: bundle-wetlab
    help: "Train the bundled wetlab pipeline and score it"
    script:
      - "python -m scripts.wetlab.corpora training"
      - "python -m scripts.wetlab.train training --gpu-id ${vars.gpu_id}"
      - "python -m scripts.wetlab.bundle training"
      - "python -m scripts.wetlab.score"
    no_skip: true

  - name: summarise
    help: "Print the scores of the experiments that have run"
    script:
      - "python -m scripts.summarise"
    no_skip: true
