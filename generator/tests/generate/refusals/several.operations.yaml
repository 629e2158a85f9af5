paths:
  /things:
    get:
      parameters:
        - {name: size, in: query, schema: {type: integer}}
        - {name: size, in: query, schema: {type: string}}
    put:
      parameters: [{name: "X Y", in: header, schema: {}}]
    post: {$ref: "#/nowhere"}
  /things/elsewhere: {$ref: "missing.yaml"}
