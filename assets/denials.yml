# Model-written sentences for `python -m scripts.statements biomed`. Nothing trains on them.
# Each statement stands beside its denial.
Chemical Disease:
  - ["{Chemical} was effective against {disease}.", "{Chemical} was not effective against {disease}."]
  - ["{Chemical} reduced {disease} in every animal.", "{Chemical} failed to reduce {disease} in any animal."]
  - ["Their {disease} responded to {chemical}.", "Their {disease} did not respond to {chemical}."]
  - ["We found a clear benefit of {chemical} in {disease}.", "We found no benefit of {chemical} in {disease}."]
  - ["For {disease}, {chemical} was better than placebo.", "For {disease}, {chemical} was no better than placebo."]
  - ["{Disease} was relieved by {chemical}.", "{Disease} was unaffected by {chemical}."]
  - ["{Chemical} proved useful in preventing {disease}.", "{Chemical} proved ineffective in preventing {disease}."]
  - ["Both rest and {chemical} improved the {disease}.", "Neither rest nor {chemical} improved the {disease}."]
Gene Disease:
  - ["{Gene} was associated with {disease} in our cohort.", "{Gene} was not associated with {disease} in our cohort."]
  - ["We found mutations of {gene} in these families with {disease}.", "We found no mutations of {gene} in these families with {disease}."]
  - ["{Gene} plays a major role in {disease}.", "{Gene} is unlikely to play a major role in {disease}."]
  - ["Levels of {gene} were raised in {disease}.", "Levels of {gene} were unchanged in {disease}."]
  - ["Our data support a link between {gene} and {disease}.", "Our data do not support a link between {gene} and {disease}."]
  - ["Loss of {gene} worsened {disease}.", "Loss of {gene} had no effect on {disease}."]
Chemical Gene:
  - ["{Chemical} inhibited {gene}.", "{Chemical} did not inhibit {gene}."]
  - ["{Chemical} had a strong effect on the expression of {gene}.", "{Chemical} had no effect on the expression of {gene}."]
  - ["The activity of {gene} was increased by {chemical}.", "The activity of {gene} was not altered by {chemical}."]
  - ["{Chemical} blocked the pump and also {gene}.", "{Chemical} blocked the pump but not {gene}."]
  - ["{Chemical} was able to induce {gene}.", "{Chemical} failed to induce {gene}."]
  - ["We detected binding of {chemical} to {gene}.", "We could not detect binding of {chemical} to {gene}."]
