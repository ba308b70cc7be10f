# Quarto's settings for every report.
project:
  type: default
lang: en-GB
engine: markdown
format:
  html:
    minimal: true
    theme: none
    css: style.css
    embed-resources: true
    html-math-method: mathml
    toc: true
    toc-depth: 2
    toc-title: Contents
  typst:
    papersize: a4
    fontsize: 10pt
    margin:
      x: 2cm
      y: 2.2cm
