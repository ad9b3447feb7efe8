- id: symbayes-check
  name: symbayes check
  description: Check the steps of the derivations in notes and homework.
  entry: symbayes check
  language: python
  files: '(?i)\.(tex|md|qmd|rmd|ipynb)$'
