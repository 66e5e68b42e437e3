# Every setting of this workspace. A key that is not known here is refused.

# The candidates that scheduled runs train: quick, standard or full.
profile: standard

schedule:
  ingest_seconds: 60     # how often the inbox and the sources are polled
  score: "0 2 * * *"     # cron, UTC; a new champion or catalogue is scored at once as well

scoring:
  shard_rows: 250000
  keep_snapshots: 7
  drift_threshold: 0.25  # population stability index
  review_below: 0.5      # rows less sure than this go to the review file
  review_rows: 500

# Null keeps a store inside this workspace. Credentials go in the environment.
stores:
  tracking: null         # an MLflow server, such as http://mlflow:5000
  objects: null          # the DVC remote, jobs, checkpoints and scores, such as s3://skuflow

# Messages go to the address in SKUFLOW_WEBHOOK_URL, if that is set.
notify:
  format: dingtalk       # dingtalk, wecom, feishu or slack
  events: [failure, drift, promotion]

data:
  max_bad_share: 0.2         # a file with a larger share of bad rows is refused
  min_snapshot_share: 0.5    # so is a snapshot smaller than this share of its source's last
  vanishing_class_rows: 20   # or one that lacks a class that had this many rows
  settle_seconds: 5          # how long a file dropped in the inbox must lie unchanged
  splits: {dev: 0.1, test: 0.1}   # for labelled rows that come without a split
  # Polled for new data. Credentials go in an Airflow connection, never here. For example:
  #   exports: {kind: catalog, url: /mnt/exports/*.xlsx}
  #   erp: {kind: catalog, connection: erp, sql: "select id, title, updated_at from item", cursor: updated_at}
  sources: {}

