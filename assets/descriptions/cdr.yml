relations:
  CID: {head: Chemical, tail: Disease, means: "{head} causes {tail}."}
