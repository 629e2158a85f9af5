name: a chart
version: 1.0.0