tasks:
  category:
    options: {}
    profiles:
      quick: [linear, views]
      standard: [linear, bilstm_icf, views]
      full: [linear, bilstm_last, bilstm_learned, bilstm_tfidf, bilstm_icf, bilstm_small, views]
    models:
      linear: {architecture: linear}
      bilstm_last: {architecture: bilstm, pooling: last}
      bilstm_learned: {architecture: bilstm, pooling: learned}
      bilstm_tfidf: {architecture: bilstm, pooling: tfidf}
      bilstm_icf: {architecture: bilstm, pooling: icf}
      bilstm_small: {architecture: bilstm, batch_size: 16, learning_rate: 0.02, cbow_epochs: 200}  # for a few hundred rows
      views:
        architecture: linear
        multi_class: crammer_singer
        character_weight: 0.4
        outline_weight: 0.3
        tail_weight: 0.35
        style_weight: 0.6
        purity: true

  entities:
    options:
      names: {}        # readable names for the data's types, such as {HPPX: brand, 4: product}
      brand: null      # the type that is the brand, unless it is named brand, 品牌 or HPPX
      product: null    # the type that is the product, unless it is named product, 商品, HCCX or the like
    gate:
      min_speed: 4000  # titles a second on one core: slower models are logged, and teach, but are not served
    profiles:
      quick: [student_alone]
      standard: [student]
      full:
        [crf, bilstm_crf, idcnn_crf, bert_bilstm_crf, no_attention, published, student_alone, student, student_full]
    models:
      crf: {architecture: crf}
      bilstm_crf: &entity_plain
        architecture: tagger
        idcnn: false
        attention: false
        dropout: 0.4
        epochs: 10
        batch_size: 32
        learning_rate: 0.005
        warmup: 0.05
        decay: true
      idcnn_crf: {<<: *entity_plain, bilstm: false, idcnn: true, learning_rate: 0.003, cpu_bf16: true}
      published: &entity_published
        architecture: tagger
        encoder: google-bert/bert-base-chinese  # or a local folder; the paper's is junnyu/roformer_chinese_char_base
        epochs: 3
        batch_size: 16
        learning_rate: 0.0005
        encoder_rate: 0.00007
        weight_decay: 0.01
        warmup: 0.1
        decay: true
        fgm: 0.7
        cpu_bf16: true
        lesson_size: 3000000  # unlabelled characters that it labels for a student
      no_attention: {<<: *entity_published, attention: false}
      bert_bilstm_crf: {<<: *entity_published, idcnn: false, attention: false}
      small_teacher:
        <<: *entity_published
        encoder_layers: 6
        encoder_rate: 0.0001
        learning_rate: 0.001
        epochs: 2
        max_characters: 320000
        fgm: 0
      student_alone: &entity_alone
        architecture: student
        longest_gram: 2
        gram_dropout: 0.6
        dropout: 0.25
        epochs: 8
        batch_size: 32
        learning_rate: 0.006
        weight_decay: 0.05
        warmup: 0.05
        decay: true
        cpu_bf16: true
      student: &entity_student
        <<: *entity_alone
        teacher: small_teacher
        encoder: google-bert/bert-base-chinese
        hidden_size: 160
        gram_dropout: 0.3
        dropout: 0.1
        batch_size: 64
        patience: 8  # it gains most in its last epochs, as the rate decays
      student_full: {<<: *entity_student, teacher: published}

  short_title:
    options:
      width: 10        # an ASCII character is 0.5 wide, any other 1
    gate:
      min_speed: 4000  # titles a second on one core: slower models are logged, and teach, but are not served
    profiles:
      quick: [fast_alone]
      standard: [fast]
      full: [truncation, textrank, lstm_del, self_attention, ers_net, ers_net_s, ptr_net, ptr_concat, ms_pointer,
             fast_alone, fast, fast_full]
    models:
      truncation: {architecture: rule, rule: truncation}
      textrank: {architecture: rule, rule: textrank}
      ers_net: &ers_net
        {architecture: tagger, epochs: 3, batch_size: 32, learning_rate: 0.003, weight_decay: 0.1, decay: true}
      ers_net_s: {<<: *ers_net, architecture: entity_tagger}
      self_attention: {<<: *ers_net, encoder: self_attention}
      lstm_del: {<<: *ers_net, encoder: lstm}
      ms_pointer: &ms_pointer
        {architecture: pointer, epochs: 4, batch_size: 32, learning_rate: 0.005, weight_decay: 0.1, decay: true}
      ptr_concat: {<<: *ms_pointer, knowledge: concatenated}
      ptr_net: {<<: *ms_pointer, knowledge: none}
      fast_alone:
        architecture: fast
        <<: &short_network
          longest_gram: 2
          gram_dropout: 0.5
          dropout: 0.1
          character_size: 64
          channel_size: 24
          hidden_size: 96
          dilations: [1, 2, 4, 8, 16]
          copies: 12   # of the labelled rows, with other brands and fewer words
          epochs: 1
          learning_rate: 0.008
          weight_decay: 0.5
          warmup: 0.05
          decay: true
          cpu_bf16: true
      bert: &short_teacher
        architecture: teacher
        committee: {<<: *short_network, members: 4, encoder: google-bert/bert-base-chinese}
        encoder_share: 0.7
        encoder_rate: 0.00008
        learning_rate: 0.0015
        copies: 3
        epochs: 1
        batch_size: 24
        weight_decay: 0.01
        warmup: 0.1
        decay: true
        clip: 1
        cpu_bf16: true
      small_teacher:
        <<: *short_teacher
        layers: 6
        encoder_dropout: false
        encoder_share: 0.6
        encoder_rate: 0.0001
        copies: 2
        batch_size: 16
        lesson_size: 1100000  # unlabelled characters that it labels for a student
      fast: &short_student
        <<: *short_network
        architecture: fast
        teacher: small_teacher
        encoder: google-bert/bert-base-chinese  # only its embeddings are used
        brand_weight: 10
        dropout: 0.02
        copies: 1
        epochs: 4
        batch_size: 128
        weight_decay: 0.2
      fast_full: {<<: *short_student, teacher: bert, brand_weight: 7}

  phrases:
    options:
      min_count: 5              # a word sequence is a candidate once the log holds it this often
      max_words: 5
      max_candidates: 500000    # beyond this many, the most frequent are kept
    gate: {min_speed: 500}
    # With no labelled phrases, only the autophrase models are trained.
    profiles:
      quick: [autophrase_searches, lexical]
      standard: [autophrase_searches, cophrase, lexical, lexical_bert]
      full: [autophrase_searches, autophrase, classphrase, cophrase, lexical, lexical_bert]
    models:
      classphrase: {architecture: classphrase}
      autophrase: {architecture: autophrase}
      autophrase_searches: {architecture: autophrase, searches: true}   # whole queries are positives too
      cophrase: {architecture: cophrase}
      lexical: {architecture: lexical}
      # The encoder reads the candidates once, in training. It is not in the bundle.
      lexical_bert: {architecture: lexical, encoder: google-bert/bert-base-chinese}
