relations:
  P27: {head: PER, tail: LOC, means: "{head} is a citizen of {tail}."}
  P569: {head: PER, tail: TIME, means: "{head} was born on {tail}."}
  P570: {head: PER, tail: TIME, means: "{head} died on {tail}."}
  P175: {head: MISC, tail: [PER, ORG], means: "{head} is performed by {tail}."}
  P577: {head: MISC, tail: TIME, means: "{head} was released in {tail}."}
  P161: {head: MISC, tail: PER, means: "{tail} is an actor in {head}."}
  P463: {head: PER, tail: ORG, means: "{head} is a member of {tail}."}
  P69: {head: PER, tail: ORG, means: "{head} studied at {tail}."}
