relations:
  P27: {head: PER, tail: LOC, means: "The nationality of {head} is {tail}."}
  P569: {head: PER, tail: TIME, means: "The date of birth of {head} is {tail}."}
  P570: {head: PER, tail: TIME, means: "The date of death of {head} is {tail}."}
  P175: {head: MISC, tail: [PER, ORG], means: "{head} is a song or album by {tail}."}
  P577: {head: MISC, tail: TIME, means: "{head} was released in {tail}."}
  P161: {head: MISC, tail: PER, means: "{tail} is an actor in {head}."}
  P463: {head: PER, tail: ORG, means: "{head} is a member of the band {tail}."}
  P69: {head: PER, tail: ORG, means: "{head} studied at {tail}."}
