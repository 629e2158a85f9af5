paths:
  /things:
    parameters:
      - $ref: "#/components/parameters/Page"
    get:
      parameters:
        - {name: a, in: query, schema: {$ref: "https://things.example/a.json"}}
        - {name: b, in: query, schema: {$ref: "missing.yaml#/B"}}
    put: {}
