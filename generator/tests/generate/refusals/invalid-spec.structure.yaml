paths:
  /things:
    get:
      parameters:
        - {name: a, in: footer}
        - {name: b, in: query, schema: {type: colour}}
        - {name: c, in: query, style: matrix}
