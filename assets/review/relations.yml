entities:
  Drug: [velotrex, isovazid, lumaprine]
  Symptom: [nausea, headache, rash, insomnia]
relations:
  causes: {head: Drug, tail: Symptom, means: "{head} causes {tail}."}
  treats: {head: Drug, tail: Symptom, means: "{head} relieves {tail}."}
