relations:
  Kill: {head: Peop, tail: Peop, means: "{head} killed {tail}."}
  Live_In: {head: Peop, tail: Loc, means: "{head} is from {tail}."}
  Located_In: {head: Loc, tail: Loc, means: "{head} is located in {tail}."}
  OrgBased_In: {head: Org, tail: Loc, means: "{head} is based in {tail}."}
  Work_For: {head: Peop, tail: Org, means: "{head} works for {tail}."}
